"""Shell globs and POSIX regular expressions, as Python patterns that cannot backtrack for long."""

import re
import warnings
from functools import lru_cache

from .disk import Disk
from .values import UNKNOWN

# `re` warns of brackets whose meaning may change one day, and these patterns are not ours to mend.
warnings.filterwarnings("ignore", "Possible (nested )?set", FutureWarning)

MAX_PATTERN = 1000
# A match cannot be interrupted, so a pattern's repeats and its subject's length are limited together.
_LONGEST_SUBJECT = (1 << 20, 3000, 300, 80)
_USUAL_PATTERN = 30

_CLASSES = {
    "alpha": "a-zA-Z",
    "digit": "0-9",
    "alnum": "a-zA-Z0-9",
    "upper": "A-Z",
    "lower": "a-z",
    "space": r"\s",
    "blank": r" \t",
    "xdigit": "0-9a-fA-F",
    "punct": r"!-/:-@\[-`{-~",
}
_BRACKET = r"\[[!^]?+\]?+(?:\[:\w+:\]|[^\]])*+\]"
_GLOB_TOKEN = re.compile(rf"\\.|{_BRACKET}|[?*+@!]\([^()]*\)|\*+|.", re.S)
_REGEX_TOKEN = re.compile(rf"\\.|{_BRACKET}|.", re.S)
_MAGIC = re.compile(r"[*?]|\[.+\]|[+@!]\(", re.S)
_ESCAPES = str.maketrans({char: "\\" + char for char in "\\*?[]()|"})
_REGEX_ESCAPES = {"[": r"\[", r"\<": r"\b", r"\>": r"\b", r"\`": r"\A", r"\'": r"\Z"}


def escape_glob(text: str) -> str:
    return text.translate(_ESCAPES)


def unescape_glob(pattern: str) -> str:
    return re.sub(r"\\(.)", r"\1", pattern, flags=re.S) if "\\" in pattern else pattern


def has_magic(pattern: str) -> bool:
    return len(pattern) <= MAX_PATTERN and bool(_MAGIC.search(re.sub(r"\\.", "_", pattern)))


def matches(pattern: str, text: str, fold: bool = False) -> bool | None:
    """Whether the glob matches the whole text; None if that cannot be told."""
    if UNKNOWN in pattern or UNKNOWN in text:
        return True if pattern == "*" else None
    if len(pattern) > MAX_PATTERN or len(text) > (100 if "(" in pattern else 4096):
        return None
    compiled = _compile_glob(pattern, fold)
    return bool(compiled.fullmatch(text)) if compiled else None


@lru_cache(maxsize=256)
def _compile_glob(pattern: str, fold: bool) -> re.Pattern[str] | None:
    tokens = _GLOB_TOKEN.findall(pattern)
    groups = [index for index, token in enumerate(tokens) if token[1:2] == "(" and token[0] in "?*+@!"]
    if groups and (
        pattern.count("*") + pattern.count("!(") > 3
        or len(groups) > 2
        or any(tokens[i][0] in "*+" for i in groups)
    ):
        return None
    try:
        return re.compile(_translate(tokens, atomic=not groups), re.S | (re.I if fold else 0))
    except re.error:
        return None


def _translate(tokens: list[str], atomic: bool = False) -> str:
    runs = [""]
    for index, token in enumerate(tokens):
        if token[1:2] == "(" and token[0] in "?@!":
            choices = "|".join(_translate(_GLOB_TOKEN.findall(one)) for one in token[2:-1].split("|"))
            if token[0] == "!":
                runs[-1] += rf"(?!(?:{choices}){_translate(tokens[index + 1 :])}\Z).*"
            else:
                runs[-1] += f"(?:{choices})?" if token[0] == "?" else f"(?:{choices})"
        elif token[0] == "*":
            runs.append("")
        elif token[0] == "[" and len(token) > 1:
            runs[-1] += _bracket(token, "!^")
        else:
            runs[-1] += "." if token == "?" else re.escape(token[-1])
    if not atomic or len(runs) < 3:
        return ".*".join(runs)
    # The first place where a middle run fits is as good as any other.
    return runs[0] + "".join(f"(?>.*?{run})" for run in runs[1:-1]) + ".*" + runs[-1]


def _bracket(token: str, negations: str) -> str:
    opening = "[^" if token[1] in negations else "["
    items = re.findall(r"\[:\w+:\]|\\[ntswd]|.", token[len(opening) : -1], re.S)
    return opening + re.sub("-{2,}", r"\\-", "".join(map(_member, items))) + "]"


