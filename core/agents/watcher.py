"""Tells which files of a worktree were touched, at a cost that does not depend on its size."""

import contextlib
import errno
import itertools
import os
from pathlib import Path

from .. import git, inotify
from .. import repo as repos
from ..repo import Repo
from . import ignoring

_MAX_EVENTS = 50_000
_ALLOWANCE = Path("/proc/sys/fs/inotify/max_user_watches")
_open: set[Watcher] = set()


class Watcher:
    """Raises OSError where the system has no more watches to give."""

    def __init__(self, repo: Repo, commit: str | None) -> None:
        self._repo, self._commit = repo, commit
        self._root = f"{repo.root}/"
        self._kernel = inotify.Inotify()
        self._folders: dict[int, str] = {}  # each ends in /, but for the root, which is ""
        self._ignored: dict[str, bool] = {}
        _open.add(self)
        try:
            # The kernel's allowance of watches is shared with the user's editors.
            self._most_folders = int(_ALLOWANCE.read_text()) // 2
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
            elif folder and name == ".git":
                return None  # a repository has come or gone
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
        repositories = self._descend(self._not_ignored_folders(new_folders), found)
        found = self._not_ignored(found)
        return None if repositories or any(map(self._has_another_name, found)) else found

    def close(self) -> None:
        _open.discard(self)
        self._kernel.close()

    def _descend(self, level: list[str], found: set[str] | None) -> list[str]:
        """Watch these folders and those below, adding their files to `found`. Returns the repositories met."""
        repositories: list[str] = []
        while level:
            if len(level) + sum(len(each._folders) for each in list(_open)) > self._most_folders:
                raise OSError(errno.ENOSPC, "too many folders to watch")
            below: set[str] = set()
            for folder in level:
                if self._is_another_repository(folder):
                    repositories.append(folder)
                # Watched before it is listed, so that a file made meanwhile is seen by one or the other.
                elif (number := self._kernel.add(self._root + folder)) is not None:
                    self._folders[number] = folder
                    self._list(folder, below, found)
            level = self._not_ignored_folders(below)
        return repositories

    def _list(self, folder: str, below: set[str], found: set[str] | None) -> None:
        with contextlib.suppress(OSError), os.scandir(self._root + folder) as entries:
            for entry in entries:
                if entry.is_dir(follow_symlinks=False):
                    if entry.name != ".git":
                        below.add(folder + entry.name)
                elif found is not None:
                    found.add(folder + entry.name)

    def _not_ignored_folders(self, folders: set[str]) -> list[str]:
        return [f"{folder}/" for folder in folders - ignoring.ignored(self._repo, folders, self._commit)]

    def _is_another_repository(self, folder: str) -> bool:
        """A folder with tracked files stays ours, whatever `git init` has put in it."""
        if not folder or not os.path.lexists(f"{self._root}{folder}.git"):
            return False
        is_real = repos.at(self._repo.root / folder) is not None
        return is_real and git.ask(self._root, "cat-file", "-t", f"{self._commit}:{folder[:-1]}") != "tree"

    def _has_another_name(self, path: str) -> bool:
        """A write through a hard link gives no event for the file's other names."""
        try:
            return os.lstat(self._root + path).st_nlink > 1 and os.path.isfile(self._root + path)
        except OSError:
            return False

    def _counts(self, path: str) -> bool:
        return path == ".gitignore" or bool(self._not_ignored({path}))

    def _not_ignored(self, paths: set[str]) -> set[str]:
        if len(self._ignored) > 20_000:
            self._ignored.clear()
        unknown = paths.difference(self._ignored)
        ignored = ignoring.ignored(self._repo, unknown, self._commit)
        self._ignored |= {path: path in ignored for path in unknown}
        return set(itertools.filterfalse(self._ignored.__getitem__, paths))
