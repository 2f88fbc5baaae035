"""Locks between processes. The system frees them when their holder dies, so none goes stale."""

import os
import sys
import time
from collections.abc import Generator
from contextlib import contextmanager
from pathlib import Path

from .errors import StewardError

if sys.platform == "win32":
    import msvcrt

    # Windows forbids others to read a locked range, so the lock lies past any content.
    _LOCKED_BYTE = 1 << 30

    def try_acquire(fd: int, slot: int = _LOCKED_BYTE) -> bool:
        os.lseek(fd, slot, os.SEEK_SET)
        try:
            msvcrt.locking(fd, msvcrt.LK_NBLCK, 1)
        except OSError:
            return False
        return True

    def release(fd: int, slot: int = _LOCKED_BYTE) -> None:
        os.lseek(fd, slot, os.SEEK_SET)
        msvcrt.locking(fd, msvcrt.LK_UNLCK, 1)

    try_acquire_slot, release_slot = try_acquire, release

else:
    import fcntl

    def try_acquire(fd: int) -> bool:
        try:
            fcntl.flock(fd, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return False
        return True

    def release(fd: int) -> None:
        fcntl.flock(fd, fcntl.LOCK_UN)

    def try_acquire_slot(fd: int, slot: int) -> bool:
        """One of any number of locks on a file. It holds against other processes, but not other threads."""
        try:
            fcntl.lockf(fd, fcntl.LOCK_EX | fcntl.LOCK_NB, 1, slot)
        except BlockingIOError, PermissionError:
            return False
        return True

    def release_slot(fd: int, slot: int) -> None:
        fcntl.lockf(fd, fcntl.LOCK_UN, 1, slot)


class LockTimeout(StewardError):
    """Another process kept a lock for longer than the caller can wait."""


def open_lock(path: Path) -> int:
    return os.open(path, os.O_RDWR | os.O_CREAT | getattr(os, "O_BINARY", 0), 0o600)


def acquire(fd: int, name: Path, timeout: float) -> None:
    deadline = time.monotonic() + timeout
    pause = 0.0001
    while not try_acquire(fd):
        if time.monotonic() >= deadline:
            raise LockTimeout(f"Another process holds {name}.", "Wait for it to end, or stop it.")
        time.sleep(pause)
        pause = min(pause * 2, 0.005)


@contextmanager
def locked(path: Path, timeout: float = 10) -> Generator[None]:
    """Hold the lock named by `path`, against other processes and other threads. It is not re-entrant."""
    path.parent.mkdir(parents=True, exist_ok=True)
    fd = open_lock(path)
    try:
        acquire(fd, path, timeout)
        yield
    finally:
        os.close(fd)


def is_held(path: Path) -> bool:
    try:
        fd = os.open(path, os.O_RDONLY)
    except FileNotFoundError:
        return False
    try:
        # Another process may be asking the same question, which takes the lock for an instant.
        acquire(fd, path, timeout=0.003)
    except LockTimeout:
        return True
    finally:
        os.close(fd)
    return False
