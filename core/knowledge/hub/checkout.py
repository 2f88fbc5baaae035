"""A git checkout of the hub. Commits are made beside the working tree, and count only once they are pushed."""

import contextlib
import os
import random
import re
import time
from collections.abc import Callable, Generator
from pathlib import Path
from typing import NamedTuple

lazy import git as gitpython

from ... import git, git_objects, locks
from ... import repo as repos
from ...errors import StewardError
from ...masking import mask
from . import layout
from .snapshot import Snapshot

# Marks a commit that holds nothing which cannot be made again, and so may be dropped while it is unpushed.
COMMITTER = "steward <steward@localhost>"
LOCK_SECONDS = 180
RACE_SECONDS = 180
_BUSY = re.compile(r"cannot lock ref|failed to (?:lock|update ref)|\.lock")
_EDITED_THERE = re.compile(r"Working directory|push-to-checkout")
_SIGN_IN = re.compile(r"prompts disabled|Authentication failed|Permission denied \(")
_GIT_PREFIX = re.compile(r"^(?:(?:fatal|error|remote): ?)+|^! \[.*?\] \S+ -> \S+ \((.*)\)$")
_BOILERPLATE = re.compile(
    r"hint:|To |failed to push|Could not read from remote|Please make sure|and the repository"
)


class RemoteError(StewardError):
    """The hub's remote is away, or refused."""


class Draft(NamedTuple):
    message: str
    files: dict[str, bytes | None]  # None removes the file


class Checkout:
    def __init__(self, root: Path, repository: gitpython.Repo, timeout: float) -> None:
        self.root = root
        self.repository = repository
        self.timeout = timeout
        self.objects = git_objects.Reader(root)
        remotes = self.repository.git.remote().split()
        self.remote = "origin" if "origin" in remotes else next(iter(remotes), None)
        self.checked_out = repos.require(root).branch()
        self.branch = self.checked_out or default_branch(root, self.remote)

    def head(self) -> str:
        if commit := git.commit_of(self.root, "HEAD"):
            return commit
        raise StewardError(f"{self.root} has no commit yet.", "Make a hub with `steward hub init DIR`.")

    def at(self, commit: str) -> Snapshot:
        return Snapshot(self.repository, self.objects, commit)

    def tip(self) -> str | None:
        """The remote's branch as of the last fetch."""
        return self.remote and git.commit_of(self.root, f"refs/remotes/{self.remote}/{self.branch}")

    def fetch(self) -> str | None:
        everything = f"+refs/heads/*:refs/remotes/{self.remote}/*"
        self._talk("fetch", "--quiet", "--prune", "--no-tags", "--", str(self.remote), everything)
        return self.tip()

    def contains(self, commit: str, ancestor: str) -> bool:
        return commit == ancestor or git.is_ancestor(self.root, ancestor, commit)

    def commit(self, parent: str, draft: Draft, author: str, *, disposable: bool = False) -> str:
        """Store a commit in one step, however many files it has. No ref moves."""
        now = f"{int(time.time())} +0000"
        person = author if author.endswith(">") else f"{author} <>"
        script = [f"commit refs/steward/draft\nmark :1\nauthor {person} {now}\n".encode()]
        script += [
            f"committer {COMMITTER if disposable else person} {now}\n".encode(),
            _data(f"{draft.message}\n".encode()),
        ]
        script.append(f"from {parent}\n".encode())
        for path, content in draft.files.items():
            name = b'"%b"' % re.sub(rb'["\\\n]', lambda byte: b"\\%03o" % byte[0][0], os.fsencode(path))
            script.append(
                b"D %b\n" % name if content is None else b"M 644 inline %b\n%b" % (name, _data(content))
            )
        script.append(b"\nget-mark :1\nreset refs/steward/draft\n\ndone\n")
        return git.run(self.root, "fast-import", "--quiet", "--done", stdin=b"".join(script), timeout=600)

    def publish(self, tip: str | None, build: Callable[[str | None], str]) -> str:
        """Push the commit that `build` makes on the remote's tip, and build again whenever another got in first."""
        deadline = time.monotonic() + RACE_SECONDS
        stalls = 0
        pause = 0.02
        while (commit := build(tip)) != tip:
            try:
                with self._turn_at_local_remote():
                    self._talk(
                        "push", "--quiet", "--", str(self.remote), f"{commit}:refs/heads/{self.branch}"
                    )
                break
            except RemoteError as error:
                if isinstance(error.__cause__, git.GitError):  # it timed out, and so would a fetch
                    raise
                pause = min(pause * 2, 1)
                time.sleep(random.uniform(0, pause))
                previous, tip = tip, self.fetch()
                stalls += tip == previous
                hopeless = tip == previous and (stalls > 3 or not _BUSY.search(error.message))
                if hopeless or time.monotonic() > deadline:
                    raise
        return commit

    def _talk(self, *args: str) -> None:
        talk(self.root, *args, timeout=self.timeout)

    def _turn_at_local_remote(self) -> contextlib.AbstractContextManager[None]:
        """git updates a checkout's files before its branch, so two pushes at once would leave them apart."""
        url = git.run(self.root, "remote", "get-url", "--push", str(self.remote)).removeprefix("file://")
        target = repos.at(Path(os.path.realpath(self.root / url.removesuffix("/.git"))))
        if target and os.access(target.common_dir, os.W_OK):
            target.ensure_state()
            return locks.locked(layout.git_lock(target), LOCK_SECONDS)
        return contextlib.nullcontext()


