"""`test`, `[` and `[[`. A result of None is only known at run time."""

import operator
import os
from collections.abc import Callable

from .patterns import matches, posix_regex
from .shell import Shell
from .values import UNKNOWN, integer

_KINDS = {
    "-e": ("file", "folder", "special"),
    "-f": ("file",),
    "-d": ("folder",),
    "-L": ("link",),
    "-h": ("link",),
}
_ACCESS = {"-r": os.R_OK, "-w": os.W_OK, "-x": os.X_OK}
_NUMERIC: dict[str, Callable[[int, int], bool]] = {
    "-eq": operator.eq,
    "-ne": operator.ne,
    "-lt": operator.lt,
    "-le": operator.le,
    "-gt": operator.gt,
    "-ge": operator.ge,
}
_BINARY = frozenset({*_NUMERIC, "=", "==", "!=", "=~", "<", ">", "-nt", "-ot", "-ef"})


def negate(truth: bool | None) -> bool | None:
    return None if truth is None else not truth


def both(left: bool | None, right: bool | None) -> bool | None:
    return False if left is False or right is False else left and right


def either(left: bool | None, right: bool | None) -> bool | None:
    return negate(both(negate(left), negate(right)))


def holds(shell: Shell, words: list[str], globs: bool = False) -> bool | None:
    """With `globs`, the right side of `==` and `!=` is a pattern."""
    if len(words) > 100:
        return None
    if len(words) == 3 and words[1] in _BINARY:
        return _compare(shell, words[0], words[1], words[2], globs)
    for signs, combine in ((("||", "-o"), either), (("&&", "-a"), both)):
        depth = 0
        for at, word in enumerate(words):
            depth += (word == "(") - (word == ")")
            if word in signs and not depth and 0 < at < len(words) - 1:
                return combine(holds(shell, words[:at], globs), holds(shell, words[at + 1 :], globs))
    match words:
        case []:
            return False
        case [word] | ["-n", word]:
            return None if word and not word.strip(UNKNOWN) else bool(word)
        case ["!", *rest]:
            return negate(holds(shell, rest, globs))
        case ["(", *rest, ")"]:
            return holds(shell, rest, globs)
        case ["-z", word]:
            return negate(holds(shell, [word]))
        case [flag, path]:
            return _file_test(shell, flag, path)
    return None


def _file_test(shell: Shell, flag: str, path: str) -> bool | None:
    resolved = shell.resolve(path, follow=flag not in ("-L", "-h"))
    if UNKNOWN in resolved or shell.disk.stale:
        return None
    entry = shell.disk.entry(resolved)
    if flag in _KINDS:
        return bool(path) and entry.kind in _KINDS[flag]
    if flag != "-s" and flag not in _ACCESS:
        return None
    if entry.kind == "missing":
        return False
    if not (status := shell.disk.status(resolved)):
        return None
    return status.st_size > 0 if flag == "-s" else os.access(entry.origin, _ACCESS[flag])


def _search(shell: Shell, text: str, source: str) -> bool | None:
    regex = posix_regex(source, extended=True)
    if not regex or not regex.can_search(text):
        shell.set("BASH_REMATCH", {"0": UNKNOWN})
        return None
    found = regex.pattern.search(text)
    groups = [found[0], *found.groups("")] if found else []
    shell.set("BASH_REMATCH", {str(at): group for at, group in enumerate(groups)})
    return bool(found)


def _compare(shell: Shell, left: str, sign: str, right: str, globs: bool) -> bool | None:
    if sign == "=~":
        return _search(shell, left, right)
    if UNKNOWN in left or UNKNOWN in right:
        return None
    if sign in _NUMERIC:
        first, second = integer(left), integer(right)
        return None if first is None or second is None else _NUMERIC[sign](first, second)
    if sign in ("=", "==", "!="):
        same = matches(right, left) if globs else left == right
        return negate(same) if sign == "!=" else same
    return None
