"""Turns words into the strings that a program would be given."""

import re
from collections.abc import Iterable

from .disk import Entry
from .shell import Shell
from .syntax.nodes import (
    Arithmetic,
    Assignment,
    Parameter,
    Part,
    ProcessSubstitution,
    Quoted,
    Substitution,
    Word,
)
from .values import MAX_TEXT, SOME_NAME, UNKNOWN, force
lazy from . import editing
lazy from .arithmetic import calculate
lazy from .braces import expand_braces
lazy from .patterns import escape_glob, expand_glob, has_magic

_DEFAULTING = frozenset({"-", ":-", "=", ":=", "+", ":+", "?", ":?"})
# Set by the shell or by any login, so a default beside one of them is not what gets used.
_ALWAYS_SET = frozenset({"PATH", "SHELL"})


def fields(shell: Shell, words: Iterable[Word | Assignment]) -> list[str]:
    """Full expansion: braces, tildes, parameters, substitutions, splitting and globs."""
    result: list[str] = []
    for word in words:
        if isinstance(word, str):
            result.append(word)
        elif isinstance(word, Assignment):
            continue
        elif "{" in word.raw and any(isinstance(part, str) and "{" in part for part in word.parts):
            for parts in expand_braces(word.parts, shell.budget):
                result += _split_and_glob(shell, parts)
        else:
            result += _split_and_glob(shell, word.parts)
    return result


def string(shell: Shell, word: Word) -> str:
    """Expansion to one string, as in an assignment."""
    if isinstance(word, str):
        return word
    return "".join([text for text, _ in _pieces(shell, word.parts)])


def pattern(shell: Shell, word: Word) -> str:
    """Expansion to a glob, in which quoted text matches only itself."""
    if isinstance(word, str):
        return escape_glob(word)
    return "".join([escape_glob(text) if quoted else text for text, quoted in _pieces(shell, word.parts)])


