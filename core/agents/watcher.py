"""Tells which files of a worktree were touched, at a cost that does not depend on its size."""

import contextlib
import errno
import itertools
import os

from ..repo import Repo
from . import ignoring, inotify

# The kernel's allowance of watches is shared with the user's editors.
MAX_FOLDERS = 60_000
_MAX_EVENTS = 50_000


class Watcher:
    """Raises OSError where the system has no more watches to give."""

    def __init__(self, repo: Repo, commit: str | None) -> None:
        self._repo, self._commit = repo, commit
        self._root = f"{repo.root}/"
        self._kernel = inotify.Inotify()
        self._folders: dict[int, str] = {}  # each ends in /, but for the root, which is ""
        self._ignored: dict[str, bool] = {}
        try:
            self._descend([""], None)
        except BaseException:
            self.close()
            raise

    def touched(self) -> set[str] | None:
        """The files touched since the last call, ignored ones aside. None if the watcher has lost track."""
        found: set[str] = set()
        new_folders: set[str] = set()
        for count, (number, flags, name) in enumerate(self._kernel.events()):
            folder = self._folders.get(number)
            if flags & inotify.OVERFLOW or count > _MAX_EVENTS:
                return None
            if flags & inotify.IGNORED:
                if self._folders.pop(number, None) == "":
                    return None
            elif folder is None or name in ("", ".git"):
                continue
            elif not flags & inotify.IS_FOLDER:
                found.add(folder + name)
            elif flags & inotify.MOVED_FROM and f"{folder}{name}/" in self._folders.values():
                return None  # everything in it has moved, with no event of its own
            elif flags & (inotify.CREATE | inotify.MOVED_TO):
                new_folders.add(folder + name)
        if any(path.rpartition("/")[2] == ".gitignore" and self._counts(path) for path in found):
            return None
        self._descend(self._worth_watching(new_folders), found)
        return self._not_ignored(found)

    def close(self) -> None:
        self._kernel.close()

    def _descend(self, level: list[str], found: set[str] | None) -> None:
        """Watch these folders and those below them, adding the files in them to `found`."""
        while level:
            below: set[str] = set()
            for folder in level:
                # Watched before it is listed, so that a file made meanwhile is seen by one or the other.
                if (number := self._kernel.add(self._root + folder)) is not None:
                    self._folders[number] = folder
                    self._list(folder, below, found)
            if len(self._folders) > MAX_FOLDERS:
                raise OSError(errno.ENOSPC, "too many folders to watch")
            level = self._worth_watching(below)

    def _list(self, folder: str, below: set[str], found: set[str] | None) -> None:
        with contextlib.suppress(OSError), os.scandir(self._root + folder) as entries:
            for entry in entries:
                if entry.is_dir(follow_symlinks=False):
                    if entry.name != ".git":
                        below.add(folder + entry.name)
                elif found is not None:
                    found.add(folder + entry.name)

    def _worth_watching(self, folders: set[str]) -> list[str]:
        """Not ignored, and not another repository or worktree."""
        kept = folders - ignoring.ignored(self._repo, folders, self._commit)
        return [f"{folder}/" for folder in kept if not os.path.lexists(f"{self._root}{folder}/.git")]

    def _counts(self, path: str) -> bool:
        return path == ".gitignore" or bool(self._not_ignored({path}))

    def _not_ignored(self, paths: set[str]) -> set[str]:
        if len(self._ignored) > 20_000:
            self._ignored.clear()
        unknown = paths.difference(self._ignored)
        ignored = ignoring.ignored(self._repo, unknown, self._commit)
        self._ignored |= {path: path in ignored for path in unknown}
        return set(itertools.filterfalse(self._ignored.__getitem__, paths))
