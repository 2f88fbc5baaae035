"""What library calls do, in terms that Python and JavaScript share."""

import json
import os
import shlex
from collections.abc import Callable
from typing import Any

from ..disk import child
from ..patterns import escape_glob, expand_glob, posix_regex
from ..programs.copying import copy_path, destination_in, link_path, move_path
from ..programs.model import within
from ..shell import temp_folder
from ..values import MAX_TEXT, UNKNOWN, Text
from .evaluator import Evaluator
from .objects import MAX_ITEMS, OpenFile, is_known, items_of, text_of


class Arguments:
    """One call's arguments. For a method, the first is the object itself."""

    def __init__(self, evaluator: Evaluator, values: list[Any], keywords: dict[str, Any]) -> None:
        self.evaluator, self.values, self.keywords = evaluator, values, keywords
        self.shell, self.by = evaluator.shell, evaluator.use.name

    def get(self, at: int, *names: str, default: Any = UNKNOWN) -> Any:
        if at < len(self.values):
            return self.values[at]
        return next((self.keywords[name] for name in names if name in self.keywords), default)

    def text(self, at: int, *names: str, default: str = UNKNOWN) -> str:
        return text_of(self.get(at, *names, default=default))

    @property
    def path(self) -> str:
        return self.text(0, "file", "path", "name", "filename", "src", "top")

    @property
    def target(self) -> str:
        return self.text(1, "dst", "target")

    def option(self, name: str) -> Any:
        """A keyword argument, or a field of JavaScript's options object."""
        objects = [self.keywords, *(value for value in self.values if isinstance(value, dict))]
        return next((one[name] for one in objects if name in one), None)


Action = Callable[[Arguments], Any]


def open_file(call: Arguments, default_mode: str = "r") -> Any:
    if isinstance(call.get(0), int):
        return UNKNOWN
    mode = call.text(1, "mode", default=default_mode)
    writing = any(letter in mode for letter in "wax+")
    if UNKNOWN in mode:
        call.shell.opaque(call.by)
    if writing:
        call.shell.write(call.path, call.by, "", append="w" not in mode)
    else:
        call.shell.read(call.path, call.by)
    return OpenFile(call.path, writing)


def write_to_open_file(call: Arguments) -> Any:
    file = call.get(0)
    if not isinstance(file, OpenFile):
        return NotImplemented
    if file.writing:
        call.shell.write(file.path, call.by, call.text(1), append=True)
    return UNKNOWN


def read_text(call: Arguments) -> str:
    if isinstance(call.get(0), int):
        return UNKNOWN
    call.shell.read(call.path, call.by)
    return call.shell.text_of(call.path) or UNKNOWN


def write_text(call: Arguments, append: bool = False) -> None:
    if not isinstance(call.get(0), int | OpenFile):
        call.shell.write(call.path, call.by, call.text(1), append)


def touch(call: Arguments) -> None:
    if call.shell.kind(call.path) == "missing":
        call.shell.write(call.path, call.by, "")
    else:
        change_mode(call)


def change_mode(call: Arguments) -> None:
    call.shell.touch(call.path, call.by)


def remove(call: Arguments) -> None:
    tolerant = any(call.option(name) is True for name in ("missing_ok", "ignore_errors", "force"))
    call.shell.remove(call.path, call.by, tree=True, if_there=tolerant)


def make_folder(call: Arguments) -> None:
    call.shell.make_folder(call.path, call.by)


def copy(call: Arguments) -> str:
    is_folder = call.shell.kind(call.path) == "folder"
    target = call.target if is_folder else destination_in(call.shell, call.path, call.target)
    copy_path(call.shell, call.by, call.path, target)
    return target


def rename(call: Arguments) -> None:
    move_path(call.shell, call.by, call.path, call.target)


def move(call: Arguments) -> None:
    move_path(call.shell, call.by, call.path, destination_in(call.shell, call.path, call.target))


def link(call: Arguments, symbolic: bool = True) -> None:
    link_path(call.shell, call.by, call.path, call.target, symbolic)


def is_kind(*kinds: str) -> Action:
    def test(call: Arguments) -> Any:
        known = UNKNOWN not in call.shell.resolve(call.path) and not call.shell.disk.stale
        return call.shell.kind(call.path, follow="link" not in kinds) in kinds if known else UNKNOWN

    return test


def list_folder(call: Arguments) -> list[str]:
    folder = call.shell.resolve(call.text(0, "path", default="."))
    if UNKNOWN in folder:
        return [UNKNOWN]
    if call.option("recursive") is True:
        return [path for path, _ in call.shell.disk.walk(folder)]
    return call.shell.disk.names(folder)


def glob(call: Arguments, folder: str, pattern: str) -> list[str]:
    whole = child(escape_glob(folder), pattern) if folder not in ("", ".") else pattern
    if UNKNOWN in whole or UNKNOWN in call.shell.state.cwd:
        return [child(folder, UNKNOWN) if folder else UNKNOWN]
    return expand_glob(call.shell.disk, call.shell.state.cwd, whole, deep=True)


