"""What a detail pane is made of. Each function shows its text as text, whoever wrote it."""

import time
from collections.abc import Iterable, Sequence
from typing import Any

from rich.console import RenderableType
from rich.table import Table
from rich.text import Text

from ...core import clock
from ..text import visible
from .code import Code, Diff
from .painter import Span
lazy from .prose import Prose

# Markdown is parsed whole. Above this it is shown as its source, a line at a time.
PROSE_LIMIT = 100_000
_BARS = "▁▂▃▄▅▆▇"  # no full block, which would merge with the row above


def text(*spans: Span) -> Text:
    """A paragraph: `text("3 tests ", ("failed", "bold error"))`."""
    pairs = ((span, "") if isinstance(span, str) else span for span in spans)
    return Text.assemble(*((visible(words, lines=True), style) for words, style in pairs))


def hint(words: str) -> Text:
    """steward's own advice, with its keys and commands in `backticks`."""
    return text(
        *((piece, "accent" if index % 2 else "muted") for index, piece in enumerate(words.split("`")))
    )


def one_line(paragraph: Text) -> RenderableType:
    grid = Table.grid(expand=True)
    grid.add_column(no_wrap=True, overflow="ellipsis")
    grid.add_row(paragraph)
    return grid


def hanging(label: Span, body: RenderableType) -> Table:
    """An item of a list, whose later lines stand clear of its label."""
    grid = Table.grid(padding=(0, 1))
    grid.add_column(no_wrap=True)
    grid.add_column(overflow="fold")
    grid.add_row(text(label), body)
    return grid


def heading(title: str) -> Text:
    return text("\n", (title, "bold primary"))


def facts(values: dict[str, Any]) -> Table:
    """Labels beside their values, each a span or a renderable. Empty values are left out."""
    grid = Table.grid(padding=(0, 2))
    grid.add_column(style="muted", no_wrap=True)
    grid.add_column(overflow="fold")
    for label, value in values.items():
        if value not in (None, "", []):
            grid.add_row(text(label), _cell(value))
    return grid


def table(columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> Table:
    grid = Table(box=None, pad_edge=False)
    for column in columns:
        grid.add_column(text(column), overflow="fold")
    for row in rows:
        grid.add_row(*map(_cell, row))
    return grid


def diff(unified: str) -> Diff:
    return Diff(unified)


def code(source: str, language: str = "text", *, first_line: int = 0, marked: Iterable[int] = ()) -> Code:
    """Highlighted source. With `first_line` it is numbered, and the lines in `marked` stand out."""
    return Code(source, language, first_line, frozenset(marked))


def markdown(source: str) -> RenderableType:
    if len(source) > PROSE_LIMIT:
        return code(source)
    return Prose(visible(source, lines=True))


def content(source: str, syntax: str) -> RenderableType:
    """A diff, Markdown or code, by the name of its syntax."""
    if syntax == "diff":
        return diff(source)
    return markdown(source) if syntax == "markdown" else code(source, syntax)


def sparkline(values: Sequence[float], full: float = 0) -> str:
    """The tallest bar stands for the largest value, or for `full` if that is more."""
    top = max([full, *values]) or 1
    return "".join(_BARS[max(value > 0, round(value / top * (len(_BARS) - 1)))] for value in values)


def local_time(stamp: str, layout: str = "%Y-%m-%d %H:%M:%S") -> str:
    """A stored time in the person's own zone, or nothing if it is not a time."""
    try:
        return time.strftime(layout, time.localtime(clock.epoch(stamp)))
    except ValueError, OverflowError, OSError:
        return ""


def _cell(value: Any) -> RenderableType:
    if hasattr(value, "__rich_console__"):
        return value
    if isinstance(value, list):
        return text(", ".join(map(str, value)))
    return text(value if isinstance(value, tuple) else "" if value is None else str(value))
