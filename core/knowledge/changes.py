"""Which pages changed since the last look, without looking at each. Without inotify the answer is "any of them"."""

import os
import sys
from pathlib import Path

from .. import inotify


class Changes:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._kernel: inotify.Inotify | None = None
        self._prefixes: dict[int | None, str] = {}
        self._links: set[str] = set()
        self._watched: int | None = None  # the folder's inode, while all of it is watched

    def since_last(self) -> set[str] | None:
        """The names that may have changed, or None if the whole folder must be compared."""
        try:
            inode = os.stat(self._folder).st_ino
        except OSError:
            self._watched = None
            return None
        if self._kernel and inode == self._watched and (names := self._drain(self._kernel)) is not None:
            return names | self._links
        self._watched = inode if self._start() else None
        return None

    def close(self) -> None:
        if self._kernel:
            self._kernel.close()
        self._kernel = self._watched = None

    def _start(self) -> bool:
        if sys.platform != "linux":
            return False
        try:
            self._kernel = self._kernel or inotify.Inotify()
            self._drain(self._kernel)
            self._prefixes, self._links = {}, set()
            self._watch(self._kernel, os.path.realpath(self._folder), "")
        except OSError:
            return False
        return None not in self._prefixes

    def _watch(self, kernel: inotify.Inotify, folder: str, prefix: str) -> None:
        self._prefixes[kernel.add(folder)] = prefix
        with os.scandir(folder) as listing:
            special = [
                item for item in listing if not item.is_file(follow_symlinks=False) and item.name[0] != "."
            ]
        for item in special:
            if item.is_symlink():  # what it leads to changes with no event here
                self._links.add(prefix + item.name)
            elif item.is_dir():
                self._watch(kernel, item.path, f"{prefix}{item.name}/")

    def _drain(self, kernel: inotify.Inotify) -> set[str] | None:
        events = list(kernel.events())
        if any(flags & (inotify.OVERFLOW | inotify.IGNORED | inotify.IS_FOLDER) for _, flags, _ in events):
            return None
        names = {self._prefixes[number] + name for number, _, name in events if number in self._prefixes}
        self._links.update(name for name in names if os.path.islink(f"{self._folder}/{name}"))
        return names
