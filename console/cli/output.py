"""What every command shares: finding the repository, `--json`, tables and progress bars."""

import os
import sys
from collections.abc import Callable, Generator, Iterable, Sequence
from contextlib import contextmanager
from typing import Any
lazy import json

import click
lazy import msgspec
lazy from rich import box
lazy from rich.console import Console
lazy from rich.markup import escape
lazy from rich.progress import Progress
lazy from rich.table import Table
lazy from rich.text import Text

from ...core.errors import StewardError
from ..text import visible
lazy from ...core import repo
lazy from ...core.repo import Repo
lazy from ...hooks.agent_shell import host_of_shell

# A cell is text, or text with a Rich style.
Cell = object | tuple[object, str]


def _change_folder(context: click.Context, option: click.Parameter, folder: str | None) -> None:
    if folder:
        os.chdir(folder)


folder_option = click.option(
    "-C",
    metavar="DIR",
    type=click.Path(exists=True, file_okay=False),
    is_eager=True,
    expose_value=False,
    callback=_change_folder,
    help="Run as if started in DIR.",
)


def common[F: Callable[..., Any]](function: F) -> F:
    """Give a command `-C DIR` and `--json`, which it receives as `as_json`."""
    return folder_option(click.option("--json", "as_json", is_flag=True, help="Print JSON.")(function))


def current_repo() -> Repo:
    return repo.require(os.getcwd())


def require_person(action: str) -> None:
    """Refuse one of the steward's own commands inside an agent's shell."""
    if found := host_of_shell(os.environ):
        raise StewardError(
            f"`steward {action}` is for the steward, and this is an agent's shell ({found} is set).",
            "Ask a person to run it in a terminal of their own.",
        )


def print_json(value: Any, *, one_line: bool = False) -> None:
    """Print plain data, Structs, dataclasses and paths as one JSON value."""
    plain = msgspec.to_builtins(value, enc_hook=str)
    text = json.dumps(plain, ensure_ascii=False, indent=None if one_line else 2)
    # JSON allows raw C1 and direction characters, which a terminal would obey.
    click.echo(text if text.isascii() else "".join(map(_json_safe, text)))


def _json_safe(character: str) -> str:
    if character.isprintable() or character == "\n":
        return character
    return json.dumps(character)[1:-1]


def say(text: str = "", *, style: str = "", err: bool = False) -> None:
    """Print text as text. `style` is a colour name, `bold` or `dim`, used only on a terminal."""
    shown = visible(text, lines=True)
    if style and not os.environ.get("NO_COLOR"):
        shown = click.style(
            shown, bold=style == "bold" or None, dim=style == "dim" or None, fg=_colour(style)
        )
    click.echo(shown, err=err)


def _colour(style: str) -> str | None:
    return None if style in ("bold", "dim") else style


def warn(text: str) -> None:
    say(text, style="yellow", err=True)


def table(columns: Sequence[str], rows: Iterable[Sequence[Cell]], *, empty: str = "") -> None:
    """A Rich table on a terminal, tab-separated lines in a pipe, and `empty` on stderr with no rows."""
    cells = [[_cell(cell) for cell in row] for row in rows]
    if not cells:
        if empty:
            say(empty, style="dim", err=True)
    elif sys.stdout.isatty():
        _rich_table(columns, cells)
    else:
        click.echo("\n".join(["\t".join(columns), *("\t".join(text for text, _ in row) for row in cells)]))


def _cell(cell: Cell) -> tuple[str, str]:
    value, style = cell if isinstance(cell, tuple) else (cell, "")
    return visible("" if value is None else str(value)), style


def _rich_table(columns: Sequence[str], rows: list[list[tuple[str, str]]]) -> None:
    grid = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for index, column in enumerate(columns):
        short = all(len(row[index][0]) <= 16 for row in rows)
        grid.add_column(Text(column), overflow="fold", no_wrap=short)
    for row in rows:
        grid.add_row(*(Text(text, style) for text, style in row))
    Console().print(grid)


@contextmanager
def progress(description: str) -> Generator[Callable[[float, float], None]]:
    """A bar on stderr, if that is a terminal. Yields a function to call with (done, total)."""
    if not sys.stderr.isatty():
        yield lambda done, total: None
        return
    with Progress(console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task(escape(visible(description)), total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)
