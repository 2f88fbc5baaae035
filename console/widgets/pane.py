"""A bordered pane that draws only the lines in view."""

from rich.segment import Segment
from textual import events
from textual.binding import Binding
from textual.content import Content
from textual.geometry import Region, Size
from textual.strip import Strip
from textual.widget import Widget

from ..text import visible
lazy from ..app.application import StewardApp

WHEEL_LINES = 3


class Pane(Widget, can_focus=True):
    """Keeps its own scroll offset: a ScrollView would lay the screen out again for each new line."""

    app: StewardApp  # pyright: ignore[reportIncompatibleVariableOverride]

    ALLOW_SELECT = False
    BINDINGS = [
        Binding("down,j", "move(1)", "Down", show=False, id="pane.down"),
        Binding("up,k", "move(-1)", "Up", show=False, id="pane.up"),
        Binding("pagedown,ctrl+d", "page(1)", "Page down", show=False, id="pane.page-down"),
        Binding("pageup,ctrl+u", "page(-1)", "Page up", show=False, id="pane.page-up"),
        Binding("home,g", "first", "First line", show=False, id="pane.first"),
        Binding("end,G", "last", "Last line", show=False, id="pane.last"),
    ]

    def __init__(self, title: str = "", *, id: str | None = None) -> None:
        super().__init__(id=id)
        self.top = 0
        # The size that was last drawn. Asking Textual for it takes longer than drawing a line.
        self.view = Size(0, 0)
        self._captions = ("", "")
        self.caption(title)

    @property
    def line_count(self) -> int:
        raise NotImplementedError

    @property
    def page_height(self) -> int:
        return max(1, self.view.height)

    @property
    def line_width(self) -> int:
        return max(1, self.view.width - 1)

    def draw(self, y: int) -> Strip:
        """Row `y` of the view, `line_width` cells wide."""
        raise NotImplementedError

    def redraw(self) -> None:
        """Forget what was drawn, because the width or the theme has changed."""
        self.refresh()

    def caption(self, title: str, subtitle: str = "") -> None:
        if (title, subtitle) != self._captions:
            self._captions = title, subtitle
            self.border_title = Content(visible(title)) if title else None
            self.border_subtitle = Content(visible(subtitle)) if subtitle else None

    def scroll_to_line(self, top: int) -> None:
        self.top = max(0, min(top, self.line_count - self.page_height))
        self.refresh()

    def blank(self) -> Strip:
        return self.app.painter.strip([" " * self.line_width])

    def render_lines(self, crop: Region) -> list[Strip]:
        # The event comes only after a frame has been drawn at the new size.
        self.on_resize()
        return super().render_lines(crop)

    def render_line(self, y: int) -> Strip:
        edge = Segment("▐" if y in self._thumb() else " ", self.app.painter.get_style("border on background"))
        return Strip([*self.draw(y), edge], self.view.width)

    def action_move(self, lines: int) -> None:
        self.scroll_to_line(self.top + lines)

    def action_page(self, pages: int) -> None:
        self.action_move(pages * max(1, self.page_height - 1))

    def action_first(self) -> None:
        self.action_move(-self.line_count)

    def action_last(self) -> None:
        self.action_move(self.line_count)

    def on_mount(self) -> None:
        self.app.theme_changed_signal.subscribe(self, lambda _: self.redraw())

    def on_unmount(self) -> None:
        self.app.theme_changed_signal.unsubscribe(self)

    def on_resize(self) -> None:
        if self.size and self.size != self.view:
            self.view = self.size
            self.redraw()

    def on_mouse_scroll_down(self, event: events.MouseScrollDown) -> None:
        event.stop()
        self.action_move(WHEEL_LINES)

    def on_mouse_scroll_up(self, event: events.MouseScrollUp) -> None:
        event.stop()
        self.action_move(-WHEEL_LINES)

    def _thumb(self) -> range:
        hidden, height = self.line_count - self.page_height, self.view.height
        if hidden <= 0:
            return range(0)
        length = max(1, height * self.page_height // self.line_count)
        start = round((height - length) * self.top / hidden)
        return range(start, start + length)
