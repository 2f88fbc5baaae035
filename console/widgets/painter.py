"""Turns text and Rich renderables into lines in the theme's colours. Whatever passes here stays text."""

import io
from collections.abc import Iterable, Iterator, Mapping

from rich.console import Console, RenderableType
from rich.segment import Segment
from rich.style import Style
from rich.text import Text
from textual.strip import Strip

from ..text import visible

# Text, or text and a style such as "bold error" or "muted on surface".
Span = str | tuple[str, str]

# Rich's own style names, which would otherwise bring colours from outside the theme.
_RICH_STYLES = {
    **dict.fromkeys((f"markdown.h{level}" for level in range(1, 7)), "bold primary"),
    **dict.fromkeys(("markdown.code", "markdown.link", "markdown.link_url"), "accent"),
    **dict.fromkeys(("markdown.block_quote", "markdown.hr", "table.header"), "muted"),
    **dict.fromkeys(("markdown.item.bullet", "markdown.item.number", "markdown.list"), "primary"),
    "markdown.table.header": "muted",
    "markdown.table.border": "border",
}


class Painter(Console):
    """A Rich console in which a role, such as `warning`, is a colour."""

    def __init__(self, colours: Mapping[str, str]) -> None:
        super().__init__(
            file=io.StringIO(), color_system="truecolor", markup=False, emoji=False, highlight=False
        )
        self.colours = colours
        self._styles: dict[str, Style] = {}

    def get_style(self, name: str | Style, *, default: Style | str | None = None) -> Style:
        if isinstance(name, Style):
            return name
        if name not in self._styles:
            words = (self.colours.get(word, word) for word in _RICH_STYLES.get(name, name).split())
            self._styles[name] = super().get_style(" ".join(words) or "none", default=default)
        return self._styles[name]

    def strip(self, spans: Iterable[Span], base: str = "text on background") -> Strip:
        pairs = ((span, "") if isinstance(span, str) else span for span in spans)
        return Strip([Segment(visible(text), self.get_style(f"{base} {style}")) for text, style in pairs])

    def lines(self, part: RenderableType, width: int, base: str = "text on background") -> Iterator[Strip]:
        """The lines of a renderable, drawn only as they are asked for."""
        style = self.get_style(base)
        shown = Text(visible(part, lines=True)) if isinstance(part, str) else part
        options = self.options.update(width=width, height=None, overflow="fold")
        segments = (
            Segment(visible(segment.text, lines=True), style + segment.style)
            for segment in self.render(shown, options)
        )
        return map(Strip, Segment.split_and_crop_lines(segments, width, style, include_new_lines=False))