def _member(item: str) -> str:
    if item.startswith("[:"):
        return _CLASSES.get(item[2:-2], r"\w")
    return item if item == "-" or len(item) > 1 else re.escape(item)


def expand_glob(disk: Disk, cwd: str, pattern: str, dots: bool = False, deep: bool = False) -> list[str]:
    """The paths that match, spelled as the pattern spells them. With `deep`, `**` crosses folders."""
    found = ["/" if pattern.startswith("/") else ""]
    pieces = pattern.lstrip("/").split("/")
    for index, piece in enumerate(pieces):
        slash = "/" if index < len(pieces) - 1 else ""
        if not has_magic(piece):
            found = [prefix + unescape_glob(piece) + slash for prefix in found]
            continue
        hidden = None if dots or piece.startswith(".") else _is_hidden
        prefixes, found = found, []
        for prefix in prefixes:
            folder = disk.resolve(cwd, prefix)
            if deep and piece == "**":
                below = [
                    path + slash for path, kind in disk.walk(folder, hidden) if kind == "folder" or not slash
                ]
                names = ["", *below] if slash else below
            else:
                names = [
                    name + slash
                    for name in disk.names(folder)
                    if not (hidden and hidden(name)) and matches(piece, name) is not False
                    if not slash or name == UNKNOWN or disk.kind(disk.resolve(folder, name)) == "folder"
                ]
            found += [prefix + name for name in names]
    if has_magic(pieces[-1]):
        return sorted(found)
    return sorted(
        p for p in found if p and (UNKNOWN in p or disk.kind(disk.resolve(cwd, p, False)) != "missing")
    )


def _is_hidden(name: str) -> bool:
    return name.startswith(".")


def is_chosen(name: str, wanted: list[str], unwanted: list[str]) -> bool:
    """Whether a name passes lists of globs to include and exclude. With none to include, all are."""
    included = not wanted or any(matches(glob, name) for glob in wanted)
    return included and not any(matches(glob, name) for glob in unwanted)


def matches_path(pattern: str, path: str) -> bool:
    """An exclude pattern, as tar and rsync read one: it may match any run of the path's names."""
    names = path.split("/")
    width = pattern.strip("/").count("/") + 1
    starts = [0] if pattern.startswith("/") else range(len(names))
    return any(matches(pattern.strip("/"), "/".join(names[at : at + width])) for at in starts)


class Regex:
    """A regular expression from the command. Check `can_search` before each use of `pattern`."""

    def __init__(self, pattern: re.Pattern[str], repeats: int) -> None:
        self.pattern = pattern
        # The work grows with the pattern's length, and with the subject's once more for each repeat.
        bulk = max(len(pattern.pattern) / _USUAL_PATTERN, 1)
        self.longest = _LONGEST_SUBJECT[repeats] / bulk ** (1 / (repeats + 1))

    def can_search(self, text: str) -> bool:
        return len(text) <= self.longest and UNKNOWN not in text

    def found_in(self, text: str) -> bool | None:
        return bool(self.pattern.search(text)) if self.can_search(text) else None


@lru_cache(maxsize=128)
def posix_regex(source: str, extended: bool, fold: bool = False) -> Regex | None:
    """None for a pattern that is invalid, or that could take long to match."""
    if UNKNOWN in source or len(source) > MAX_PATTERN:
        return None
    tokens: list[str] = []
    for token in _REGEX_TOKEN.findall(source):
        if token[0] == "[" and len(token) > 1:
            token = _bracket(token, "^")
        elif not extended and token[-1] in "(){}|+?":
            token = token[-1] if len(token) == 2 else "\\" + token
        tokens.append(_REGEX_ESCAPES.get(token, token))
    return _bounded(tokens, re.M | (re.I if fold else 0))


@lru_cache(maxsize=128)
def script_regex(source: str, flags: int) -> Regex | None:
    """The same for a pattern of Python or JavaScript."""
    if UNKNOWN in source or len(source) > MAX_PATTERN:
        return None
    return _bounded(re.findall(r"\\.|\[\^?+\]?+(?:\\.|[^\]])*+\]|.", source, re.S), flags)


def _bounded(tokens: list[str], flags: int) -> Regex | None:
    repeats = [index for index, token in enumerate(tokens) if token in ("*", "+", "{")]
    forks = tokens.count("?") + (tokens.count("(") if "|" in tokens else 0)
    weight = len(repeats) + forks // 3
    if weight >= len(_LONGEST_SUBJECT) or any(tokens[index - 1] == ")" for index in repeats):
        return None
    try:
        return Regex(re.compile("".join(tokens), flags), weight)
    except re.error, OverflowError:
        return None
