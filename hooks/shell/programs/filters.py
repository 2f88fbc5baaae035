"""What the small text and path tools print, for commands that go on to use it as a list of files."""

import itertools
import os
import re
import time
lazy import binascii
lazy import shutil

import msgspec

from ..disk import child
from ..shell import Shell
from ..values import (
    MAX_TEXT,
    MAYBE,
    OK,
    SOME_NAME,
    UNKNOWN,
    Status,
    integer,
    join_lines,
    split_lines,
    status_of,
)
from .model import Use
lazy from ..syntax.escapes import unescape

_CHARACTER_CLASSES = {"[:upper:]": "A-Z", "[:lower:]": "a-z", "[:digit:]": "0-9", "[:space:]": " \t\n\r"}


def concatenated(use: Use) -> None:
    """cat. A heredoc passes through as it is, so that rules see the content that it writes."""
    if use.options.keys() - {"--", "-u"}:
        use.shell.stdout.append(UNKNOWN)
    elif use.operands in ([], ["-"]) and not use.stdin.offset:
        use.shell.stdout.append(use.stdin.text)
    else:
        use.shell.stdout.append(use.deferred(Use.input))


def _end(use: Use) -> str:
    return "\0" if use.has("-z", "--zero-terminated") else "\n"


def head_or_tail(use: Use) -> str:
    short = next((arg[1:] for arg in use.args if re.fullmatch("-[0-9]+", arg)), "10")
    spelled = use.value("-n", "--lines") or short
    count, text = integer(spelled), use.input()
    if count is None or use.has("-c", "--bytes") or len(use.operands) > 1:
        return UNKNOWN
    lines = split_lines(text, _end(use))
    if UNKNOWN in text:
        return text
    # Which lines come first depends on the order of a search, which is not known.
    use.shell.guessed = True
    if use.name == "head":
        return join_lines(lines[:count], _end(use))
    return join_lines(
        lines[max(count - 1, 0) :] if spelled[0] == "+" else lines[len(lines) - abs(count) :], _end(use)
    )


def sorted_lines(use: Use) -> str:
    lines = split_lines(use.input(), _end(use))
    lines = sorted(set(lines) if use.has("-u") else lines, reverse=use.has("-r", "--reverse"))
    return "" if use.has("-o", "--output") else join_lines(lines, _end(use))


def unique_lines(use: Use) -> str:
    if use.has("-c", "--count"):
        return UNKNOWN
    return join_lines(list(dict.fromkeys(split_lines(use.input(use.operands[:1])))))


def reversed_lines(use: Use) -> str:
    return join_lines(split_lines(use.input())[::-1])


def reversed_characters(use: Use) -> str:
    return join_lines([UNKNOWN if UNKNOWN in line else line[::-1] for line in split_lines(use.input())])


def pasted(use: Use) -> str:
    divider = unescape(use.value("-d", "--delimiters") or "\t")
    if len(divider) != 1 or len(use.operands) > 10 or use.operands.count("-") > 1:
        return UNKNOWN
    columns = [split_lines(use.input([path])) for path in use.operands or ["-"]]
    use.shell.budget.spend(sum(map(len, columns)))
    rows = columns if use.has("-s", "--serial") else itertools.zip_longest(*columns, fillvalue="")
    return join_lines([divider.join(row) for row in rows])


def common_lines(use: Use) -> str:
    """comm, when it prints only one of its columns."""
    texts = [use.input([path]) for path in use.operands[:3]]
    if len(texts) != 2 or UNKNOWN in "".join(texts):
        return UNKNOWN
    first, second = (set(split_lines(text)) for text in texts)
    columns = {"-1": first - second, "-2": second - first, "-3": first & second}
    shown = [lines for option, lines in columns.items() if not use.has(option)]
    return join_lines(sorted(shown[0])) if len(shown) == 1 else UNKNOWN


