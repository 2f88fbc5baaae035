"""The builtins that change the shell itself: its folder, variables, options and flow."""

import os
import re
from collections.abc import Callable
from functools import partial

from msgspec.structs import replace

from .programs.arguments import Syntax, names
from .shell import Jump, Shell, temp_folder
from .values import (
    FAILED,
    MAX_TEXT,
    MAYBE,
    OK,
    UNKNOWN,
    Input,
    Status,
    force,
    integer,
    split_lines,
    status_of,
)
lazy from .arithmetic import calculate
lazy from .conditions import holds
lazy from .expansion import separators
lazy from .printing import echo_text, printf_text
lazy from .programs.filters import locate

Builtin = Callable[[Shell, list[str]], Status]

_SET_LETTERS = {"e": "errexit", "f": "noglob"}
_READ = Syntax(names("-a -d -i -n -N -p -t -u"), ordered=True)
_MAPFILE = Syntax(names("-d -n -O -s -u -C -c"), ordered=True)


def _change_folder(shell: Shell, args: list[str]) -> Status:
    operands = [arg for arg in args if arg not in ("-L", "-P", "-e", "--")]
    target = operands[0] if operands else shell.scalar("HOME")
    if target == "-":
        target = shell.scalar("OLDPWD")
        shell.stdout.append(target + "\n")
    old = shell.scalar("PWD")
    # Without -P, `..` undoes the last name of the path as it was spelled, even if that was a link.
    spelled = target if target.startswith(UNKNOWN) else os.path.normpath(os.path.join(old, target))
    cwd = shell.resolve(spelled if ".." in target and "-P" not in args else target)
    if ".." in target and shell.disk.kind(cwd) != "folder":
        spelled = cwd = shell.resolve(target)
    there = shell.disk.kind(cwd) == "folder"
    # A sandboxed agent may have a temp folder of its own, which cannot be seen from here.
    unseen = shell.disk.stale or (os.path.dirname(cwd) in ("/tmp", temp_folder()) or cwd == temp_folder())
    if len(operands) > 1 or not (there or unseen or UNKNOWN in cwd):
        if "errexit" in shell.state.options and not shell.testing:
            raise Jump("exit", FAILED)
        return FAILED
    shell.guessed |= not there
    variables = {**shell.state.variables, "OLDPWD": old, "PWD": cwd if "-P" in args else spelled}
    shell.state = replace(shell.state, cwd=cwd, variables=variables)
    return OK if there or UNKNOWN in cwd else MAYBE


def _push_folder(shell: Shell, args: list[str]) -> Status:
    here, stack = shell.scalar("PWD"), shell.state.folders
    if not args and stack:
        args, stack = [stack[-1]], stack[:-1]
    elif args and re.fullmatch(r"\+[0-9]", args[0]) and int(args[0]) <= len(stack):
        ring = (here, *stack[::-1])
        target, *rest = ring[int(args[0]) :] + ring[: int(args[0])]
        shell.state = replace(shell.state, folders=tuple(rest[::-1]))
        return _change_folder(shell, [target])
    elif not args or re.fullmatch(r"[-+]([0-9]+|n)", args[0]):
        args = [UNKNOWN]
    status = _change_folder(shell, args)
    if status != FAILED:
        shell.state = replace(shell.state, folders=(*stack, here))
    return status


def _pop_folder(shell: Shell, args: list[str]) -> Status:
    stack = shell.state.folders
    if not stack:
        return FAILED
    shell.state = replace(shell.state, folders=stack[:-1])
    return _change_folder(shell, [UNKNOWN if args else stack[-1]])


def _print_folder(shell: Shell, args: list[str]) -> Status:
    shell.stdout.append((shell.state.cwd if "-P" in args else shell.scalar("PWD")) + "\n")
    return OK


def _echo(shell: Shell, args: list[str]) -> Status:
    shell.stdout.append(echo_text(args))
    return OK


