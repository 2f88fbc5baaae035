"""Sharing a line's width between columns."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rich.cells import cell_len, set_cell_size

from ..text import visible
from .painter import Span

GAP = 2
FLEX_MINIMUM = 24
# More of a cell than any terminal shows.
_LONGEST = 500


class Column(NamedTuple):
    title: str
    limit: int = 28  # the column is as wide as its cells, up to this
    flex: bool = False  # takes the room that is left
    minor: bool = False  # dropped, rightmost first, when the line is short of room
    right: bool = False


def plain(cell: Span) -> str:
    return cell if isinstance(cell, str) else cell[0]


def width_of(cell: Span) -> int:
    return cell_len(visible(plain(cell)[:_LONGEST]))


def widths(columns: Sequence[Column], wanted: Sequence[int], room: int) -> list[int]:
    """Each column's width, or 0 for one that is dropped."""
    sizes = [
        min(size, FLEX_MINIMUM if column.flex else column.limit)
        for column, size in zip(columns, wanted, strict=True)
    ]

    def spare() -> int:
        return room + GAP - sum(size + GAP for size in sizes if size)

    for index in reversed(range(len(columns))):
        if columns[index].minor and spare() < 0:
            sizes[index] = 0
    while spare() < 0 and max(sizes) > 4:
        sizes[sizes.index(max(sizes))] -= 1
    flexible = sorted((index for index, column in enumerate(columns) if column.flex), key=wanted.__getitem__)
    flexible = [index for index in flexible if sizes[index]]
    for done, index in enumerate(flexible):
        share = max(0, spare()) // (len(flexible) - done)
        sizes[index] += share if index == flexible[-1] else min(share, wanted[index] - sizes[index])
    return sizes


def fitted(cells: Sequence[Span], columns: Sequence[Column], sizes: Sequence[int]) -> Iterator[Span]:
    for cell, column, size in zip(cells, columns, sizes, strict=True):
        if size:
            shown = clipped(visible(plain(cell)[:_LONGEST]), size)
            padding = " " * (size - cell_len(shown))
            padded = padding + shown if column.right else shown + padding
            yield padded + " " * GAP, "" if isinstance(cell, str) else cell[1]


def clipped(text: str, width: int) -> str:
    return text if cell_len(text) <= width else f"{set_cell_size(text, width - 1)}…"
