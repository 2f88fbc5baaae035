"""find's tests of one file, such as `-name` and `-size`. A result of None is only known at run time."""

import math
import os
import re
import time
from collections.abc import Callable
from functools import partial

from msgspec import Struct

from ..disk import Kind
from ..patterns import matches, posix_regex
from ..values import UNKNOWN, integer
from .model import Use, spread

_TYPES = {"file": "f", "folder": "d", "link": "l", "missing": "l"}
_PERMISSIONS = {"r": 4, "w": 2, "x": 1, "u": 0o100, "g": 0o10, "o": 0o1}
_SIZE_UNITS = {"c": 1, "k": 1 << 10, "M": 1 << 20, "G": 1 << 30}


class Found(Struct):
    path: str  # as find prints it
    real: str
    kind: Kind
    root: str
    sure: bool = True  # whether the tests before this point certainly held
    pruned: bool = False

    @property
    def name(self) -> str:
        return self.path.rstrip("/").rpartition("/")[2]


def _type(use: Use, found: Found, kinds: str, follow: bool = False) -> bool | None:
    if UNKNOWN in found.path:
        return None
    kind = use.shell.kind(found.real) if follow else found.kind
    return _TYPES.get(kind, "?") in kinds


def _link_name(use: Use, found: Found, glob: str) -> bool | None:
    if UNKNOWN in found.path:
        return None
    return found.kind == "link" and matches(glob, use.shell.disk.target(found.real))


def _regex(use: Use, found: Found, source: str, fold: bool = False) -> bool | None:
    extended = "-E" in use.args or any("extended" in arg or "egrep" in arg for arg in use.args)
    # The default dialect is Emacs's: basic, but for a live `+` and `?`.
    whole = f"^({source})$" if extended else r"^\(" + re.sub(r"(?<!\\)([+?])", r"\\\1", source) + r"\)$"
    regex = posix_regex(whole, extended, fold)
    return regex.found_in(found.path) if regex else None


def _measure(use: Use, found: Found, value: str, measure: Callable[[os.stat_result], int]) -> bool | None:
    status, limit = use.shell.disk.status(found.real), integer(value.lstrip("+-"))
    if status is None or limit is None:
        return None
    amount = measure(status)
    return {"+": amount > limit, "-": amount < limit}.get(value[0], amount == limit)


def _empty(use: Use, found: Found, _: str) -> bool | None:
    if found.kind == "folder":
        return not use.shell.disk.names(found.real)
    return _measure(use, found, "0", lambda status: status.st_size)


def _size(use: Use, found: Found, value: str) -> bool | None:
    unit = _SIZE_UNITS.get(value[-1:], 512)
    return _measure(use, found, value.rstrip("ckMGb"), lambda status: math.ceil(status.st_size / unit))


def _age(use: Use, found: Found, value: str, unit: int) -> bool | None:
    return _measure(use, found, value, lambda status: int((time.time() - status.st_mtime) // unit))


def _newer(use: Use, found: Found, other: str) -> bool | None:
    disk = use.shell.disk
    ours, theirs = disk.status(found.real), disk.status(use.shell.resolve(other))
    return ours.st_mtime_ns > theirs.st_mtime_ns if ours and theirs else None


def _permissions(use: Use, found: Found, value: str) -> bool | None:
    status, mask = use.shell.disk.status(found.real), _mask(value.lstrip("-/+"))
    if status is None or mask is None:
        return None
    mode = status.st_mode & 0o7777
    if value[0] in "/+":
        return bool(mode & mask)
    return mode & mask == mask if value[0] == "-" else mode == mask


def _mask(mode: str) -> int | None:
    if symbolic := re.fullmatch(r"([ugoa]+)[+=]([rwx]+)", mode):
        owners, rights = set(symbolic[1].replace("a", "ugo")), set(symbolic[2])
        return sum(_PERMISSIONS[owner] * _PERMISSIONS[right] for owner in owners for right in rights)
    return int(mode, 8) if re.fullmatch("[0-7]{1,4}", mode) else None


def _executable(use: Use, found: Found, _: str) -> bool | None:
    return _permissions(use, found, "/111")


TESTS: dict[str, Callable[[Use, Found, str], bool | None]] = spread(
    {
        "-name": lambda _, found, glob: matches(glob, found.name),
        "-iname": lambda _, found, glob: matches(glob, found.name, fold=True),
        "-path -wholename": lambda _, found, glob: matches(glob, found.path),
        "-ipath -iwholename": lambda _, found, glob: matches(glob, found.path, fold=True),
        "-lname": _link_name,
        "-regex": _regex,
        "-iregex": partial(_regex, fold=True),
        "-type": _type,
        "-xtype": partial(_type, follow=True),
        "-false": lambda *_: False,
        "-empty": _empty,
        "-size": _size,
        "-perm": _permissions,
        "-executable": _executable,
        "-newer": _newer,
        "-mtime": partial(_age, unit=86400),
        "-mmin": partial(_age, unit=60),
    }
)