def _printf(shell: Shell, args: list[str]) -> Status:
    shell.budget.spend(len(args) + sum(map(len, args)) // 200)
    if len(args) > 2 and args[0] == "-v":
        shell.set(args[1], printf_text(args[2:]))
    else:
        shell.stdout.append(printf_text(args[1:] if args[:1] == ["--"] else args))
    return OK


def _set(shell: Shell, args: list[str]) -> Status:
    options, rest = set(shell.state.options), args[::-1]
    while rest and rest[-1][:1] in ("-", "+") and rest[-1] != "--":
        flags = rest.pop()
        named = {_SET_LETTERS.get(letter, letter) for letter in flags[1:]}
        if flags.endswith("o") and rest:
            named.add(rest.pop())
        options = options | named if flags[0] == "-" else options - named
    arguments = shell.state.arguments
    if rest:
        if rest[-1] == "--":
            rest.pop()
        arguments = (arguments[0], *reversed(rest))
    shell.state = replace(shell.state, options=frozenset(options), arguments=arguments)
    return OK


def _shopt(shell: Shell, args: list[str]) -> Status:
    if "-s" in args:
        shell.state = replace(shell.state, options=shell.state.options.union(args))
    elif "-u" in args:
        shell.state = replace(shell.state, options=shell.state.options.difference(args))
    return MAYBE if "-q" in args else OK


def _shift(shell: Shell, args: list[str]) -> Status:
    count, (name, *rest) = integer(args[0]) if args else 1, shell.state.arguments
    if count is not None and count > len(rest):
        return FAILED
    shell.state = replace(shell.state, arguments=(name, *([UNKNOWN] if count is None else rest[count:])))
    return OK


def _unset(shell: Shell, args: list[str]) -> Status:
    if "-f" in args:
        kept = {name: body for name, body in shell.state.functions.items() if name not in args}
        shell.state = replace(shell.state, functions=kept)
        return OK
    for name, _, key in (arg.removesuffix("]").partition("[") for arg in args):
        array = shell.get(name)
        if key and isinstance(array, dict):
            shell.set(name, {index: value for index, value in array.items() if index != key})
        else:
            shell.set(name, None)
    return OK


def _read(shell: Shell, args: list[str]) -> Status:
    options, targets = _READ.parse(args)
    source = shell.inputs.get(options["-u"][0], Input(UNKNOWN)) if "-u" in options else shell.stdin
    delimiter = (options["-d"][0][:1] or "\0") if "-d" in options else "\n"
    source.text = text = force(source.text)
    start = source.offset
    end = text.find(delimiter, start)
    line = text[start:] if end < 0 else text[start:end]
    source.offset = len(text) if end < 0 else end + 1
    if "-n" in options or "-N" in options or (shell.budget.tired and line):
        line, end, source.offset = UNKNOWN, -1, len(text)
    values = _split_line(shell, line, most=MAX_TEXT if "-a" in options else len(targets))
    if "-a" in options:
        shell.set(options["-a"][0], {str(at): value for at, value in enumerate(values)})
    absent = UNKNOWN if UNKNOWN in line else ""
    for at, name in enumerate(targets or ["REPLY"]):
        shell.set(name, values[at] if at < len(values) else absent)
    if end >= 0:
        return OK
    return MAYBE if UNKNOWN in line or (text == UNKNOWN and start == 0) else FAILED


def _split_line(shell: Shell, line: str, most: int) -> list[str]:
    """The fields that `read` assigns. The last one takes whatever is left."""
    characters = separators(shell)
    blanks = "".join(char for char in characters if char.isspace())
    if not characters or most < 2:
        return [line.strip(blanks)]
    divider = f"[{re.escape(characters)}]" + (f"[{blanks}]*" if blanks else "")
    return re.split(divider, line.strip(blanks), maxsplit=most - 1)


def _mapfile(shell: Shell, args: list[str]) -> Status:
    options, targets = _MAPFILE.parse(args)
    end = (options["-d"][0][:1] or "\0") if "-d" in options else "\n"
    lines = split_lines(UNKNOWN if "-u" in options else shell.stdin.rest(), end)
    shell.budget.spend(len(lines))
    kept = "" if "-t" in options or end == "\0" else end
    shell.set(targets[0] if targets else "MAPFILE", {str(at): line + kept for at, line in enumerate(lines)})
    return OK


def _getopts(shell: Shell, args: list[str]) -> Status:
    for name in (*args[1:2], "OPTARG", "OPTIND"):
        shell.set(name, UNKNOWN)
    return MAYBE


def _let(shell: Shell, args: list[str]) -> Status:
    values = [calculate(shell, arg) for arg in args] or [0]
    return status_of(None if values[-1] is None else bool(values[-1]))


def _trap(shell: Shell, args: list[str]) -> Status:
    action, *events = (args[1:] if args[:1] == ["--"] else args) or [""]
    for event in (event.upper().replace("0", "EXIT") for event in events):
        if event in ("EXIT", "ERR", "DEBUG", "RETURN"):
            shell.traps[event] = "" if action.startswith("-") else action
        else:
            # Whether a signal will come is not known.
            shell.opaque("trap")
    return OK


def _source(shell: Shell, args: list[str]) -> Status:
    if not args:
        return FAILED
    shell.read(args[0], "source")
    if script := shell.spelled_out(args[0]):
        return shell.evaluate(script)
    shell.opaque(f"source {args[0]}")
    return MAYBE


def _leave(kind: str, shell: Shell, args: list[str]) -> Status:
    code = integer(args[0]) if args else None
    raise Jump(kind, status_of(None if code is None else code == 0))


def _leave_loop(kind: str, shell: Shell, args: list[str]) -> Status:
    if shell.loops:
        raise Jump(kind, OK, min((integer(args[0]) if args else 1) or 1, shell.loops))
    return OK


def _return(shell: Shell, args: list[str]) -> Status:
    return _leave("return", shell, args) if shell.shadowed else FAILED


def _command(shell: Shell, args: list[str]) -> Status:
    if args[:1] in (["-v"], ["-V"]):
        return locate(shell, args[1:])
    words = args[1:] if args[:1] in (["-p"], ["--"]) else args
    return shell.run(words) if words else OK


BUILTINS: dict[str, Builtin] = {
    ":": lambda shell, args: OK,
    "true": lambda shell, args: OK,
    "false": lambda shell, args: FAILED,
    "test": lambda shell, args: status_of(holds(shell, args)),
    "[": lambda shell, args: status_of(holds(shell, args[:-1])),
    "eval": lambda shell, args: shell.evaluate(" ".join(args)),
    "cd": _change_folder,
    "pushd": _push_folder,
    "popd": _pop_folder,
    "pwd": _print_folder,
    "echo": _echo,
    "printf": _printf,
    "set": _set,
    "shopt": _shopt,
    "shift": _shift,
    "unset": _unset,
    "read": _read,
    "mapfile": _mapfile,
    "readarray": _mapfile,
    "getopts": _getopts,
    "let": _let,
    "trap": _trap,
    "source": _source,
    ".": _source,
    "exit": partial(_leave, "exit"),
    "return": _return,
    "break": partial(_leave_loop, "break"),
    "continue": partial(_leave_loop, "continue"),
    "command": _command,
    "builtin": _command,
}
