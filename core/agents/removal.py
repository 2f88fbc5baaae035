"""`agent remove`, which loses no work."""

import contextlib
import os
import shutil
import time
from pathlib import Path

from msgspec import Struct

from .. import config, git, locks, scope
from ..context import Context
from ..errors import StewardError
from ..repo import CONTEXT_FILE, Repo
from ..text import count, listed
from . import branches, ignoring, merged, worktrees
from .mount_plan import PLACEHOLDER
from .worktrees import Agent
lazy from ..knowledge.hub import reminder

_REMOVAL_SECONDS = 1800
_FORCE_HINT = "With --force, `steward agent remove` saves the work in a ref and goes on."
_SUBMODULE_WORK = "git status --porcelain; git stash list; git rev-list -n 1 HEAD --branches --not --remotes"


class Removed(Struct):
    name: str
    path: str
    branch: str | None
    branch_deleted: bool = False
    saved: str | None = None  # the ref that holds what `force` would have dropped
    copies: str | None = None  # the folder that holds ignored files, such as .env


def remove(repo: Repo, name: str, *, force: bool = False) -> Removed:
    """Remove an agent's worktree and its merged branch. With `force`, unfinished work is saved in a ref."""
    with locks.locked(repo.ensure_state() / "worktrees.lock", _REMOVAL_SECONDS):
        if gone := worktrees.missing(repo, name):
            saved = _save(repo, _detached_commit(repo, gone))
            return _clear_up(repo, gone, Removed(gone.name, gone.root, gone.branch, saved=saved))
        agent = worktrees.named(repo, name)
        _refuse_if_in_use(agent)
        if not force:
            refuse_to_lose_work(agent)
        reminder.rescue(agent.repo)
        removed = Removed(agent.name, str(agent.repo.root), agent.branch)
        removed.copies = _copy_what_git_lacks(agent.repo)
        if force:
            removed.saved = _save(repo, _all_work(agent.repo))
        else:
            _refuse_if_uncommitted(agent)  # copying took time
        worktrees.vacate(agent)
        agent.entry.name = agent.name
        worktrees.save(repo, agent.entry, "removing")
        set_aside(agent.repo.root)
        return _clear_up(repo, agent.entry, removed)


def refuse_to_lose_work(agent: Agent) -> None:
    _refuse_if_uncommitted(agent)
    root, base = agent.repo.root, branches.base_of(agent)
    for tip in dict.fromkeys(("HEAD", agent.entry.branch or "HEAD")):
        if git.commit_of(root, tip) and not merged.is_merged(root, tip, base) and _has_commits(agent, tip):
            commits = count(int(git.run(root, "rev-list", "--count", f"{base}..{tip}", "--")), "commit")
            raise StewardError(
                f"{agent.name} has unmerged work: {commits} that {base} lacks.",
                f"Merge it first, or run `git fetch` if it was merged elsewhere. {_FORCE_HINT}",
            )


def set_aside(root: Path) -> None:
    """Take a worktree away in one step, so that a kill never leaves one with half of its files."""
    root.rename(_aside(root))


def discard(repo: Repo, root: Path) -> None:
    """Delete what was set aside, and git's record of the worktree. Whatever is at `root` now stays."""
    for record in _records_of(repo, root):
        shutil.rmtree(record)
    if _aside(root).exists():
        shutil.rmtree(_aside(root))


def _aside(root: Path) -> Path:
    return root.with_name(f".{root.name}.steward-removed")


def _records_of(repo: Repo, root: Path) -> list[Path]:
    """The folder in which git keeps this worktree's HEAD and index, if it still has one."""
    return [
        link.parent
        for link in (repo.common_dir / "worktrees").glob("*/gitdir")
        if (link.parent / os.fsdecode(link.read_bytes()).strip()).resolve() == root / ".git"
    ]


def _detached_commit(repo: Repo, entry: worktrees.Entry) -> str | None:
    """The commit that a worktree which is gone had checked out, if it was on no branch."""
    for record in _records_of(repo, Path(entry.root)):
        on_a_branch = git.ask(repo.main, f"--git-dir={record}", "symbolic-ref", "--quiet", "HEAD")
        if not on_a_branch:
            return git.commit_of(repo.main, f"worktrees/{record.name}/HEAD")
    return None


def _refuse_if_uncommitted(agent: Agent) -> None:
    if dirty := git.uncommitted(agent.repo.root):
        raise StewardError(
            f"{agent.name} has uncommitted work: {listed(dirty)}.",
            f"Commit and merge it first. {_FORCE_HINT}",
        )