def _span(first: str, dash: str, last: str) -> slice:
    """One of cut's ranges: `2`, `2-`, `-4` or `2-4`."""
    end = last if dash else first
    return slice(int(first or 1) - 1, int(end) if end else None)


def cut(use: Use) -> str:
    spec = use.value("-f", "--fields", "-c", "-b", "--characters") or ""
    ranges = [re.fullmatch("([0-9]{0,6})(-?)([0-9]{0,6})", item) for item in spec.split(",")[:20]]
    if not all(ranges) or use.has("--complement"):
        return UNKNOWN
    cuts = [_span(*found.groups()) for found in ranges if found]
    divider = (use.value("-d", "--delimiter") or "\t") if use.has("-f", "--fields") else ""
    lines = []
    for line in split_lines(use.input()):
        use.shell.budget.spend()
        items = line.split(divider) if divider else list(line)
        whole = UNKNOWN in line or (divider and len(items) == 1)
        lines.append(line if whole else divider.join(item for one in cuts for item in items[one]))
    return join_lines(lines)


def translated(use: Use) -> str:
    sets = [_characters(operand) for operand in use.operands[:2] if len(operand) < 100]
    if use.has("-c", "-C") or not sets or not all(sets) or UNKNOWN in "".join(sets):
        return UNKNOWN
    text = use.input([])
    if use.has("-d"):
        return text.translate(dict.fromkeys(map(ord, sets[0])))
    pairs = zip(sets[0], sets[-1].ljust(len(sets[0]), sets[-1][-1]), strict=False)
    text = text.translate({ord(old): new for old, new in pairs})
    return re.sub(f"([{re.escape(sets[-1])}])\\1+", r"\1", text) if use.has("-s") else text


def _characters(spelled: str) -> str:
    for name, members in _CHARACTER_CLASSES.items():
        spelled = spelled.replace(name, members)
    return re.sub(
        "([ -~])-([ -~])", lambda m: "".join(map(chr, range(ord(m[1]), ord(m[2]) + 1))), unescape(spelled)
    )


def counted(use: Use) -> str:
    text, flags = use.input(), use.options.keys() - {"--"}
    if UNKNOWN in text or len(flags) != 1 or len(use.operands) > 1 or use.shell.disk.stale:
        return SOME_NAME + "\n"
    counts = {"-l": text.count("\n"), "-w": len(text.split()), "-c": len(text.encode(errors="replace"))}
    return " ".join([str(counts.get(flags.pop(), SOME_NAME)), *use.operands]) + "\n"


def decoded(use: Use) -> str:
    if not use.has("-d", "-D", "--decode"):
        return UNKNOWN
    try:
        return binascii.a2b_base64(use.input()).decode(errors="surrogateescape")
    except ValueError:
        return UNKNOWN


def json_fields(use: Use) -> str:
    """jq, for a filter that is only a path, such as `.files[].name`."""
    query = "".join(use.operands[:1]).replace(" | .", ".")
    is_path = re.fullmatch(r"(?:\.\w*+|\[[0-9]{0,6}\]){1,20}", query)
    if not is_path or use.options.keys() - {"-r", "--raw-output", "-e", "-c"}:
        return UNKNOWN
    try:
        values = [msgspec.json.decode(use.input(use.operands[1:]))]
        for key, index in re.findall(r"\.(\w+)|\[([0-9]*)\]", query):
            if key or index:
                values = [value[key or int(index)] for value in values]
            else:
                groups = [value.values() if isinstance(value, dict) else value for value in values]
                values = [item for group in groups for item in group]
    except ValueError, LookupError, TypeError:
        return UNKNOWN
    plain = (int, str) if use.has("-r", "--raw-output") else (int,)
    return join_lines([str(value) if type(value) in plain else UNKNOWN for value in values])


