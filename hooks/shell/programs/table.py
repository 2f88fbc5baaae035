"""Finds a program in the tables and applies its row."""

import re

from ..shell import Shell
from ..values import LIKELY, MAYBE, UNKNOWN, Status
from . import archives, git, languages, readers, tools, wrappers, writers
from .model import Program, Use, spread, within

PROGRAMS = spread(
    readers.TABLE
    | writers.TABLE
    | wrappers.TABLE
    | languages.TABLE
    | archives.TABLE
    | tools.TABLE
    | git.TABLE
)
_READERS = frozenset(spread(readers.TABLE)) | {"echo", "printf"}

# A program that is named by any other path is the project's own, whatever it is called.
_INSTALLED = re.compile(r"(?:^|/)(?:s?bin|\.bin|gnubin|Scripts)/[^/]+$")
_VERSIONED = re.compile(r"(python|pypy|pip|perl|ruby|node|clang-format)-?[0-9.]*(?:\.exe)?")


def only_reads(name: str) -> bool:
    return name in _READERS


def start(shell: Shell, spelled: str, name: str, args: list[str]) -> Status:
    row = PROGRAMS.get(name)
    if row is None and (versioned := _VERSIONED.fullmatch(name)):
        row = PROGRAMS.get(versioned[1])
    if spelled != name and not _INSTALLED.search(spelled):
        row = None
    if row is None or not row.wrapper:
        shell.note_run(name, args)
    if row is not None:
        return apply(shell, row, name, args)
    if spelled != name and (interpreter := languages.interpreter_of(shell.spelled_out(spelled))):
        shell.run([interpreter, spelled, *args])
    shell.opaque(name)
    shell.stdout.append(UNKNOWN)
    return MAYBE


def apply(shell: Shell, row: Program, name: str, args: list[str]) -> Status:
    options, operands = row.syntax.parse(args)
    if "--help" in options or "--version" in options:
        shell.stdout.append(UNKNOWN)
        return LIKELY
    if operands and (subcommand := row.subcommands.get(operands[0])):
        row_folders, row, name, args = row.enters, subcommand, f"{name} {operands[0]}", operands[1:]
        if folders := [value for option in row_folders for value in options.get(option, ())]:
            return within(shell, folders, lambda: apply(shell, row, name, args))
        return apply(shell, row, name, args)
    if row.enters and (folders := [value for option in row.enters for value in options.get(option, ())]):
        return within(shell, folders, lambda: _carry_out(row, Use(shell, name, args, options, operands)))
    return _carry_out(row, Use(shell, name, args, options, operands))


def _carry_out(row: Program, use: Use) -> Status:
    shell, options, operands, stumbles = use.shell, use.options, use.operands, use.shell.stumbles
    role, dry = row.operands, not row.dry.isdisjoint(options)
    use.tree = not row.recursive.isdisjoint(options)
    for option, values in options.items():
        role = row.switches.get(option, role)
        if option in row.files and not dry:
            for value in values:
                row.files[option](use, value)
    status = None
    if not dry:
        if role:
            paths = operands[row.leading :] if row.leading_unless.isdisjoint(options) else operands
            for path in paths or row.default.split():
                role(use, path)
        if row.handler:
            status = row.handler(use)
        if row.nature == "acts":
            shell.acts()
    if row.nature == "opaque":
        shell.opaque(use.name)
    if row.output is not None:
        shell.stdout.append(row.output if isinstance(row.output, str) else use.deferred(row.output))
    return status or (LIKELY if shell.stumbles == stumbles else MAYBE)
