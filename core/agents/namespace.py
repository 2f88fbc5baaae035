"""A program that changes mounts in a running bubblewrap: `python namespace.py PID`.

Each line of its input is a step, as JSON: `["set", path, writable]` or `["unmount", path, false]`.
It is a process of its own because one with threads cannot enter another mount namespace.
"""

import contextlib
import ctypes
import errno
import json
import os
import sys

_READ_ONLY, _REMOUNT, _BIND, _RECURSIVE, _DETACH = 1, 32, 4096, 16384, 2
_KEPT_FLAGS = 2 | 4 | 8  # nosuid, nodev and noexec have the same bits for statvfs as for mount

_libc = ctypes.CDLL(None, use_errno=True)


def _check(result: int, what: str) -> None:
    if result:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()), what)


def _enter(pid: int) -> None:
    for kind in ("user", "mnt"):
        theirs = f"/proc/{pid}/ns/{kind}"
        if not os.path.samefile(theirs, f"/proc/self/ns/{kind}"):
            _check(_libc.setns(os.open(theirs, os.O_RDONLY), 0), theirs)
        elif kind == "mnt":
            sys.exit(f"process {pid} is in no mount of its own")


def _set(path: str, writable: bool) -> None:
    name = os.fsencode(path)
    kept = os.statvfs(path).f_flag & _KEPT_FLAGS
    flags = ctypes.c_ulong(_REMOUNT | _BIND | kept | (0 if writable else _READ_ONLY))
    failed = _libc.mount(None, name, None, flags, None)
    if failed and ctypes.get_errno() == errno.EINVAL:  # it is no mount point yet
        _check(_libc.mount(name, name, None, ctypes.c_ulong(_BIND | _RECURSIVE), None), path)
    _check(_libc.mount(None, name, None, flags, None), path)


if __name__ == "__main__":
    _enter(int(sys.argv[1]))
    for line in sys.stdin.buffer:
        step, path, writable = json.loads(line)
        if step == "unmount":
            _libc.umount2(os.fsencode(path), _DETACH)  # it is gone already if the file was replaced
        elif os.path.realpath(path) == path:
            with contextlib.suppress(FileNotFoundError):
                _set(path, writable)