@contextlib.contextmanager
def opened(root: Path, timeout: float) -> Generator[Checkout]:
    with git.repository(root) as repository:
        checkout = Checkout(root, repository, timeout)
        with contextlib.closing(checkout.objects):
            yield checkout


def talk(cwd: Path, *args: str, timeout: float) -> None:
    """Run a git command that uses the network. It asks nothing and ends in time."""
    try:
        done = git.call(cwd, *args, timeout=timeout, env={"GIT_ASKPASS": ""})
    except git.GitError as error:
        raise RemoteError(f"The hub gave no answer within {timeout:g} s.") from error
    if done.returncode:
        raise _explained(done.stderr.decode(errors="replace"))


def _explained(stderr: str) -> RemoteError:
    if "branch is currently checked out" in stderr:
        return RemoteError(
            "The hub rejected the push: it is a checkout that takes none.",
            "Join the repository that it was cloned from, or run `steward hub init` on it.",
        )
    lines = (_GIT_PREFIX.sub(r"\1", " ".join(line.split())) for line in stderr.splitlines())
    said = [line.rstrip(".") for line in lines if line and not _BOILERPLATE.match(line)]
    reason = mask("; ".join(dict.fromkeys(said[-6:])))[:600]
    if "rejected]" not in stderr:
        hint = "Sign in with an SSH key or a git credential helper." if _SIGN_IN.search(stderr) else ""
        return RemoteError(f"The hub cannot be reached: {reason}.", hint)
    hint = "Its branch is checked out there: commit what is changed there, or use a bare repository."
    return RemoteError(f"The hub rejected the push: {reason}.", hint if _EDITED_THERE.search(stderr) else "")


def default_branch(root: Path, remote: str | None) -> str:
    """The remote's own choice. A bare repository often names a branch that nobody pushed."""
    prefix = f"refs/remotes/{remote}/"
    listed = git.run(root, "for-each-ref", "--format=%(refname) %(symref)", prefix).replace(prefix, "")
    branches = dict(line.split(" ") for line in listed.splitlines())
    usual = (name for name in ("main", "master", *branches) if name in branches)
    return branches.get("HEAD") or next(usual, "main")


def _data(content: bytes) -> bytes:
    return b"data %d\n%b\n" % (len(content), content)
