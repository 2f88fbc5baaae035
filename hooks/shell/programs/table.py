"""Finds a program in the tables and applies its row."""

import re

from ..shell import Shell
from ..values import LIKELY, MAYBE, UNKNOWN, Status
from . import readers, wrappers, writers
from .model import Program, Use, spread

PROGRAMS = spread({**readers.TABLE, **writers.TABLE, **wrappers.TABLE})

# A program that is named by any other path is the project's own, whatever it is called.
_INSTALLED = re.compile(r"(?:^|/)(?:s?bin|\.bin|gnubin|Scripts)/[^/]+$")
_VERSIONED = re.compile(r"(python|pypy|pip|perl|ruby|node|clang-format)-?[0-9.]*(?:\.exe)?")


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
    if spelled != name and (interpreter := wrappers.interpreter_of(shell.spelled_out(spelled))):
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
        return apply(shell, subcommand, f"{name} {operands[0]}", operands[1:])
    use = Use(shell, name, args, options, operands)
    role, dry = row.operands, False
    for option, values in options.items():
        role = row.switches.get(option, role)
        dry |= option in row.dry
        use.tree |= option in row.recursive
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
        shell.opaque(name)
    if row.output is not None:
        shell.stdout.append(row.output if isinstance(row.output, str) else use.deferred(row.output))
    return status or LIKELY