def _all_work(repo: Repo) -> str | None:
    """A commit of the worktree as it is. Content that only the index has becomes its parent."""
    work = branches.as_commit(repo)
    partly_staged = any(" " not in letters for letters, _ in ignoring.status(repo, "--untracked-files=no"))
    if work and partly_staged and (index := git.ask(repo.root, "write-tree")):
        return branches.commit(repo, f"{work}^{{tree}}", [branches.commit(repo, index, ["HEAD"])])
    return work


def _has_commits(agent: Agent, tip: str) -> bool:
    """False for a branch that is still where it was started, on a tag or a commit that the base lacks."""
    started = agent.context and agent.context.base_commit
    if agent.made_by != "steward" or started != git.commit_of(agent.repo.root, tip):
        return True
    holders = git.run(agent.repo.root, "for-each-ref", "--format=%(refname)", f"--contains={started}").split()
    return not set(holders) - {f"refs/heads/{agent.entry.branch}"}


def _refuse_if_in_use(agent: Agent) -> None:
    root = agent.repo.root
    if root == agent.repo.main:
        raise StewardError(f"{agent.name} works in the main checkout, which is never removed.")
    if locks.is_held(worktrees.run_lock(agent.repo)):
        raise StewardError(f"`steward agent run` is at work in {root}.", "End it first.")
    if locks.is_held(worktrees.finish_lock(agent.repo)):
        raise StewardError(f"`steward agent finish` is at work in {root}.", "Wait for it to end.")
    for other in agent.repo.worktrees():
        if other.root != root and other.root.is_relative_to(root):
            raise StewardError(
                f"The worktree {other.root} lies inside {agent.name}'s.", "Remove that one first."
            )
    if (agent.repo.git_dir / "locked").exists():
        raise StewardError(f"{root} is locked.", f"Run `git worktree unlock {root}` first.")
    # git may be holding uncommitted work aside until then.
    branches.refuse_if_unfinished(agent.repo)
    in_each = ("submodule", "foreach", "--quiet", "--recursive", _SUBMODULE_WORK)
    if (root / ".gitmodules").exists() and git.run(root, *in_each, timeout=300).strip():
        raise StewardError(
            f"A submodule of {agent.name} has work of its own.", "Commit and push it, or drop it."
        )


def _save(repo: Repo, commit: str | None) -> str | None:
    if commit is None:
        return None
    ref = f"refs/steward/removed/{commit[:12]}"
    git.run(repo.main, "update-ref", ref, commit)
    return ref


def _copy_what_git_lacks(repo: Repo) -> str | None:
    """Ignored files that no build makes again, repositories inside this one, and changes that git overlooks."""
    rules = scope.Scope(repo, config.load(repo), Context(writable_paths=[]))
    copies = repo.state / "removed" / f"{repo.root.name}-{time.strftime('%Y%m%dT%H%M%SZ', time.gmtime())}"
    nested = [path for path in git.untracked(repo.root) if path.endswith("/")]
    for path in ignoring.ignored_on_disk(repo) + nested + ignoring.overlooked(repo):
        source, name = repo.root / path, path.rstrip("/")
        if (
            source.name in (CONTEXT_FILE, PLACEHOLDER)
            or rules.is_build_output(name)
            or _is_copy_of_hooks(source)
        ):
            continue
        (copies / name).parent.mkdir(parents=True, exist_ok=True)
        if source.is_dir() and not source.is_symlink():
            shutil.copytree(source, copies / name, symlinks=True, ignore=_special_files, dirs_exist_ok=True)
        elif source.is_file() or source.is_symlink():
            shutil.copy2(source, copies / name, follow_symlinks=False)
    return str(copies) if copies.exists() else None


def _is_copy_of_hooks(path: Path) -> bool:
    small = path.is_file() and path.stat().st_size < 65536
    return small and any(mark in path.read_bytes() for mark in (b".steward/hook", b"# steward:"))


def _special_files(folder: str, names: list[str]) -> list[str]:
    tests = (os.path.islink, os.path.isfile, os.path.isdir)
    return [name for name in names if not any(test(os.path.join(folder, name)) for test in tests)]


def _clear_up(repo: Repo, entry: worktrees.Entry, removed: Removed) -> Removed:
    discard(repo, Path(entry.root))
    tip = entry.made_by == "steward" and git.commit_of(repo.main, f"refs/heads/{entry.branch}")
    if tip and merged.is_merged(repo.main, tip, branches.base_for(repo, entry.base)):
        removed.branch_deleted = not git.call(repo.main, "branch", "-D", entry.branch).returncode
    worktrees.forget(repo, removed.path)
    with contextlib.suppress(OSError):  # it goes with its last worktree
        config.load(repo).agents.folder_for(repo.main).rmdir()
    return removed
