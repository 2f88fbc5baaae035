"""sed: `-i` in its GNU and BSD spellings, scripts that write, and what simple scripts print."""

import re

from msgspec import Struct

from ..patterns import posix_regex
from ..values import MAX_TEXT, UNKNOWN, join_lines, split_lines
from .arguments import Syntax, names
from .model import Use

VALUED = "-e --expression -f --file -l --line-length"
_SYNTAX = Syntax(names(VALUED), names("-i -I"))
_ADDRESS = r"(?:[0-9~+]++|\$|/(?:[^/\\\n]++|\\.)*+/[IM]*+|\\(?P<{0}>.).*?(?<!\\)(?P={0}))"
_HEAD = re.compile(
    rf"[\s;]*+(?P<first>{_ADDRESS.format('a')})?(?:\s*,\s*(?P<last>{_ADDRESS.format('b')}))?\s*+(?P<not>!?)\s*+(?P<verb>.)"
)
_TWO_PARTS = re.compile(
    r"(.)((?:\\.|\[\^?\]?[^\]\n]{0,40}\]|(?!\1).)*+)\1((?:\\.|(?!\1).)*+)\1([gpiImMe0-9]*+)", re.S
)
_TO_LINE_END = re.compile(r"[ \t]*((?:[^\\\n]++|\\.)*+)", re.S)
_LABEL = re.compile(r"[^;\n}]*")
_BSD_SUFFIX = re.compile(r"|\.[\w~-]+|~")


class Command(Struct):
    first: str | None
    last: str | None
    negated: bool
    verb: str
    argument: str = ""  # a file, a shell command, or the pattern of `s`
    replacement: str = ""
    flags: str = ""


def _parse(use: Use, script: str) -> list[Command]:
    commands, at = [], 0
    while head := _HEAD.match(script, at):
        use.shell.budget.spend()
        command, at = Command(head["first"], head["last"], bool(head["not"]), head["verb"]), head.end()
        commands.append(command)
        if command.verb in "sy":
            if not (parts := _TWO_PARTS.match(script, at)):
                break
            command.argument, command.replacement = (
                part.replace("\\" + parts[1], parts[1]) for part in parts.group(2, 3)
            )
            command.flags, at = parts[4], parts.end()
        elif command.verb not in "{}":
            rest = (_TO_LINE_END if command.verb in "aicwWrRe#" else _LABEL).match(script, at)
            assert rest
            command.argument, at = rest[rest.lastindex or 0], rest.end()
    return commands


def sed(use: Use) -> None:
    shell, args = use.shell, use.args
    suffix = use.value("-i", "-I", "--in-place")
    if suffix == "":
        # BSD sed takes the suffix as the next word, usually an empty one.
        at = next((at for at, arg in enumerate(args) if arg[:1] == "-" and arg[-1] in "iI"), len(args)) + 1
        if at < len(args) - 1 and _BSD_SUFFIX.fullmatch(args[at]):
            suffix = args[at]
            use.options, use.operands = _SYNTAX.parse(args[:at] + args[at + 1 :])
    script, paths = use.script("-e", "--expression")
    if any(verb in script for verb in "wWrRe") and len(script) < MAX_TEXT // 10:
        _script_effects(use, script)
    for path in filter(None, use.each(paths)):
        if suffix is None:
            shell.read(path, use.name)
        elif shell.lacks(resolved := shell.resolve(path, follow=use.has("--follow-symlinks"))):
            shell.record(resolved, use.name, "write")
        else:
            if suffix:
                folder, slash, name = path.rpartition("/")
                backup = suffix.replace("*", name) if "*" in suffix else name + suffix
                shell.write(backup if "/" in suffix else folder + slash + backup, use.name, follow=False)
            edited = use.deferred(lambda _, path=path: transform(use, script, shell.text_of(path)))
            shell.write_at(resolved, use.name, edited)
    if suffix is None:
        shell.stdout.append(use.deferred(lambda _: transform(use, script, use.input(paths))))


def _script_effects(use: Use, script: str) -> None:
    for command in _parse(use, script):
        if command.verb in "wW":
            use.shell.write(command.argument, use.name)
        elif command.verb in "rR":
            use.shell.read(command.argument, use.name)
        elif command.verb == "e" or "e" in command.flags:
            use.shell.opaque(use.name)
            if command.verb == "e":
                use.shell.run(["sh", "-c", command.argument])


class _Unsupported(Exception):
    """The script is beyond the few commands that are modelled."""


def transform(use: Use, script: str, text: str) -> str:
    commands, lines = _parse(use, script), split_lines(text)
    if UNKNOWN in script or use.has("-z") or any(command.verb not in "spdq;" for command in commands):
        return UNKNOWN
    extended, printed = use.has("-E", "-r", "--regexp-extended"), []
    try:
        for number, line in enumerate(lines, 1):
            use.shell.budget.spend(len(commands) * (1 + len(line) // 20))
            verbs = ""
            for command in commands:
                if "d" in verbs or not _applies(command, line, number, len(lines), extended):
                    continue
                verbs += command.verb
                line, changed = _substitute(command, line, extended) if command.verb == "s" else (line, False)
                if command.verb == "p" or (changed and "p" in command.flags):
                    printed.append(line)
            if "d" not in verbs and not use.has("-n", "--quiet"):
                printed.append(line)
            if "q" in verbs:
                break
    except _Unsupported, ValueError, IndexError:
        return UNKNOWN
    return join_lines(printed)


def _applies(command: Command, line: str, number: int, count: int, extended: bool) -> bool:
    if command.first is None:
        return True
    if command.first.startswith("/") and command.last is None:
        regex = posix_regex(command.first[1:-1], extended)
        if not regex or not regex.can_search(line):
            raise _Unsupported
        return regex.found_in(line) != command.negated
    first, last = (
        count if end == "$" else int(end) for end in (command.first, command.last or command.first)
    )
    return (first <= number <= last) != command.negated


def _substitute(command: Command, line: str, extended: bool) -> tuple[str, bool]:
    regex = posix_regex(command.argument, extended, "i" in command.flags.lower())
    if not regex or not regex.can_search(line) or len(line) * len(command.replacement) > MAX_TEXT:
        raise _Unsupported

    def piece(match: re.Match[str], token: str) -> str:
        if token == "&" or token[1].isdigit():
            return match[0 if token == "&" else int(token[1])] or ""
        if token[1] in "ULEul":
            raise _Unsupported
        return {"n": "\n", "t": "\t"}.get(token[1], token[1])

    def replacement(match: re.Match[str]) -> str:
        return re.sub(r"&|\\.", lambda token: piece(match, token[0]), command.replacement)

    result, count = regex.pattern.subn(replacement, line, count=0 if "g" in command.flags else 1)
    return result, count > 0
