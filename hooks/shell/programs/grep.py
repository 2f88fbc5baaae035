"""What grep and ripgrep find, for commands that go on to use it."""

import re
from collections.abc import Iterator

from ..disk import child
from ..values import FAILED, MAYBE, OK, SOME_NAME, UNKNOWN, Status, join_lines, split_lines
from .model import Use
lazy from ..patterns import Regex, matches, matches_path, posix_regex

_RIPGREP_TYPES = {"python": "py", "rust": "rs", "markdown": "md", "ruby": "rb", "yaml": "y*ml", "ts": "ts*"}


def _regexes(use: Use) -> list[Regex | None]:
    if use.has("-f", "--file"):
        return [None]
    sources = use.values("-e", "--regexp") or use.operands[:1]
    fixed = use.name == "fgrep" or use.has("-F", "--fixed-strings")
    extended = fixed or use.name in ("egrep", "rg") or use.has("-E", "-P", "--extended-regexp")
    frame = r"\<({})\>" if use.has("-w", "--word-regexp") else "{}"
    frame = "^({})$" if use.has("-x") else frame
    frame = frame if extended else frame.replace("(", r"\(").replace(")", r"\)")
    fold = use.has("-i", "--ignore-case")
    return [
        posix_regex(frame.format(re.escape(one) if fixed else one), extended, fold) for one in sources[:20]
    ]


def _paths(use: Use) -> list[str]:
    return use.operands if use.has("-e", "--regexp", "-f", "--file", "--files") else use.operands[1:]


def _descends(use: Use) -> bool:
    return use.tree or (use.name == "rg" and (bool(_paths(use)) or use.stdin is use.shell.terminal))


def _files(use: Use) -> Iterator[str]:
    shell, ripgrep = use.shell, use.name == "rg"
    globs = use.values("-g", "--glob") if ripgrep else []
    wanted = use.values("--include") + [glob for glob in globs if not glob.startswith("!")]
    wanted += [f"*.{_RIPGREP_TYPES.get(kind, kind)}" for kind in use.values("-t", "--type")]
    unwanted = use.values("--exclude", "--exclude-dir") + [glob[1:] for glob in globs if glob.startswith("!")]

    follows = use.has("-L", "--follow") if ripgrep else use.has("-R", "--dereference-recursive")

    def skip(name: str) -> bool:
        hidden = ripgrep and name.startswith(".") and not use.has("--hidden")
        return hidden or name == ".git" or any(matches(glob.rstrip("/"), name) for glob in unwanted)

    for path in _paths(use) or ["" if _descends(use) else "-"]:
        if not _descends(use) or shell.kind(path or ".") != "folder":
            yield path
            continue
        for below, kind in shell.disk.walk(shell.resolve(path), skip, follows):
            found = child(path, below) if path else below
            included = not wanted or UNKNOWN in below or any(matches_path(glob, found) for glob in wanted)
            if kind == "file" and included and not any(matches_path(glob, found) for glob in unwanted):
                yield found


def _selected(use: Use, regexes: list[Regex | None], path: str) -> Iterator[tuple[int, str, bool]]:
    """The lines that match or may match, each with its number and whether it surely does."""
    inverted = use.has("-v", "--invert-match")
    text, end = use.shell.text_of(path), "\0" if use.has("-z", "--null-data") else "\n"
    # Most files do not match at all, and one search of the whole text shows that.
    if not inverted and end == "\n" and all(regex and regex.found_in(text) is False for regex in regexes):
        return
    for number, line in enumerate(split_lines(text, end), 1):
        use.shell.budget.spend(1 + len(line) // 20)
        found = [regex.found_in(line) if regex and not use.shell.budget.tired else None for regex in regexes]
        if not any(found) and None in found:
            use.shell.guessed = True
            yield number, line, False
        elif any(found) != inverted:
            yield number, line, True


def _count(use: Use, regexes: list[Regex | None], path: str) -> str:
    certainties = [sure for *_, sure in _selected(use, regexes, path)]
    return str(len(certainties)) if all(certainties) else SOME_NAME


def found(use: Use) -> str:
    if use.has("-q", "--quiet"):
        return ""
    if use.has("-A", "-B", "-C"):
        return UNKNOWN
    regexes, end = _regexes(use), "\0" if use.has("-Z", "--null", "-0", "-z") else "\n"
    if use.has("--files"):
        return join_lines(list(_files(use)), end)
    if use.has("-l", "--files-with-matches"):
        return join_lines([path for path in _files(use) if any(_selected(use, regexes, path))], end)
    if use.has("--files-without-match") or (use.has("-L") and use.name != "rg"):
        return join_lines(
            [p for p in _files(use) if not any(sure for *_, sure in _selected(use, regexes, p))], end
        )
    named = (use.has("-H") or _descends(use) or len(_paths(use)) > 1) and not use.has("-h")
    if use.has("-c", "--count"):
        counts = {path: _count(use, regexes, path) for path in _files(use)}
        shown = [path for path, count in counts.items() if count != "0" or use.name != "rg"]
        return join_lines([f"{path}:{counts[path]}" if named else counts[path] for path in shown])
    lines = []
    for path in _files(use):
        for number, line, sure in _selected(use, regexes, path):
            prefix = f"{path}:" if named else ""
            if use.has("-n"):
                prefix += f"{number}:"
            if not use.has("-o"):
                lines.append(prefix + line)
            elif sure and len(regexes) == 1 and regexes[0]:
                lines += [prefix + match[0] for match in regexes[0].pattern.finditer(line)]
            else:
                lines.append(prefix + UNKNOWN)
    return join_lines(lines, end)


def outcome(use: Use) -> Status:
    """Notes a search of the current folder, and works out the status of a quiet one that is a condition."""
    shell = use.shell
    if _descends(use) and not _paths(use):
        shell.read(".", use.name, tree=True, names_only=use.has("--files"))
    if not shell.testing or not use.has("-q", "--quiet") or shell.disk.stale or _descends(use):
        return MAYBE
    regexes, status = _regexes(use), FAILED
    for path in _files(use):
        for *_, sure in _selected(use, regexes, path):
            if sure:
                return OK
            status = MAYBE
    return status
