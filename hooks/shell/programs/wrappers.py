"""Programs that start another command."""

import re
import shlex
from collections.abc import Iterable
from typing import Any

from ..shell import Jump
from ..syntax.escapes import unescape
from ..values import LIKELY, MAYBE, UNKNOWN, Input, Status, integer, split_lines, summary
from .model import Handler, Program, Use, program
from .roles import write

_XARGS_ITEM = re.compile(r"""(?:"[^"\n]*"|'[^'\n]*'|\\.|[^\s"'\\]+)+""")


def _run(use: Use, words: list[str]) -> Status:
    return use.shell.run(words) if words else LIKELY


def _operands(use: Use) -> Status:
    return _run(use, use.operands)


def _after_first(use: Use) -> Status:
    return _run(use, use.operands[1:])


def _script(use: Use, script: str) -> Status:
    return use.shell.run(["sh", "-c", script])


def _detached(use: Use) -> Status:
    use.shell.effects.background = True
    return _operands(use)


def _replace_shell(use: Use) -> Status:
    if use.operands:
        raise Jump("exit", _operands(use))
    return LIKELY


def _with_environment(use: Use) -> Status:
    shell = use.shell
    words = [word for text in use.values("-S", "--split-string") for word in _items(text)] + use.operands

    def run() -> Status:
        for name in use.values("-u", "--unset") if use.name == "env" else []:
            shell.set(name, None)
        while words and ("=" in words[0] or words[0] == "-"):
            name, _, value = words.pop(0).partition("=")
            shell.set(name, value)
            shell.export(name)
        if not words:
            shell.stdout.append(UNKNOWN)
        return _run(use, words)

    return shell.isolated(run)


def _lock(use: Use) -> Status:
    lock, *command = use.operands or [""]
    if command and use.shell.kind(lock) == "missing":
        write(use, lock)
    match command:
        case ["-c" | "--command", script, *_]:
            return _script(use, script)
    return _run(use, command)


def _record_session(use: Use) -> Status:
    write(use, use.operands[0] if use.operands else "typescript")
    command = use.value("-c", "--command")
    return _script(use, command) if command else _after_first(use)


def _items(text: str) -> list[str]:
    """Words as xargs reads them: split at blanks, with quotes and backslashes."""
    unquote = re.compile(r""""([^"]*)"|'([^']*)'|\\(.)""")
    return [
        unquote.sub(lambda match: match[match.lastindex or 0], item) for item in _XARGS_ITEM.findall(text)
    ]


def _xargs(use: Use) -> None:
    shell, command = use.shell, use.operands or ["echo"]
    marker = use.value("-I", "-J", "-i", "--replace") or ("{}" if use.has("-i", "--replace") else "")

    def with_items(items: list[str]) -> list[str]:
        return [word.replace(marker, items[0]) for word in command] if marker else command + items

    def run() -> None:
        text = use.input(use.values("-a", "--arg-file"))
        shell.budget.spend(len(text) // 10)
        batches = _batches(use, text, one_a_line=bool(marker))
        everything = summary([item for batch in batches for item in batch] or [""])
        _run_each(use, map(with_items, batches), with_items([everything]))

    use.for_each_found(command, run)


def _batches(use: Use, text: str, one_a_line: bool) -> list[list[str]]:
    """The items that xargs gives to each run of its command."""
    divider = "\0" if use.has("-0", "--null") else unescape(use.value("-d", "--delimiter") or "")
    if not divider and (one_a_line or use.has("-L", "-l")):
        lines = [_items(line) for line in split_lines(text) if line.strip()]
        return [[" ".join(line)] for line in lines] if one_a_line else lines
    items = split_lines(text, divider) if divider else _items(text)
    if not items:
        return [] if one_a_line or use.has("-r", "--no-run-if-empty") else [[]]
    size = 1 if one_a_line else max(integer(use.value("-n", "--max-args", "-L")) or len(items), 1)
    return [items[at : at + size] for at in range(0, len(items), size)]


def _run_each(use: Use, commands: Iterable[list[str]], stand_in: list[str]) -> None:
    shell = use.shell
    stdin, shell.stdin = shell.stdin, Input("")
    for words in commands:
        tired = shell.budget.tired
        shell.isolated(lambda words=stand_in if tired else words: shell.run(words))
        if tired:
            break
    shell.stdin = stdin


def _parallel(use: Use) -> None:
    words = use.operands
    at = words.index(":::") if ":::" in words else len(words)
    template = " ".join(words[:at])
    if "{" not in template:
        template += " {}"
    template = re.sub(r"\{[./0-9#%]+\}", UNKNOWN, template)
    items = words[at + 1 :] or split_lines(use.input([]), "\0" if use.has("-0") else "\n")
    scripts = (["sh", "-c", template.replace("{}", shlex.quote(item) if at else item)] for item in items)
    _run_each(use, scripts, ["sh", "-c", template.replace("{}", UNKNOWN)])


def _fetch_and_run(use: Use) -> Status:
    """npx and its like, which name a package, perhaps with a version."""
    if script := use.value("-c", "--call"):
        return _script(use, script)
    package = [re.sub(r"(?<=.)(?:@|==).*", "", word) for word in use.operands[:1]]
    _run(use, package + use.operands[1:])
    use.shell.opaque(use.name)
    return MAYBE


def _in_environment(use: Use) -> Status:
    """`uv run` and its like, which may first install packages."""
    if use.has("-m", "--module"):
        use.operands[:0] = ["python", "-m"]
    return _fetch_and_run(use)


def _wrapper(valued: str = "", handler: Handler = _operands, **more: Any) -> Program:
    return program(valued=valued, ordered=True, handler=handler, output=None, wrapper=True, **more)


_UV_VALUES = "--with --from --python -p --project --extra --group --package --env-file --with-requirements"
RUN_PACKAGE = _wrapper(f"--package -c --call --spec --filter {_UV_VALUES}", _fetch_and_run)
RUN_IN_ENVIRONMENT = _wrapper(f"-n --name {_UV_VALUES}", _in_environment, enters="--directory --cwd")

TABLE: dict[str, Program] = {
    "env cross-env": _wrapper("-u --unset -S --split-string -P", _with_environment, enters="-C --chdir"),
    "sudo doas": _wrapper("-u --user -g --group -p -h -C -T -U", _with_environment, enters="-D --chdir"),
    "nohup busybox caffeinate chronic unbuffer noglob": _wrapper(),
    "setsid": _wrapper(handler=_detached),
    "exec": _wrapper("-a", _replace_shell),
    "nice ionice": _wrapper("-n --adjustment -c"),
    "stdbuf": _wrapper("-i -o -e"),
    "time gtime": _wrapper("-f --format", files={"-o --output": write}),
    "strace ltrace": _wrapper("-e -p -s", files={"-o": write}),
    "timeout gtimeout": _wrapper("-s --signal -k --kill-after", _after_first),
    "taskset chrt": _wrapper(handler=_after_first),
    "flock": _wrapper("-w --timeout -E", _lock),
    "watch": _wrapper("-n --interval", lambda use: _script(use, " ".join(use.operands))),
    "script": program(valued="-c --command", handler=_record_session, output=None, wrapper=True),
    "xargs gxargs": _wrapper(
        "-I -J -n --max-args -P --max-procs -L -d --delimiter -a --arg-file -s -E -R -S",
        _xargs,
        attached="-i -l -e",
    ),
    "parallel": _wrapper("-j --jobs -n", _parallel),
    "npx bunx pnpx uvx": RUN_PACKAGE,
}
