"""A picture of a worktree: enough to tell later what has changed in it, and what was there before."""

import os
import time
from collections.abc import Iterable

from msgspec import Struct

from .. import git
from ..repo import Repo
from . import ignoring, provenance, versions
from .provenance import GitMarks
from .versions import Change, Version

# With thousands of uncommitted files, those past this time are known by their size and times alone.
_READING_SECONDS = 1.0

Files = dict[str, Version | None]


class Picture(Struct, frozen=True):
    """Every file that git does not ignore is as in `files` or, if it is not there, as in `commit`."""

    commit: str | None
    files: Files
    marks: GitMarks
    time_ns: int


def scan(repo: Repo, known: Files) -> Picture:
    """Take a picture by asking git, which looks at every file."""
    marks, started = provenance.marks(repo), time.time_ns()
    commit = git.commit_of(repo.root, "HEAD")
    found = ignoring.status(repo, "--untracked-files=all", "--ignore-submodules=all")
    paths = (path for _, path in found if not path.endswith("/"))
    return Picture(commit, captured(repo, paths, known), marks, started)


def captured(repo: Repo, paths: Iterable[str], known: Files) -> Files:
    deadline = time.monotonic() + _READING_SECONDS
    return {
        path: versions.capture(repo, path, known.get(path))
        if time.monotonic() < deadline
        else versions.glance(repo, path)
        for path in paths
    }


def changes(repo: Repo, old: Picture, new: Picture) -> list[Change]:
    """What differs between two pictures, but for content that git brought from another commit."""
    if old.commit == new.commit and old.files == new.files:
        return []
    paths = old.files.keys() | new.files.keys()
    if old.commit != new.commit:
        paths |= provenance.committed_since(repo, old.marks)
    before = versions.in_commit(repo, old.commit, paths - old.files.keys()) | old.files
    after = versions.in_commit(repo, new.commit, paths - new.files.keys()) | new.files
    differing = (path for path in paths if not versions.same(before.get(path), after.get(path)))
    found = [Change(path, before.get(path), after.get(path)) for path in sorted(differing)]
    found = [change for change in found if not _only_came_into_view(repo, change, old)]
    brought = provenance.brought_by_git(repo, found, old.marks, new.marks)
    return [change for change in found if change.path not in brought]


def _only_came_into_view(repo: Repo, change: Change, old: Picture) -> bool:
    """Whether a file that seems new was there before, under an ignore rule that has gone since."""
    if change.before:
        return False
    # File times come from a clock that lags by a few milliseconds. A folder that moved has a new one.
    long_before = old.time_ns - 50_000_000
    parts = change.path.split("/")
    steps = (os.path.join(repo.root, *parts[:depth]) for depth in range(len(parts), 0, -1))
    try:
        return all(os.lstat(step).st_ctime_ns < long_before for step in steps)
    except OSError:
        return False
