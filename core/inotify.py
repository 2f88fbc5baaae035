"""Linux's inotify, read on demand.

The kernel queues an event before the write that causes it returns, so one read after a command has ended
sees all that it did. A watcher with a thread of its own, such as watchdog's, gives no such barrier.
"""

import ctypes
import errno
import os
import struct
from collections.abc import Iterator

MODIFY, ATTRIB, CLOSE_WRITE, MOVED_FROM, MOVED_TO, CREATE, DELETE = 0x2, 0x4, 0x8, 0x40, 0x80, 0x100, 0x200
OVERFLOW, IGNORED, IS_FOLDER = 0x4000, 0x8000, 0x40000000
_ONLY_FOLDERS, _NO_FOLLOW, _NOT_UNLINKED = 0x1000000, 0x2000000, 0x4000000
_CHANGES = MODIFY | ATTRIB | CLOSE_WRITE | MOVED_FROM | MOVED_TO | CREATE | DELETE
_HEADER = struct.Struct("iIII")


class Inotify:
    def __init__(self) -> None:
        self._libc = ctypes.CDLL(None, use_errno=True)
        self._fd = _checked(self._libc.inotify_init1(os.O_NONBLOCK | os.O_CLOEXEC))

    def fileno(self) -> int:
        return self._fd

    def add(self, folder: str, events: int = _CHANGES) -> int | None:
        """The number under which the folder's events come, or None if it is gone or closed to us."""
        mask = events | _ONLY_FOLDERS | _NO_FOLLOW | _NOT_UNLINKED
        number = self._libc.inotify_add_watch(self._fd, os.fsencode(folder), mask)
        if number < 0 and ctypes.get_errno() in (errno.ENOENT, errno.ENOTDIR, errno.EACCES):
            return None
        return _checked(number)

    def events(self) -> Iterator[tuple[int, int, str]]:
        """What has been queued, each as its folder's number, its flags and a name."""
        while True:
            try:
                data = os.read(self._fd, 1 << 16)
            except BlockingIOError:
                return
            offset = 0
            while offset < len(data):
                number, flags, _, length = _HEADER.unpack_from(data, offset)
                offset += _HEADER.size + length
                yield number, flags, os.fsdecode(data[offset - length : offset].rstrip(b"\0"))

    def close(self) -> None:
        os.close(self._fd)


def _checked(result: int) -> int:
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result
