"""A picture of a worktree: enough to tell later what has changed in it, and what was there before."""

import os
import time
from collections.abc import Iterable

from msgspec import Struct

from .. import git
from ..repo import Repo
from . import blobs, gitmarks, ignoring, nesting, provenance, versions
from .gitmarks import GitMarks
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
    # The folders that hold other repositories, and a picture of each.
    nested: list[str] = []
    inner: dict[str, Picture] = {}

    def blobs(self) -> set[str]:
        own = {version.id for version in self.files.values() if version}
        return own.union(*(each.blobs() for each in self.inner.values()))


def scan(repo: Repo, known: Files) -> Picture:
    """Take a picture by asking git, which looks at every file."""
    marks, started = gitmarks.take(repo), time.time_ns()
    commit = git.commit_of(repo.root, "HEAD")
    found = ignoring.status(repo, "--untracked-files=all", "--ignore-submodules=all")
    paths = [path for _, path in found if not path.endswith("/")] + ignoring.overlooked(repo)
    nested = nesting.folders(repo, (path[:-1] for _, path in found if path.endswith("/")))
    return Picture(commit, captured(repo, paths, known), marks, started, nested)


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
    found = _own_changes(repo, old, new)
    for folder, picture in new.inner.items():
        inner = nesting.at(repo, folder)
        if inner and folder in old.inner:
            found += _seen_from_outside(inner, folder, changes(inner, old.inner[folder], picture))
        elif inner and not nesting.is_submodule(repo, inner):
            found += [each for each in _all_added(repo, folder) if not _only_came_into_view(repo, each, old)]
    return found


def _own_changes(repo: Repo, old: Picture, new: Picture) -> list[Change]:
    if old.commit == new.commit and old.files == new.files:
        return []
    paths = old.files.keys() | new.files.keys()
    if old.commit != new.commit:
        # Committing a change does not hide it.
        paths = paths.union(*gitmarks.authored_since(repo, old.marks).values())
    before = versions.in_commit(repo, old.commit, paths - old.files.keys()) | old.files
    after = versions.in_commit(repo, new.commit, paths - new.files.keys()) | new.files
    differing = (path for path in paths if not versions.same(before.get(path), after.get(path)))
    found = [Change(path, before.get(path), after.get(path)) for path in sorted(differing)]
    found = [change for change in found if not _only_came_into_view(repo, change, old)]
    brought = provenance.brought_by_git(repo, found, old.marks, new.marks)
    return [change for change in found if change.path not in brought]


def _seen_from_outside(inner: Repo, folder: str, found: list[Change]) -> list[Change]:
    """The outer repository lacks the inner one's committed content, so diffs and reverts need a copy."""
    deadline, moved = time.monotonic() + _READING_SECONDS, []
    for change in found:
        path, before = f"{folder}/{change.path}", change.before
        if before and not before.stamp and not versions.is_secret(path) and time.monotonic() < deadline:
            content = versions.exact_content(inner, change.path, before)
            if content is not None and len(content) <= versions.size_limit(inner):
                before = Version(blobs.put(inner, content), before.mode)
        moved.append(Change(path, before, change.after))
    return moved


def _all_added(repo: Repo, folder: str) -> list[Change]:
    """The files of a repository that was cloned or made here, those of its .git last."""
    paths = [path.relative_to(repo.root).as_posix() for path in (repo.root / folder).rglob("*")]
    paths.sort(key=lambda path: ("/.git/" in path, path))
    return [Change(path, None, version) for path in paths if (version := versions.glance(repo, path))]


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
