"""An agent's work as git sees it, uncommitted changes included."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from .. import config, git
from ..repo import Repo
from . import ignoring
from .worktrees import Agent

PARALLEL_GITS = 4
_IDENTITY = {
    f"GIT_{role}_{part}": "steward" for role in ("AUTHOR", "COMMITTER") for part in ("NAME", "EMAIL")
}


def base_of(agent: Agent) -> str:
    """The ref that the agent's work merges into."""
    own = agent.entry.base
    exists = own and any(git.commit_of(agent.repo.root, name) for name in (own, f"origin/{own}"))
    return git.base_ref(agent.repo.root, own if exists else config.load(agent.repo).base_branch)


def distance(agent: Agent, base: str) -> tuple[int, int]:
    """How many commits the agent is ahead of the base, and behind it."""
    counts = git.run(agent.repo.root, "rev-list", "--left-right", "--count", f"HEAD...{base}", "--").split()
    return int(counts[0]), int(counts[1])


def uncommitted(repo: Repo) -> list[str]:
    return [path for _, path in ignoring.status(repo, "--untracked-files=all")]


def changed(root: Path, old: str, new: str, env: dict[str, str] | None = None) -> list[str]:
    listing = git.run(root, "diff-tree", "-r", "-z", "--name-only", "--no-renames", old, new, env=env)
    return [path for path in listing.split("\0") if path]


def committed(root: Path, base: str, tip: str) -> list[str]:
    """The paths that `tip` has changed since it left the base, if they share any history."""
    listing = git.ask(
        root, "diff-tree", "-r", "-z", "--name-only", "--no-renames", "--merge-base", base, tip, "--"
    )
    return [path for path in (listing or "").split("\0") if path]


def as_commit(repo: Repo, env: dict[str, str] | None = None) -> str | None:
    """A commit that holds the worktree as it is. Its branch, index and files are left alone."""
    head = git.commit_of(repo.root, "HEAD")
    # A folder in the listing is another repository or worktree.
    dirty = [path for path in uncommitted(repo) if not path.endswith("/")]
    if not dirty or not head:
        return head
    with tempfile.TemporaryDirectory(prefix="steward-index-") as folder:
        env = (env or {}) | _IDENTITY | {"GIT_INDEX_FILE": f"{folder}/index"}
        shutil.copy2(repo.git_dir / "index", f"{folder}/index")
        listed = "\0".join(dirty).encode(errors="surrogateescape")
        update = (
            "-c",
            "core.splitIndex=false",
            "update-index",
            "--add",
            "--remove",
            "--replace",
            "-z",
            "--stdin",
        )
        git.run(repo.root, *update, stdin=listed, env=env, timeout=600)
        tree = git.run(repo.root, "write-tree", env=env)
    return git.run(
        repo.root, "commit-tree", "--no-gpg-sign", "-p", head, "-m", "Uncommitted work", tree, env=env
    )


@contextmanager
def scratch_objects(repo: Repo) -> Iterator[dict[str, str]]:
    """An environment in which git writes new objects to a temp folder, and not into the repository."""
    with tempfile.TemporaryDirectory(prefix="steward-objects-", ignore_cleanup_errors=True) as folder:
        Path(folder, "info").mkdir()
        Path(folder, "info/alternates").write_bytes(bytes(repo.common_dir / "objects") + b"\n")
        yield {"GIT_OBJECT_DIRECTORY": folder}
