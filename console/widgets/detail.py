"""The pane that shows one thing in full."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice

from rich.console import RenderableType
from textual.strip import Strip

from .painter import Painter
from .pane import Pane

LINES_AHEAD = 100


@dataclass
class Detail:
    title: str = ""
    # From `parts`, or any Rich renderable. A plain string is text, never markup.
    parts: Sequence[RenderableType] = ()
    # What `y` copies.
    copy: str = ""


class Drawing:
    """A detail's lines in one theme and width, drawn only as far as they are read."""

    def __init__(self, detail: Detail, painter: Painter, width: int) -> None:
        self.detail, self.made_for = detail, (painter, width)
        self.lines: list[Strip] = []
        self.is_whole = False
        self._undrawn: Iterator[Strip] = chain.from_iterable(
            painter.lines(part, width) for part in detail.parts
        )

    def reach(self, line: int) -> None:
        self.lines += islice(self._undrawn, max(0, line - len(self.lines)))
        self.is_whole = self.is_whole or len(self.lines) < line


class DetailPane(Pane):
    def __init__(self, detail: Detail | None = None, *, id: str | None = None) -> None:
        super().__init__(id=id)
        self.key: Hashable = None
        self._drawing = Drawing(detail or Detail(), self.app.painter, self.line_width)

    @property
    def detail(self) -> Detail:
        return self._drawing.detail

    @property
    def line_count(self) -> int:
        return len(self._drawing.lines)

    @property
    def line_width(self) -> int:
        """One less than a list's, so that text does not touch the scroll bar."""
        return max(1, self.view.width - 2)

    def prepare(self, detail: Detail, painter: Painter, key: Hashable) -> Drawing:
        """Draws what will be in view. It changes nothing in the pane, so it may run in a thread."""
        drawing = Drawing(detail, painter, self.line_width)
        if self.view.width:
            drawing.reach(self._top_for(key) + self.page_height + LINES_AHEAD)
        return drawing

    def show(self, drawing: Drawing, key: Hashable) -> None:
        self.top, self._drawing, self.key = self._top_for(key), drawing, key
        self.redraw()

    def redraw(self) -> None:
        if self._drawing.made_for != (self.app.painter, self.line_width):
            self._drawing = Drawing(self.detail, self.app.painter, self.line_width)
        self.scroll_to_line(self.top)

    def scroll_to_line(self, top: int) -> None:
        if not self.view.width:
            return
        self._drawing.reach(top + self.page_height + LINES_AHEAD)
        super().scroll_to_line(top)
        below = self.line_count - self.top - self.page_height
        more = f"↓ {below:,}{'' if self._drawing.is_whole else '+'} more" if below > 0 else ""
        self.caption(
            self.detail.title, f"{more} · J scrolls, ⏎ opens" if more and not self.has_focus else more
        )

    def watch_has_focus(self, _has_focus: bool) -> None:
        super().watch_has_focus(_has_focus)
        self.scroll_to_line(self.top)

    def action_last(self) -> None:
        """A long detail is drawn a stretch at a time, and any other key stops it."""
        self.scroll_to_line(self.line_count + 4 * LINES_AHEAD)
        if not self._drawing.is_whole:
            key, top = self.key, self.top
            self.set_timer(0.001, lambda: self.action_last() if (key, top) == (self.key, self.top) else None)

    def draw(self, y: int) -> Strip:
        index = self.top + y
        line = self._drawing.lines[index] if index < self.line_count else self.blank()
        return line + self.app.painter.strip([" "])

    def _top_for(self, key: Hashable) -> int:
        """Showing the same thing again keeps the scroll position."""
        return self.top if key == self.key else 0
