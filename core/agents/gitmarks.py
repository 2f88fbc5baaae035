"""What git has done to a worktree since some moment, read from its reflog without starting git."""

import os
import re
from typing import NamedTuple

from msgspec import Struct

from .. import files, git
from ..repo import Repo

_MERGE_FILES = ("MERGE_HEAD", "MERGE_MSG", "SQUASH_MSG", "CHERRY_PICK_HEAD", "REVERT_HEAD", "rebase-apply")
_NEWEST_STASHES = 50
_AUTHORING = ("commit:", "commit (initial):", "commit (amend):", "commit (merge):", "am:")
_TO_AN_EXISTING_COMMIT = re.compile(
    r"(checkout|reset):|[^:]*\((start|finish|abort|reset)\):|.*: fast-forward", re.IGNORECASE
)


class GitMarks(Struct, frozen=True, array_like=True):
    """At least one of these changes whenever git changes the worktree's files."""

    reflog_bytes: int
    index: str
    stashes: list[str]
    merging: bool


class Move(NamedTuple):
    """One entry of HEAD's reflog."""

    old: str
    new: str
    action: str

    @property
    def made_a_commit(self) -> bool:
        return not _TO_AN_EXISTING_COMMIT.match(self.action)


def take(repo: Repo) -> GitMarks:
    reflog = files.fingerprint(f"{repo.git_dir}/logs/HEAD")
    return GitMarks(
        reflog_bytes=reflog[1] if reflog else 0,
        index=str(files.fingerprint(f"{repo.git_dir}/index")),
        stashes=[move.new for move in _read(f"{repo.common_dir}/logs/refs/stash")[-_NEWEST_STASHES:]],
        merging=any(os.path.exists(f"{repo.git_dir}/{name}") for name in _MERGE_FILES),
    )


def moves_since(repo: Repo, marks: GitMarks) -> list[Move]:
    return _read(f"{repo.git_dir}/logs/HEAD", marks.reflog_bytes)


def authored_since(repo: Repo, marks: GitMarks) -> dict[str, list[str]]:
    """The commits of new work that were made here since, oldest first, each with the paths that it changed."""
    authoring = (move for move in moves_since(repo, marks) if move.action.startswith(_AUTHORING))
    return {move.new: _paths_of(repo, move) for move in authoring}


def _paths_of(repo: Repo, move: Move) -> list[str]:
    if move.action.startswith("commit (merge):"):  # only where it differs from git's own merge
        return git.names(repo.root, "show", "--remerge-diff", "--format=", "-z", "--name-only", move.new)
    span = (move.old, move.new) if move.old.strip("0") else ("--root", move.new)
    return git.names(repo.root, "diff-tree", "-r", "-z", "--name-only", "--no-commit-id", *span)


def _read(reflog: str, offset: int = 0) -> list[Move]:
    try:
        with open(reflog, "rb") as file:
            file.seek(offset)
            text = file.read().decode(errors="replace")
    except FileNotFoundError:
        return []
    return [Move(*entry) for entry in re.findall(r"(?m)^([0-9a-f]{40,}) (\w+) [^\t\n]*\t?(.*)\n", text)]