def assign(shell: Shell, node: Assignment) -> None:
    old = shell.state.variables.get(node.name)
    if node.index is None and not isinstance(node.value, list):
        value = string(shell, node.value)
        shell.set(node.name, shell.scalar(node.name) + value if node.append else value)
        return
    if isinstance(old, str):
        old = {"0": old} if old else None
    array = dict(old or {})
    shell.budget.spend(len(array) // 20)
    if not isinstance(node.value, list):
        key = _key(shell, node.index or "0", array)
        value = string(shell, node.value)
        array[key] = array.get(key, "") + value if node.append else value
    else:
        array = array if node.append else {}
        for item in node.value:
            if not isinstance(item, Assignment):
                array.update({str(at): text for at, text in enumerate(fields(shell, [item]), len(array))})
            elif not isinstance(item.value, list):
                array[_key(shell, item.index or "0", array)] = string(shell, item.value)
    shell.set(node.name, array)


def _pieces(shell: Shell, parts: list[Part]) -> list[tuple[str, bool]]:
    pieces, size = [], 0
    for part in _with_home(shell, parts):
        values, quoted = _values(shell, part)
        pieces.append((text := " ".join(values), quoted))
        if type(part) is not Quoted:
            size += len(text)
        if size > MAX_TEXT:
            pieces, size = [(UNKNOWN, True)], 0
    return pieces


def _split_and_glob(shell: Shell, parts: list[Part]) -> list[str]:
    found: list[list[tuple[str, bool]]] = [[]]
    for part in _with_home(shell, parts):
        values, quoted = _values(shell, part)
        for index, value in enumerate(values):
            if index:
                found.append([])
            if quoted or isinstance(part, str):
                found[-1].append((value, quoted))
                continue
            for at, piece in enumerate(split_fields(shell, value)):
                if at:
                    found.append([])
                if piece:
                    found[-1].append((piece, False))
    result = []
    for pieces in filter(None, found):
        shell.budget.spend()
        result += _glob(shell, pieces)
    return result


def separators(shell: Shell) -> str:
    value = shell.state.variables.get("IFS")
    return value[:20] if isinstance(value, str) else " \t\n"


def split_fields(shell: Shell, text: str) -> list[str]:
    characters = separators(shell)
    shell.budget.spend(len(text) // 100)
    return re.split(f"[{re.escape(characters)}]+", text) if characters else [text]


def _glob(shell: Shell, pieces: list[tuple[str, bool]]) -> list[str]:
    text = "".join([piece for piece, _ in pieces])
    options = shell.state.options
    if all(quoted for _, quoted in pieces) or "noglob" in options or UNKNOWN in text:
        return [text]
    glob = "".join([escape_glob(piece) if quoted else piece for piece, quoted in pieces])
    if not has_magic(glob) or UNKNOWN in shell.resolve("/" if text.startswith("/") else "."):
        return [text]
    paths = expand_glob(shell.disk, shell.state.cwd, glob, "dotglob" in options, "globstar" in options)
    return paths or ([] if "nullglob" in options and not shell.disk.stale else [text])


def _with_home(shell: Shell, parts: list[Part]) -> list[Part]:
    first = parts[0] if parts else None
    if not isinstance(first, str) or "~" not in first:
        return parts
    # Bash also expands the tilde in an argument that looks like an assignment, such as `of=~/x`.
    match = re.fullmatch(r"(\w+=|)~([^/]*)(/.*)?", first, re.S)
    if not match or (not match[3] and len(parts) > 1):
        return parts
    name = {"": "HOME", shell.scalar("USER"): "HOME", "+": "PWD", "-": "OLDPWD"}.get(match[2])
    return [Quoted(match[1] + (shell.scalar(name) if name else UNKNOWN)), match[3] or "", *parts[1:]]


def _values(shell: Shell, part: Part) -> tuple[list[str], bool]:
    """The part's strings (several for `"$@"`), and whether they are safe from splitting and globbing."""
    if isinstance(part, str):
        return [part], False
    if isinstance(part, Quoted):
        return [part.text], True
    if isinstance(part, Parameter):
        values = _parameter(shell, part)
        shell.budget.spend(1 + len(values) + sum(map(len, values)) // 1000)
        return values, part.quoted
    if isinstance(part, Substitution):
        return [force(shell.capture(part.body)).rstrip("\n").replace("\0", "")], part.quoted
    if isinstance(part, Arithmetic):
        number = calculate(shell, string(shell, part.expression))
        return [SOME_NAME if number is None else str(number)], True
    return [_pipe(shell, part)], True


def _pipe(shell: Shell, part: ProcessSubstitution) -> str:
    text = shell.capture(part.body)
    path = f"/dev/fd/{63 + len(shell.disk.changed)}"
    shell.disk.changed[path] = Entry("file", text=text if part.readable else UNKNOWN)
    return path


def _key(shell: Shell, index: Word, array: dict[str, str]) -> str:
    text = string(shell, index)
    if text in array or (text.isidentifier() and text not in shell.state.variables):
        return text
    number = calculate(shell, text)
    if number is None:
        return text
    return str(number + len(array) if number < 0 else number)


def _lookup(shell: Shell, name: str, index: Word | None) -> list[str]:
    """The parameter's values. There are none if it is unset."""
    arguments = shell.state.arguments
    if name in ("@", "*"):
        return list(arguments[1:])
    if name == "#":
        return [str(len(arguments) - 1)]
    if name.isdigit():
        return list(arguments[int(name[:9]) :][:1])
    value = shell.get(name)
    if not isinstance(value, dict):
        return [] if value is None else [value]
    if index in ("@", "*"):
        return list(value.values())
    key = _key(shell, index or "0", value)
    if UNKNOWN in key or any(UNKNOWN in item for item in (*value, *value.values())):
        return [value.get(key, UNKNOWN)]
    return [value[key]] if key in value else []


def _parameter(shell: Shell, node: Parameter) -> list[str]:
    name, sign = node.name, node.operator
    many = name in ("@", "*") or node.index in ("@", "*")
    values = _lookup(shell, name, node.index)
    if node.prefix == "#":
        text = "".join(values)
        return [UNKNOWN] if UNKNOWN in text else [str(len(values if many else text))]
    if node.prefix == "!":
        array = shell.get(name)
        values = list(array) if many and isinstance(array, dict) else _lookup(shell, "".join(values), None)
    if sign in _DEFAULTING:
        values = _defaulted(shell, node, values)
    elif sign == ":":
        start = calculate(shell, string(shell, node.operand))
        length = MAX_TEXT if node.second is None else calculate(shell, string(shell, node.second))
        values = list(shell.state.arguments) if name in ("@", "*") else values
        values = editing.sliced(values, start, length, many)
    elif sign:
        glob, replacement = pattern(shell, node.operand), string(shell, node.second or "")
        values = [editing.edited(value, sign, glob, replacement, shell.budget) for value in values]
    elif node.operand:
        string(shell, node.operand)
        values = [UNKNOWN]
    if node.quoted and "*" in (name, node.index):
        return [separators(shell)[:1].join(values)]
    return values if many else values or [""]


def _defaulted(shell: Shell, node: Parameter, values: list[str]) -> list[str]:
    name, sign = node.name, node.operator[-1]
    if sign == "?":
        return values
    if values == [UNKNOWN] and name.isidentifier() and name not in {*shell.state.variables, *_ALWAYS_SET}:
        # A variable that the command gives a default for is most likely not in the environment.
        values, shell.guessed = [], True
    present = any(values) if node.operator[0] == ":" else bool(values)
    if present != (sign == "+"):
        if values == [UNKNOWN]:
            string(shell, node.operand)
        return values if present else []
    default = string(shell, node.operand)
    if sign == "=":
        shell.set(name, default)
    return [default]
