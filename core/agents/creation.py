"""`agent new`: a branch, a worktree and a context file, all or none."""

import contextlib
import os
import re
from collections.abc import Callable
from pathlib import Path

from .. import config, context, documents, git, locks
from .. import repo as repos
from ..context import Context
from ..errors import StewardError
from ..repo import Repo
from . import worktrees
from .worktrees import Agent, Entry
lazy from . import removal

CHECKOUT_SECONDS = 1800
_NAME = re.compile(r"\w[\w.-]{0,63}")


def create(
    repo: Repo,
    name: str,
    writable: list[str],
    readable: list[str] | None = None,
    *,
    base: str | None = None,
    path: Path | None = None,
    equip: Callable[[Repo], object],
) -> Agent:
    """`equip` makes the hooks live in the new worktree."""
    documents.convert({"writable_paths": writable, "readable_paths": readable}, Context)
    settings = config.load(repo)
    branch = settings.agents.branch_prefix + name
    if not _NAME.fullmatch(name) or git.ask(repo.root, "check-ref-format", f"refs/heads/{branch}") is None:
        raise StewardError(
            f"{name!r} cannot be an agent's name.", "Use letters, digits, - and _, as in order-1."
        )
    commit, base_branch = _start(repo, base, settings.base_branch)
    folder = Path(os.path.realpath(path or settings.agents.folder_for(repo.main) / name))
    entry = Entry(str(folder), name, "steward", branch, base_branch, ready=False)

    with locks.locked(repo.ensure_state() / "worktrees.lock", CHECKOUT_SECONDS):
        for unfinished in worktrees.entries(repo):
            if not unfinished.ready and name == unfinished.name:
                _undo(repo, unfinished)
        _refuse_clashes(repo, entry)
        missing = [each for each in (folder, *folder.parents) if not each.exists()]
        # Noted first, so that the next attempt can clear up after one that was killed.
        worktrees.save(repo, entry, "creating")
        try:
            add = ("worktree", "add", "--quiet", "--no-track", "-b", branch, "--", str(folder), commit)
            git.run(repo.root, *add, timeout=CHECKOUT_SECONDS)
            made = repos.require(folder)
            context.create(made, writable, readable, name)
            equip(made)
            _hide_from_outer_worktree(repo, folder)
            entry.ready = True
            worktrees.save(repo, entry, "created")
        except BaseException:
            _undo(repo, entry, just_made=True)
            for each in missing:
                with contextlib.suppress(OSError):
                    each.rmdir()
            raise
    return worktrees.agent_in(made)


def _start(repo: Repo, base: str | None, configured: str | None) -> tuple[str, str]:
    """The commit to start from, and the branch to merge into if `base` names one."""
    if not base and not git.commit_of(repo.root, "HEAD"):
        raise StewardError("This repository has no commit for a worktree to start from.", "Make one first.")
    try:
        ref = base or git.base_ref(repo.root, configured)
    except StewardError:
        if configured:
            raise
        ref = base = repo.branch() or "HEAD"
    commit = git.commit_of(repo.root, ref) or git.commit_of(repo.root, f"origin/{ref}")
    if not commit:
        raise StewardError(
            f"--base: {ref!r} is no branch, tag or commit here.", "Check the name, or fetch it."
        )
    name = (base or "").removeprefix("origin/")
    is_branch = any(git.commit_of(repo.root, f"refs/{kind}/{name}") for kind in ("heads", "remotes/origin"))
    return commit, name if is_branch and name != "HEAD" else ""


def _refuse_clashes(repo: Repo, entry: Entry) -> None:
    folder = Path(entry.root)
    for agent in worktrees.agents(repo):
        if agent.name == entry.name and agent.repo.root != repo.main:
            hint = f"Choose another name, or run `steward agent remove {entry.name}`."
            raise StewardError(f"The agent {entry.name} exists already, in {agent.repo.root}.", hint)
    worktrees.refuse_if_missing(repo, entry.name)
    if git.commit_of(repo.root, f"refs/heads/{entry.branch}"):
        raise StewardError(f"The branch {entry.branch} exists already.", "Choose another name, or delete it.")
    if os.path.lexists(folder) and (not folder.is_dir() or any(folder.iterdir())):
        raise StewardError(f"{folder} exists and is not an empty folder.", "Give another with --path.")
    if folder.is_relative_to(repo.common_dir):
        raise StewardError(f"{folder} lies in git's own folder.", "Give another with --path.")


def _hide_from_outer_worktree(repo: Repo, folder: Path) -> None:
    outer = repos.find(folder.parent)
    if outer and outer.common_dir == repo.common_dir:
        literal = re.sub(r"[*?\[\\]", r"\\\g<0>", folder.relative_to(outer.root).as_posix())
        context.exclude_from_git(repo, f"/{literal}/")


def _undo(repo: Repo, entry: Entry, *, just_made: bool = False) -> None:
    """Take away an unfinished worktree. One left from earlier goes only if nobody has worked in it since."""
    folder = Path(entry.root)
    made = repos.at(folder)
    if made and made.git_dir.is_relative_to(repo.common_dir):
        # With no index yet, git was stopped while it checked the files out.
        if not just_made and (made.git_dir / "index").exists():
            removal.refuse_to_lose_work(worktrees.agent_in(made))
        removal.set_aside(folder)
    elif not made and (folder / ".git").is_file():  # git was stopped before the checkout
        (folder / ".git").unlink()
    removal.discard(repo, folder)
    moves = git.ask(repo.main, "reflog", "--format=%H", f"refs/heads/{entry.branch}", "--") or ""
    if len(set(moves.split())) <= 1:
        git.call(repo.main, "branch", "-D", entry.branch)
    worktrees.forget(repo, entry.root)
