"""The `steward` command: finds the subcommand, and turns failures into messages and exit codes."""

import gc
import importlib
import io
import os
import sys
lazy import difflib
lazy import sqlite3
lazy import tempfile
lazy import traceback

import click

from ...core.errors import StewardError
from ...core.version import VERSION
from . import output
lazy from ...core import masking, store

# Each lives in the module of its name, which is imported only when it is run.
COMMANDS = {
    "Watch and decide": {
        "console": "Open the console (the default).",
        "demo": "Try steward on a scratch repository with scripted agents.",
        "release": "Answer blocked calls, breaches and runs.",
        "log": "Show, verify or prune the journal.",
        "metrics": "Show each metric against its target.",
    },
    "Set up": {
        "init": "Install the hooks in this repository.",
        "uninstall": "Take out what init put in.",
        "doctor": "Prove that the hooks work.",
        "engine": "Look at or stop the resident engine.",
        "schema": "Print the JSON Schema of a file that people write.",
    },
    "Rules and agents": {
        "agent": "Give agents worktrees and write sets.",
        "rules": "List the rules, or run their examples.",
        "explain": "Show what a shell command would touch, and its verdict.",
        "replay": "Judge past calls by other settings.",
    },
    "Gates and knowledge": {
        "manifest": "Draft, review and check Impact Manifests.",
        "knowledge": "Search, update and check knowledge entries.",
        "hub": "Share knowledge between services.",
        "health": "Check a wiki daily and weekly.",
        "runs": "Review pull requests, and keep evidence ledgers.",
    },
}
CRASH_EXIT_CODE = 70


class _LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return [name for section in COMMANDS.values() for name in section]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name in self.list_commands(ctx):
            module = importlib.import_module(f".{cmd_name}", __package__)
            gc.freeze()  # looking for cycles among modules, as Python does at exit, costs a short command a tenth
            return module.command
        if ctx.resilient_parsing:
            return None
        close = difflib.get_close_matches(cmd_name, self.list_commands(ctx), n=1)
        guess = f" Did you mean {close[0]!r}?" if close else ""
        raise click.UsageError(f"No such command {cmd_name!r}.{guess}", ctx)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, section in COMMANDS.items():
            with formatter.section(title):
                formatter.write_dl([(name.ljust(9), summary) for name, summary in section.items()])


@click.group(
    "steward",
    cls=_LazyGroup,
    invoke_without_command=True,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(VERSION, prog_name="steward", message="%(prog)s %(version)s")
@output.folder_option
@click.pass_context
def steward(context: click.Context) -> None:
    """Hooks, gates and a console for several coding agents in one repository."""
    if context.invoked_subcommand is None:
        context.invoke(importlib.import_module(".console", __package__).command)


def main() -> None:
    _use_utf8()
    gc.set_threshold(10_000)
    try:
        steward(prog_name="steward")
    except StewardError as error:
        _fail(error)
    except OSError as error:
        _fail(StewardError(f"{error.filename}: {error.strerror}." if error.filename else f"{error}."))
    except Exception as error:
        _crash(error)


def _use_utf8() -> None:
    """File names and output are UTF-8 whatever the locale says, as they are for git and the hosts."""
    if sys.getfilesystemencoding() != "utf-8":
        os.execv(sys.executable, [sys.executable, "-X", "utf8", *sys.orig_argv[1:]])
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")


def _fail(error: StewardError) -> None:
    output.say(f"Error: {error.message}", style="red", err=True)
    if error.hint:
        output.say(error.hint, err=True)
    sys.exit(error.exit_code)


def _crash(error: Exception) -> None:
    if type(error) in (sqlite3.DatabaseError, sqlite3.OperationalError):
        _fail(store.explained(output.current_repo(), error))  # pyright: ignore[reportArgumentType]
    with tempfile.NamedTemporaryFile("w", encoding="utf-8", prefix="steward-crash-", delete=False) as log:
        log.write(masking.mask(traceback.format_exc()))
    output.say(masking.mask(f"steward has a bug: {error!r}"), style="red", err=True)
    output.say(f"Please report it with {log.name}.", err=True)
    sys.exit(CRASH_EXIT_CODE)
