"""Finds a program in the tables and applies its row."""

import functools
import importlib
import re

from ..shell import Shell
from ..values import LIKELY, MAYBE, UNKNOWN, Status
from .model import Program, Use, spread, within

# The modules that hold a TABLE, commonest first. Each is imported when a search first reaches it.
TABLES = ("readers", "writers", "git", "wrappers", "languages", "tools", "archives")

# A program that is named by any other path is the project's own, whatever it is called.
_INSTALLED = re.compile(r"(?:^|/)(?:s?bin|\.bin|gnubin|Scripts)/[^/]+$")
_VERSIONED = re.compile(r"(python|pypy|perl|ruby|node|clang-format)-?[0-9.]*(?:\.exe)?")
_SHEBANG = re.compile(r"#! ?(?:\S*/env +(?:-S +)?)?(\S+)")


@functools.cache
def table(module: str) -> dict[str, Program]:
    return spread(importlib.import_module(f".{module}", __package__).TABLE)


@functools.lru_cache(maxsize=512)
def _row_for(name: str) -> Program | None:
    name = versioned[1] if (versioned := _VERSIONED.fullmatch(name)) else name
    return next((rows[name] for rows in map(table, TABLES) if name in rows), None)


def only_reads(name: str) -> bool:
    return name in table("readers") or name in ("echo", "printf")


def start(shell: Shell, spelled: str, name: str, args: list[str]) -> Status:
    row = _row_for(name[:100]) if spelled == name or _INSTALLED.search(spelled) else None
    if row is None or not row.wrapper:
        shell.note_run(name, args)
    if row is not None:
        return apply(shell, row, name, args)
    if spelled != name and (script := shell.spelled_out(spelled)) and script[0] not in (UNKNOWN, "\0"):
        shebang = _SHEBANG.match(script)
        shell.run([shebang[1].rpartition("/")[2] if shebang else "sh", spelled, *args])
    shell.opaque(name)
    shell.stdout.append(UNKNOWN)
    return MAYBE


def apply(shell: Shell, row: Program, name: str, args: list[str]) -> Status:
    options, operands = row.syntax.parse(args)
    if not operands and ("--help" in options or "--version" in options):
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
            for path in use.each(paths) if paths[100:] else paths or row.default.split():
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