def start_command(call: Arguments, command: Any) -> Text:
    """What it prints. A string goes to the shell; a list is a program and its arguments."""
    words = (
        [text_of(word) for word in command] if isinstance(command, list) else ["sh", "-c", text_of(command)]
    )
    folders = [text_of(folder)] if (folder := call.option("cwd")) else []
    return call.evaluator.use.printed_by(
        lambda: words and within(call.shell, folders, lambda: call.shell.run(words))
    )


def printed(call: Arguments, end: str = "\n") -> None:
    call.evaluator.printed.append(joined(" ", call.values) + end)


def parsed_json(text: str) -> Any:
    try:
        return json.loads(text, parse_float=lambda _: UNKNOWN) if len(text) < 100_000 else UNKNOWN
    except ValueError:
        return UNKNOWN


def temporary(call: Arguments, is_folder: bool) -> str:
    folder = text_of(call.option("dir") or temp_folder())
    path = child(folder, f"{text_of(call.option('prefix') or 'tmp')}XXXXXX{len(call.shell.disk.changed)}")
    (call.shell.make_folder if is_folder else call.shell.write)(path, call.by)
    return path


def variable(call: Arguments) -> Any:
    value = call.shell.scalar(call.text(0))
    return call.get(1) if value == UNKNOWN and call.text(0) not in call.shell.state.variables else value


def on_path(function: Callable[..., Any]) -> Action:
    """A pure function of paths, which is applied as it is."""

    def apply(call: Arguments) -> Any:
        texts = [text_of(value) for value in call.values] or ["."]
        if sum(map(len, texts)) > 10_000 or (texts[0].endswith(UNKNOWN) and function is not os.path.join):
            return (
                texts[0]
                if function in (os.path.dirname, os.path.normpath) and len(texts[0]) < 1000
                else UNKNOWN
            )
        try:
            result = function(*texts)
        except (TypeError, ValueError):
            return UNKNOWN
        return list(result) if isinstance(result, tuple) else result

    return apply


def absolute(call: Arguments) -> str:
    return call.shell.resolve(os.path.join("", *map(text_of, call.values)), follow=False)


def on_text(name: str, needs_all: bool = True) -> Action:
    """A method of `str`, which is applied as it is. Some give a fair result for partly unknown text too."""

    def apply(call: Arguments) -> Any:
        text, *args = call.values
        if not isinstance(text, str):
            return NotImplemented
        call.shell.budget.spend(len(text) // 100)
        if needs_all and not (is_known(text) and all(map(is_known, args))):
            return UNKNOWN
        try:
            if name == "replace" and (text.count(args[0]) + 1) * len(args[1]) > MAX_TEXT:
                return UNKNOWN
            result = getattr(text, name)(*(tuple(arg) if isinstance(arg, list) else arg for arg in args))
        except (TypeError, ValueError, IndexError):
            return NotImplemented
        return (
            (list(result) if len(result) <= MAX_ITEMS else [UNKNOWN])
            if isinstance(result, list | tuple)
            else result
        )

    return apply


def joined(separator: Any, items: Any) -> str:
    texts, between = [text_of(item) for item in items_of(items)], text_of(separator)
    return between.join(texts) if sum(map(len, texts)) + len(between) * len(texts) <= MAX_TEXT else UNKNOWN


def substituted(pattern: str, replacement: str, text: str) -> str:
    regex = posix_regex(pattern, extended=True)
    if (
        not regex
        or not regex.can_search(text)
        or "\\" in replacement
        or len(text) * len(replacement) > MAX_TEXT
    ):
        return UNKNOWN
    return regex.pattern.sub(replacement, text)


def append(call: Arguments, items: list[Any]) -> None:
    owner = call.get(0)
    if isinstance(owner, list):
        owner[:] = [*owner, *items] if len(owner) + len(items) <= MAX_ITEMS else [UNKNOWN]


def take_out(call: Arguments) -> None:
    owner, item = call.get(0), call.text(1)
    if isinstance(owner, list) and is_known(item) and not call.evaluator.doubt:
        owner[:] = [one for one in owner if one != item]


def update(call: Arguments) -> str:
    owner, more = call.get(0), call.get(1)
    if isinstance(owner, dict):
        owner.update(more if isinstance(more, dict) else {UNKNOWN: UNKNOWN})
    append(call, items_of(more))
    return UNKNOWN


def entries(call: Arguments) -> list[Any]:
    owner = call.get(0)
    return [list(pair) for pair in owner.items()] if isinstance(owner, dict) else [UNKNOWN]


def shell_words(call: Arguments) -> list[str]:
    try:
        return shlex.split(call.text(0)) if len(call.text(0)) < 10_000 else [UNKNOWN]
    except ValueError:
        return [UNKNOWN]