def compared(use: Use) -> Status:
    """The status of diff or cmp on two files."""
    shell = use.shell
    if not shell.testing or shell.disk.stale or use.options.keys() - {"-q", "-s", "-u"}:
        return MAYBE
    if [shell.kind(path) for path in use.operands] != ["file", "file"]:
        return MAYBE
    first, second = map(shell.text_of, use.operands)
    return MAYBE if UNKNOWN in first + second else status_of(first == second)


def located(use: Use) -> Status:
    return locate(use.shell, use.operands)


def locate(shell: Shell, programs: list[str]) -> Status:
    """`which` and `command -v`. The agent's PATH is taken to hold at least what this process's does."""
    paths = [shutil.which(name) if name.replace("-", "_").isidentifier() else None for name in programs[:10]]
    shell.stdout.append(join_lines([path or UNKNOWN for path in paths]))
    shell.guessed = True
    return OK if paths and all(paths) else MAYBE


def base_name(use: Use) -> str:
    several = use.has("-a", "-s", "--suffix", "--multiple")
    suffix = use.value("-s", "--suffix") or ("" if several else "".join(use.operands[1:2]))
    names = [path.rstrip("/").rpartition("/")[2] for path in use.operands[: None if several else 1]]
    return join_lines(
        [SOME_NAME if name.startswith(UNKNOWN) else name.removesuffix(suffix) or name for name in names]
    )


def folder_name(use: Use) -> str:
    paths = [path.rstrip("/") or "/" for path in use.operands]
    return join_lines([path if path.endswith(UNKNOWN) else os.path.dirname(path) or "." for path in paths])


def real_path(use: Use) -> str:
    shell = use.shell
    if use.name == "readlink" and not use.has("-f", "-e", "-m", "--canonicalize"):
        links = [shell.resolve(path, follow=False) for path in use.operands]
        return join_lines([shell.disk.target(link) for link in links if shell.disk.kind(link) == "link"])
    paths = [shell.resolve(path) for path in use.operands]
    if base := use.value("--relative-to"):
        paths = [path if UNKNOWN in path else os.path.relpath(path, shell.resolve(base)) for path in paths]
    return join_lines(paths)


def numbers(use: Use) -> str:
    values = [value for value in map(integer, use.operands) if value is not None]
    if not 0 < len(values) == len(use.operands) <= 3 or use.options.keys() - {"-w"}:
        return UNKNOWN
    first = values[0] if len(values) > 1 else 1
    step = values[1] if len(values) > 2 and values[1] else 1
    found = range(first, values[-1] + (1 if step > 0 else -1), step)
    width = max(map(len, use.operands)) if use.has("-w") else 0
    return UNKNOWN if found[2000:] else join_lines([str(number).zfill(width) for number in found])


def date(use: Use) -> str:
    """Only the shape of a date matters in a path: whether it holds a slash."""
    layout = next((operand[1:] for operand in use.operands if operand.startswith("+")), "%c")
    return time.strftime(layout) + "\n" if re.fullmatch(r"(?:%[a-zA-Z]|[ -$&-~]){1,60}", layout) else UNKNOWN


def listing(use: Use) -> str:
    shell = use.shell
    if use.has("-l", "-R", "-s", "-i", "-m", "-g", "-o", "-n"):
        return UNKNOWN
    lines: list[str] = []
    for path in use.operands or ["."]:
        resolved = shell.resolve(path)
        kind = shell.disk.kind(resolved)
        if UNKNOWN in resolved:
            lines.append(path if UNKNOWN in path else UNKNOWN)
        elif kind == "folder" and not use.has("-d"):
            names = [name for name in shell.disk.names(resolved) if use.has("-a", "-A") or name[0] != "."]
            if use.has("-p", "-F"):
                names = [f"{name}/" if shell.kind(child(path, name)) == "folder" else name for name in names]
            lines += [f"{path}:", *names] if len(use.operands) > 1 else names
        elif kind != "missing" or shell.disk.stale:
            lines.append(path)
    text = join_lines(lines[::-1] if use.has("-r") else lines)
    return text if len(text) < MAX_TEXT else UNKNOWN
