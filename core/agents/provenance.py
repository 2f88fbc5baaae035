"""Tells content that git brought from another commit, as by a rebase, from content that a program wrote."""

import os
from typing import NamedTuple

from msgspec import Struct

from .. import files, git
from ..repo import Repo
from . import ignoring, versions
from .versions import Change, Version

_MERGE_FILES = ("MERGE_HEAD", "MERGE_MSG", "SQUASH_MSG", "CHERRY_PICK_HEAD", "REVERT_HEAD")
_OWN_COMMIT = ("commit:", "commit (initial):", "commit (amend):")
_HISTORY_SEARCHES = 20


class GitMarks(Struct, frozen=True, array_like=True):
    """What changes when git does something to a worktree. Read without starting git."""

    reflog_bytes: int
    index: str
    stash: str
    merging: bool


class _Move(NamedTuple):
    old: str
    new: str
    is_own_commit: bool


def marks(repo: Repo) -> GitMarks:
    reflog = files.fingerprint(f"{repo.git_dir}/logs/HEAD")
    try:
        stash = (repo.common_dir / "logs/refs/stash").read_bytes().splitlines()[-1].split()[1].decode()
    except (OSError, IndexError):
        stash = ""
    merging = any(os.path.exists(f"{repo.git_dir}/{name}") for name in _MERGE_FILES)
    return GitMarks(
        reflog[1] if reflog else 0, str(files.fingerprint(f"{repo.git_dir}/index")), stash, merging
    )


def committed_since(repo: Repo, old: GitMarks) -> set[str]:
    """The paths in commits that were made here since: committing a change does not hide it."""
    options = ("diff-tree", "-r", "-z", "--root", "--name-only", "--no-commit-id")
    own = (move for move in _moves(repo, old) if move.is_own_commit)
    spans = ((move.old, move.new) if move.old.strip("0") else (move.new,) for move in own)
    return {path for span in spans for path in git.names(repo.root, *options, *span)}


def brought_by_git(repo: Repo, changes: list[Change], old: GitMarks, new: GitMarks) -> set[str]:
    if not changes or old == new:
        return set()
    moves = _moves(repo, old)
    now = versions.as_git_would_add(repo, {change.path: change.after for change in changes})
    head = versions.in_commit(repo, git.commit_of(repo.root, "HEAD"), now)
    earlier_head = versions.in_commit(repo, git.commit_of(repo.root, moves[0].old), now) if moves else head
    own = committed_since(repo, old)
    # Going back to the same commit's content wipes out uncommitted work, unless git had put it there
    # or has put it away. Without a reflog nothing can be told about HEAD's moves.
    nothing_is_lost = old.merging or old.stash != new.stash or not new.reflog_bytes
    brought = {
        path
        for path, version in now.items()
        if path not in own
        and versions.same(version, head.get(path))
        and (nothing_is_lost or not versions.same(version, earlier_head.get(path)))
    }
    if new.merging or old.merging:
        brought |= _merged_in(repo) & now.keys()
    if old.stash:
        brought |= _from_stash(repo, old.stash, now)
    left = [
        (path, version)
        for path, version in now.items()
        if version and path not in brought and not versions.same(version, earlier_head.get(path))
    ]
    made_here = {move.new for move in moves if move.is_own_commit} | {new.stash}
    return brought | {
        path for path, version in left[:_HISTORY_SEARCHES] if _commits_with(repo, path, version) - made_here
    }


def _moves(repo: Repo, since: GitMarks) -> list[_Move]:
    try:
        with open(repo.git_dir / "logs/HEAD", "rb") as reflog:
            reflog.seek(since.reflog_bytes)
            lines = reflog.read().decode(errors="replace").split("\n")[:-1]
    except FileNotFoundError:
        return []
    entries = ((line.split(" ", 2), line.partition("\t")[2]) for line in lines)
    return [_Move(ids[0], ids[1], action.startswith(_OWN_COMMIT)) for ids, action in entries if len(ids) == 3]


def _merged_in(repo: Repo) -> set[str]:
    """Files in conflict, and files that are just as an unfinished merge has staged them."""
    found = ignoring.status(repo, "--untracked-files=no")
    return {path for letters, path in found if letters[1] == " " or "U" in letters or letters in ("AA", "DD")}


def _from_stash(repo: Repo, stash: str, now: dict[str, Version | None]) -> set[str]:
    # A stash's first parent is the commit that it was made on, and its third holds the untracked files.
    parent, untracked = (git.commit_of(repo.root, f"{stash}^{number}") for number in (1, 3))
    made_on = versions.in_commit(repo, parent, now)
    stashed = versions.in_commit(repo, stash, now) | versions.in_commit(repo, untracked, now)
    return {
        path
        for path, version in now.items()
        if versions.same(version, stashed.get(path)) and not versions.same(version, made_on.get(path))
    }


def _commits_with(repo: Repo, path: str, version: Version) -> set[str]:
    """Recent commits of any branch that gave the path this content."""
    search = (
        "log",
        "--all",
        "--format=%H",
        "-n",
        "5",
        f"--find-object={version.id}",
        "--",
        f":(literal){path}",
    )
    try:
        return set((git.ask(repo.root, *search, timeout=0.25) or "").split())
    except git.GitError:  # a long history with no such commit near its top
        return set()
