"""Which pages changed since the last look, without looking at each.

The kernel queues an inotify event before the write returns, so draining the queue when asked can never miss one.
A watcher thread, as in watchdog, could still be behind. Without inotify the answer is always "any of them".
"""

import ctypes
import functools
import os
import struct
import sys
from pathlib import Path

# IN_MODIFY, ATTRIB, CLOSE_WRITE, MOVED_FROM, MOVED_TO, CREATE and DELETE.
_EVENTS = 0x3CE
_OVERFLOW, _WATCH_GONE, _IS_FOLDER = 0x4000, 0x8000, 0x40000000
_EVENT = struct.Struct("iIII")


class Changes:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._fd = -1
        self._prefixes: dict[int, str] = {}
        self._links: set[str] = set()
        self._watched: int | None = None  # the folder's inode, while all of it is watched

    def since_last(self) -> set[str] | None:
        """The names that may have changed, or None if the whole folder must be compared."""
        try:
            inode = os.stat(self._folder).st_ino
        except OSError:
            self._watched = None
            return None
        if inode == self._watched and (names := self._drain()) is not None:
            return names | self._links
        self._watched = inode if self._start() else None
        return None

    def close(self) -> None:
        if self._fd >= 0:
            os.close(self._fd)
        self._fd, self._watched = -1, None

    def _start(self) -> bool:
        if sys.platform != "linux":
            return False
        if self._fd < 0:
            self._fd = _libc().inotify_init1(os.O_NONBLOCK | os.O_CLOEXEC)
        if self._fd < 0:
            return False
        self._drain()
        self._prefixes, self._links = {}, set()
        try:
            return self._watch(str(self._folder), "")
        except OSError:
            return False

    def _watch(self, folder: str, prefix: str) -> bool:
        watch = _libc().inotify_add_watch(self._fd, os.fsencode(folder), _EVENTS)
        self._prefixes[watch] = prefix
        with os.scandir(folder) as listing:
            special = [
                item for item in listing if not item.is_file(follow_symlinks=False) and item.name[0] != "."
            ]
        # What a link leads to changes with no event here.
        self._links.update(prefix + item.name for item in special if item.is_symlink())
        folders = (item for item in special if item.is_dir(follow_symlinks=False))
        return watch >= 0 and all(self._watch(item.path, f"{prefix}{item.name}/") for item in folders)

    def _drain(self) -> set[str] | None:
        names: set[str] = set()
        whole = False
        while True:
            try:
                data = os.read(self._fd, 65536)
            except BlockingIOError:
                break
            offset = 0
            while offset < len(data):
                watch, mask, _, length = _EVENT.unpack_from(data, offset)
                offset += _EVENT.size + length
                if mask & (_OVERFLOW | _WATCH_GONE | _IS_FOLDER):
                    whole = True
                elif watch in self._prefixes:
                    names.add(
                        self._prefixes[watch] + os.fsdecode(data[offset - length : offset].rstrip(b"\0"))
                    )
        self._links.update(name for name in names if os.path.islink(f"{self._folder}/{name}"))
        return None if whole else names


@functools.cache
def _libc() -> ctypes.CDLL:
    return ctypes.CDLL(None)
