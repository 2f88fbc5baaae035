"""Running git: never a prompt, a pager or a hang. Light enough for the hook path."""

import os
import signal
import subprocess
import sys
from collections.abc import Generator
from contextlib import contextmanager, suppress
from pathlib import Path

lazy import git as gitpython

from .errors import StewardError
from .masking import mask
from .repo import CONFIG_FILE

# A git hook or an agent's shell may have set these for another repository.
_REDIRECTING = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX")
QUIET_ENVIRONMENT = {
    "GIT_TERMINAL_PROMPT": "0",
    "GCM_INTERACTIVE": "never",
    "SSH_ASKPASS_REQUIRE": "never",
    "GIT_EDITOR": "true",
    "GIT_PAGER": "cat",
    "GIT_OPTIONAL_LOCKS": "0",  # looking must not make an agent's own git command fail on index.lock
    "LC_ALL": "C",
}


class GitError(StewardError):
    """git refused, or could not be run."""


def start(cwd: Path | str, *args: str, env: dict[str, str] | None = None) -> subprocess.Popen[bytes]:
    """A git process, with a pipe to each of its streams."""
    inherited = {name: value for name, value in os.environ.items() if name not in _REDIRECTING}
    try:
        return subprocess.Popen(
            ["git", "-c", "core.quotePath=false", *args],
            cwd=cwd,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            env=inherited | QUIET_ENVIRONMENT | (env or {}),
            start_new_session=True,  # with no terminal, ssh cannot ask for a password
        )
    except OSError as error:
        raise GitError(f"git cannot be run in {cwd}: {error.strerror}.") from error


@contextmanager
def repository(root: Path) -> Generator[gitpython.Repo]:
    """A checkout as GitPython sees it. That takes 40 ms to import, so hooks and drafts do without."""
    try:
        with gitpython.Repo(root, expand_vars=False) as opened:
            own = {"GIT_DIR": str(opened.git_dir), "GIT_WORK_TREE": str(root)}
            opened.git.update_environment(**own, **QUIET_ENVIRONMENT)
            yield opened
    except gitpython.GitCommandError as error:
        said = mask(error.stderr.strip().removeprefix("stderr: ").strip("'"))
        raise GitError(f"git {error.command[1]} failed in {root}: {said}") from error
    except gitpython.GitError as error:
        raise GitError(f"git cannot read {root}: {mask(str(error))}") from error


def call(
    cwd: Path | str, *args: str, stdin: bytes = b"", timeout: float = 60, env: dict[str, str] | None = None
) -> subprocess.CompletedProcess[bytes]:
    """Run git and hand back its bytes and exit code, whatever that is."""
    with start(cwd, *args, env=env) as process:
        try:
            stdout, stderr = process.communicate(stdin, timeout)
        except subprocess.TimeoutExpired as error:
            raise GitError(f"git {args[0]} gave no answer within {timeout:g} s in {cwd}.") from error
        finally:
            if process.returncode is None:
                _stop(process)
    return subprocess.CompletedProcess(process.args, process.wait(), stdout, stderr)


def _stop(process: subprocess.Popen[bytes]) -> None:
    """End git with its ssh or HTTP helper, gently first so that it removes its lock files."""
    if sys.platform != "win32":
        with suppress(ProcessLookupError, subprocess.TimeoutExpired):
            os.killpg(process.pid, signal.SIGTERM)
            process.wait(1)
    process.kill()


def run(
    cwd: Path | str, *args: str, stdin: bytes = b"", timeout: float = 60, env: dict[str, str] | None = None
) -> str:
    """What git prints, without the last line feed. Raises GitError if it fails."""
    done = call(cwd, *args, stdin=stdin, timeout=timeout, env=env)
    if done.returncode:
        said = mask((done.stderr or done.stdout).decode(errors="replace").strip())
        raise GitError(f"git {args[0]} failed: {said}")
    return done.stdout.decode(errors="surrogateescape").removesuffix("\n")


def ask(cwd: Path | str, *args: str, timeout: float = 60) -> str | None:
    """What git prints, or None where it answers no by failing."""
    done = call(cwd, *args, timeout=timeout)
    return None if done.returncode else done.stdout.decode(errors="surrogateescape").removesuffix("\n")


def names(cwd: Path | str, *args: str, timeout: float = 60) -> list[str]:
    """The paths that a command given `-z` prints."""
    return [name for name in run(cwd, *args, timeout=timeout).split("\0") if name]


def untracked(cwd: Path | str) -> list[str]:
    """The files that git neither tracks nor ignores."""
    return names(cwd, "ls-files", "-z", "--others", "--exclude-standard")


def uncommitted(cwd: Path | str) -> list[str]:
    """The files that differ from HEAD, staged or not, untracked ones included."""
    status = names(cwd, "status", "--porcelain", "-z", "--no-renames", "--untracked-files=all")
    return [entry[3:] for entry in status]


def is_ancestor(cwd: Path | str, ancestor: str, commit: str) -> bool:
    return ask(cwd, "merge-base", "--is-ancestor", ancestor, commit) is not None


def commit_of(cwd: Path | str, ref: str) -> str | None:
    return ask(cwd, "rev-parse", "--verify", "--quiet", "--end-of-options", f"{ref}^{{commit}}")


def blob(cwd: Path | str, ref: str, path: str) -> bytes | None:
    """A file's content at a commit, or None if it is not there."""
    done = call(cwd, "cat-file", "blob", f"{ref}:{path}")
    return None if done.returncode else done.stdout


def identity(cwd: Path | str) -> str:
    """Who the person is, as `Name <email>`."""
    if author := ask(cwd, "var", "GIT_AUTHOR_IDENT"):
        return author.rsplit(" ", 2)[0]
    return os.environ.get("USER") or os.environ.get("USERNAME") or "unknown"


def base_ref(cwd: Path | str, branch: str | None = None) -> str:
    """The ref that work merges into: `branch` or the default one, local or origin's, whichever is ahead."""
    if branch:
        candidates = [branch]
    else:
        default = ask(cwd, "symbolic-ref", "--quiet", "--short", "refs/remotes/origin/HEAD")
        candidates = [
            *([default.removeprefix("origin/")] if default else []),
            "main",
            "master",
            "trunk",
            "develop",
        ]
    for name in candidates:
        local, remote = commit_of(cwd, name), commit_of(cwd, f"refs/remotes/origin/{name}")
        if local and (not remote or is_ancestor(cwd, remote, local)):
            return name
        if remote:
            return f"origin/{name}"
    if not commit_of(cwd, "HEAD"):
        raise StewardError("This repository has no commit yet.", "Make one first.")
    wanted = f"The base {branch!r} is not here." if branch else "No base branch was found."
    if ask(cwd, "remote", "get-url", "origin") is None:
        raise StewardError(wanted, f"Name yours as base_branch in {CONFIG_FILE}.")
    name = candidates[0].removeprefix("origin/")
    fetch = f"git fetch origin {name}:refs/remotes/origin/{name}"
    raise StewardError(wanted, f"Fetch it ({fetch}), or name yours as base_branch in {CONFIG_FILE}.")
