"""An agent's work as git sees it, uncommitted changes included."""

import shutil
import tempfile
from collections.abc import Generator
from contextlib import contextmanager
from pathlib import Path

from .. import config, git
from ..errors import StewardError
from ..repo import Repo
from .worktrees import Agent

PARALLEL_GITS = 4
_UNFINISHED = {
    "rebase-merge": "rebase",
    "rebase-apply/applying": "am",
    "rebase-apply": "rebase",
    "MERGE_HEAD": "merge",
    "CHERRY_PICK_HEAD": "cherry-pick",
    "REVERT_HEAD": "revert",
}
_IDENTITY = {
    f"GIT_{role}_{part}": "steward" for role in ("AUTHOR", "COMMITTER") for part in ("NAME", "EMAIL")
}


def base_of(agent: Agent) -> str:
    """The ref that the agent's work merges into."""
    return base_for(agent.repo, agent.entry.base)


def base_for(repo: Repo, own: str) -> str:
    """`own` is the branch that an agent was started from, if that was not the usual one. It may be gone."""
    exists = own and any(git.commit_of(repo.main, name) for name in (own, f"origin/{own}"))
    return git.base_ref(repo.main, own if exists else config.load(repo).base_branch)


def distance(agent: Agent, base: str) -> tuple[int, int]:
    """How many commits the agent is ahead of the base, and behind it."""
    counts = git.run(agent.repo.root, "rev-list", "--left-right", "--count", f"HEAD...{base}", "--").split()
    return int(counts[0]), int(counts[1])


def unfinished_operation(repo: Repo) -> str | None:
    """The git command that has stopped half way in this worktree, if any."""
    return next((name for marker, name in _UNFINISHED.items() if (repo.git_dir / marker).exists()), None)


def refuse_if_unfinished(repo: Repo) -> None:
    if name := unfinished_operation(repo):
        hint = f"Conclude it, or run `git {name} --abort` there."
        raise StewardError(f"`git {name}` has stopped half way in {repo.root}.", hint)


def as_commit(repo: Repo, env: dict[str, str] | None = None) -> str | None:
    """A commit that holds the worktree as it is. Its branch, index and files are left alone."""
    head = git.commit_of(repo.root, "HEAD")
    # A folder in the listing is another repository or worktree.
    dirty = [path for path in git.uncommitted(repo.root) if not path.endswith("/")]
    if not dirty or not head:
        return head
    with tempfile.TemporaryDirectory(prefix="steward-index-") as folder:
        env = (env or {}) | {"GIT_INDEX_FILE": f"{folder}/index"}
        shutil.copy2(repo.git_dir / "index", f"{folder}/index")
        listed = "\0".join(dirty).encode(errors="surrogateescape")
        update = ("update-index", "--no-split-index", "--add", "--remove", "--replace", "-z", "--stdin")
        git.run(repo.root, *update, stdin=listed, env=env, timeout=600)
        tree = git.run(repo.root, "write-tree", env=env)
    return commit(repo, tree, [head], env)


def commit(repo: Repo, tree: str, parents: list[str], env: dict[str, str] | None = None) -> str:
    """A commit that no ref points to."""
    options = ["--no-gpg-sign", "-m", "Uncommitted work", *(f"-p{parent}" for parent in parents)]
    return git.run(repo.root, "commit-tree", *options, tree, env=(env or {}) | _IDENTITY)


@contextmanager
def scratch_objects(repo: Repo) -> Generator[dict[str, str]]:
    """An environment in which git writes new objects to a temp folder, and not into the repository."""
    with tempfile.TemporaryDirectory(prefix="steward-objects-", ignore_cleanup_errors=True) as folder:
        Path(folder, "info").mkdir()
        Path(folder, "info/alternates").write_bytes(bytes(repo.common_dir / "objects") + b"\n")
        yield {"GIT_OBJECT_DIRECTORY": folder}
