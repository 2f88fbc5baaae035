"""What library calls do to files and processes, in terms that Python and JavaScript share."""

import os
from typing import Any

from ..disk import child
from ..patterns import escape_glob, expand_glob
from ..programs.copying import copy_path, destination_in, link_path, move_path
from ..programs.model import within
from ..values import UNKNOWN, Input, Text
from .calls import Action, Arguments
from .objects import OpenFile, text_of
from .pure import joined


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
    if isinstance(descriptor := call.get(0), int):
        return call.shell.text_of(call.evaluator.stdin) if descriptor == 0 else UNKNOWN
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


def remove(call: Arguments, tree: bool = False) -> None:
    tolerant = any(call.option(name) is True for name in ("missing_ok", "ignore_errors", "force"))
    call.shell.remove(call.path, call.by, tree, if_there=tolerant)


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


def size(call: Arguments) -> Any:
    status = call.shell.disk.status(call.shell.resolve(call.path))
    return status.st_size if status and not call.shell.disk.stale else UNKNOWN


def list_folder(call: Arguments) -> list[str]:
    folder = call.shell.resolve(call.text(0, "path", default="."))
    if UNKNOWN in folder:
        return [UNKNOWN]
    if call.option("recursive") is True:
        return [path for path, _ in call.shell.disk.walk(folder)]
    return call.shell.disk.names(folder)


def find_files(call: Arguments) -> list[str]:
    """A glob function. Its names are relative to the folder that an option may give."""
    folder = text_of(call.option("root_dir") or call.option("cwd") or "")
    return [
        path.removeprefix(child(folder, "")) if folder else path for path in glob(call, folder, call.path)
    ]


def glob(call: Arguments, folder: str, pattern: str) -> list[str]:
    whole = child(escape_glob(folder), pattern) if folder not in ("", ".") else pattern
    if UNKNOWN in whole or UNKNOWN in call.shell.state.cwd:
        return [child(folder, UNKNOWN) if folder else UNKNOWN]
    return expand_glob(call.shell.disk, call.shell.state.cwd, whole, deep=True)


def start_command(call: Arguments, command: Any) -> Text:
    """What it prints. A string goes to the shell; a list is a program and its arguments."""
    words = list(map(text_of, command if isinstance(command, list) else ["sh", "-c", command]))
    folders = [text_of(folder)] if (folder := call.option("cwd")) else []
    shell, stdin = call.shell, call.shell.stdin
    if given := call.option("input") or call.option("stdin"):
        shell.stdin = Input(shell.text_of(given.path) if isinstance(given, OpenFile) else text_of(given))
    printed = call.evaluator.use.printed_by(
        lambda: words and within(shell, folders, lambda: shell.run(words))
    )
    shell.stdin = stdin
    return printed


def printed(call: Arguments, end: str = "\n") -> None:
    call.evaluator.printed.append(joined(" ", call.values) + end)


def temporary(call: Arguments, is_folder: bool) -> str:
    folder = text_of(call.option("dir") or call.shell.scalar("TMPDIR"))
    path = child(folder, f"{text_of(call.option('prefix') or 'tmp')}XXXXXX{len(call.shell.disk.changed)}")
    (call.shell.make_folder if is_folder else call.shell.write)(path, call.by)
    return path


def variable(call: Arguments) -> Any:
    value = call.shell.scalar(call.text(0))
    return call.get(1) if value == UNKNOWN and call.text(0) not in call.shell.state.variables else value


def absolute(call: Arguments) -> str:
    return call.shell.resolve(os.path.join("", *map(text_of, call.values)), follow=False)
