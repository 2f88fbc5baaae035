"""The pane that shows one thing in full."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice

from rich.console import RenderableType
from textual.strip import Strip

from .pane import Pane

LINES_AHEAD = 200


@dataclass
class Detail:
    title: str = ""
    # From `parts`, or any Rich renderable. A plain string is text, never markup.
    parts: Sequence[RenderableType] = ()
    # What `y` copies.
    copy: str = ""


class DetailPane(Pane):
    def __init__(self, title: str = "", *, id: str | None = None) -> None:
        super().__init__(title, id=id)
        self.detail = Detail(title)
        self.key: Hashable = None
        self._lines: list[Strip] = []
        self._undrawn: Iterator[Strip] | None = None

    def show(self, detail: Detail, key: Hashable = None) -> None:
        """Showing the same `key` again keeps the scroll position."""
        self.top = self.top if key == self.key else 0
        self.detail, self.key = detail, key
        self.redraw()

    @property
    def line_count(self) -> int:
        return len(self._lines)

    def redraw(self) -> None:
        self._lines, self._undrawn = [], None
        if self.view.width:
            painter, width = self.app.painter, self.line_width
            self._undrawn = chain.from_iterable(painter.lines(part, width) for part in self.detail.parts)
            self.scroll_to_line(self.top)

    def scroll_to_line(self, top: int) -> None:
        missing = top + self.page_height + LINES_AHEAD - len(self._lines)
        if self._undrawn and missing > 0:
            drawn = list(islice(self._undrawn, missing))
            self._lines += drawn
            if len(drawn) < missing:
                self._undrawn = None
        super().scroll_to_line(top)
        below = self.line_count - self.top - self.page_height
        more = f"↓ {below:,}{'+' if self._undrawn else ''} more" if below > 0 else ""
        self.caption(self.detail.title, more)

    def action_last(self) -> None:
        super().action_last()
        if self._undrawn:
            key, top = self.key, self.top
            self.set_timer(0.001, lambda: self.action_last() if (key, top) == (self.key, self.top) else None)

    def draw(self, y: int) -> Strip:
        index = self.top + y
        return self._lines[index] if index < len(self._lines) else self.blank()
