"""A list in columns, whose selection stays on its row while others come and go."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass

from rich.align import Align
from textual import events
from textual.cache import LRUCache
from textual.strip import Strip

from ...core.repo import Repo
from . import columns as layout
from . import parts
from .columns import Column
from .painter import Span
from .pane import Pane


@dataclass(slots=True)
class Row[T]:
    key: Hashable  # the same at each reload
    cells: Sequence[Span]
    value: T
    repo: Repo = None  # pyright: ignore[reportAssignmentType]  # set by the tab that loaded it

    @property
    def identity(self) -> Hashable:
        return self.repo, self.key

    @property
    def text(self) -> str:
        return " ".join(map(layout.plain, self.cells))


class RowList[T](Pane):
    def __init__(
        self, title: str, columns: Sequence[Column], *, header: bool = True, id: str = "rows"
    ) -> None:
        super().__init__(title, id=id)
        self.columns = columns
        self.rows: Sequence[Row[T]] = []
        self.cursor = 0
        self.marked: set[Hashable] = set()
        self.empty = ""
        self.when_moved: Callable[[], object] = lambda: None
        self.when_opened: Callable[[], object] = lambda: None
        self._header = header
        self._widths = [0] * len(columns)
        self._wanted = [len(column.title) if header else 0 for column in columns]
        self._strips: LRUCache[Hashable, Strip] = LRUCache(256)

    @property
    def selected(self) -> Row[T] | None:
        return self.rows[self.cursor] if self.rows else None

    @property
    def line_count(self) -> int:
        return len(self.rows)

    @property
    def page_height(self) -> int:
        return max(1, self.view.height - self._header)

    @property
    def shows_cursor(self) -> bool:
        return True

    def show(self, rows: Sequence[Row[T]], select: Hashable = None) -> None:
        """Replace the rows. If the selected one has gone, the next that remains takes its place."""
        places = {row.identity: index for index, row in enumerate(rows)}
        wanted = (select, *(row.identity for row in self.rows[self.cursor :]))
        index = next((places[each] for each in wanted if each in places), None)
        if index is None:
            index = len(rows) - 1 if any(row.identity in places for row in self.rows) else 0
        self.rows, self.top = rows, self.top + index - self.cursor
        self.marked &= places.keys()
        self.place(index)

    def place(self, index: int) -> None:
        """Select a row and bring it into view."""
        self.cursor = max(0, min(index, len(self.rows) - 1))
        self.scroll_to_line(min(self.cursor, max(self.top, self.cursor - self.page_height + 1)))
        self._measure()

    def in_view(self) -> Sequence[Row[T]]:
        return self.rows[self.top : self.top + self.page_height]

    def redraw(self) -> None:
        self._strips.clear()
        self.place(self.cursor)

    def action_move(self, lines: int) -> None:
        self.place(self.cursor + lines)
        self.when_moved()

    def on_click(self, event: events.Click) -> None:
        offset = event.get_content_offset(self)
        if (
            offset
            and offset.y >= self._header
            and (index := self.top + offset.y - self._header) < len(self.rows)
        ):
            self.action_move(index - self.cursor)
            if event.chain > 1:
                self.when_opened()

    def draw(self, y: int) -> Strip:
        if not self.rows:
            return self._empty_line(y)
        if y < self._header:
            return self._strip(" ", tuple((column.title, "muted") for column in self.columns), False)
        index = self.top + y - self._header
        if index >= len(self.rows):
            return self.blank()
        row, selected = self.rows[index], index == self.cursor and self.shows_cursor
        gutter = "●" if self.marked and row.identity in self.marked else "▌" if selected else " "
        return self._strip(gutter, tuple(row.cells), selected)

    def _strip(self, gutter: str, cells: tuple[Span, ...], selected: bool) -> Strip:
        if (strip := self._strips.get((gutter, cells, selected))) is None:
            base = f"text on {'selection' if selected else 'background'}"
            spans = [
                (gutter, "primary"),
                *layout.fitted(cells, self.columns, self._widths),
                " " * self.line_width,
            ]
            strip = self._strips[gutter, cells, selected] = self.app.painter.strip(spans, base).crop(
                0, self.line_width
            )
        return strip

    def _measure(self) -> None:
        """Columns grow to fit the rows that have been in view, and never shrink back, so that nothing jitters."""
        for row in self.in_view():
            self._wanted = list(map(max, self._wanted, map(layout.width_of, row.cells), strict=False))
        widths = layout.widths(self.columns, self._wanted, self.line_width - 2)
        if widths != self._widths:
            self._widths = widths
            self._strips.clear()

    def _empty_line(self, y: int) -> Strip:
        if (self.empty, y) not in self._strips:
            first, _, rest = self.empty.partition("\n")
            message = parts.text((first, "bold"), "\n" if rest else "") + parts.hint(rest)
            message.justify = "center"
            lines = list(self.app.painter.lines(Align.center(message, width=76), self.line_width))
            index = y - max(0, (self.view.height - len(lines)) // 2)
            self._strips[self.empty, y] = lines[index] if 0 <= index < len(lines) else self.blank()
        return self._strips[self.empty, y]
