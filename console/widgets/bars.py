"""The one-line bars: status, tabs and keys."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from rich.cells import cell_len
from textual import events
from textual.strip import Strip
from textual.widget import Widget

from .columns import clipped, width_of
from .painter import Span

if TYPE_CHECKING:
    from ..app.application import StewardApp

# Spans that belong together, and the key that a click on them presses.
Item = tuple[Sequence[Span], str]


def item_width(items: Sequence[Item]) -> int:
    return sum(width_of(span) for spans, _ in items for span in spans)


class Bar(Widget):
    app: "StewardApp"  # pyright: ignore[reportIncompatibleVariableOverride]

    ALLOW_SELECT = False
    BASE = "text on background"

    def items(self, width: int) -> tuple[list[Item], list[Item]]:
        """What stands at the left and at the right."""
        raise NotImplementedError

    def render_line(self, y: int) -> Strip:
        spans = [span for spans, _ in self._spread() for span in spans]
        return self.app.painter.strip(spans, self.BASE).crop(0, self.size.width)

    def on_click(self, event: events.Click) -> None:
        edge = 0
        for item in self._spread():
            edge += item_width([item])
            if event.x < edge:
                if item[1]:
                    self.app.simulate_key(item[1])
                return

    def _spread(self) -> list[Item]:
        left, right = self.items(self.size.width)
        return [*left, ([" " * (self.size.width - item_width(left) - item_width(right))], ""), *right]


class KeyBar(Bar):
    """The main keys that work now. Those that cannot be used on the selected row are left out."""

    BASE = "text on surface"

    def on_mount(self) -> None:
        self.screen.bindings_updated_signal.subscribe(self, lambda _: self.refresh())

    def items(self, width: int) -> tuple[list[Item], list[Item]]:
        left: list[Item] = []
        right: list[Item] = []
        seen = set()
        for node, binding, _, _ in self.screen.active_bindings.values():
            if binding.show and binding.action not in seen and not self.app.why_not(node, binding.action):
                seen.add(binding.action)
                label = binding.description
                label = label if label.isupper() else label[:1].lower() + label[1:]
                spans = [(f" {self.app.get_key_display(binding)} ", "bold primary"), f"{label} "]
                (right if node is self.app else left).append((spans, binding.key))
        while left and item_width(left) + item_width(right) > width:
            (right if len(right) > 1 else left).pop()
        return left, right


class TabBar(Bar):
    def items(self, width: int) -> tuple[list[Item], list[Item]]:
        badges = {name: f" ●{min(n, 99)}" if (n := self.app.badge(name)) else "" for name in self.app.TABS}
        needed = sum(len(name) + cell_len(badge) + 4 for name, badge in badges.items())
        roomy = needed <= width
        letters = 9 if needed - len(badges) <= width else 6 if width >= 80 else 3
        items: list[Item] = []
        for number, (name, badge) in enumerate(badges.items(), 1):
            if name == self.app.tab_name:
                spans = [(f" {number} {name.title()}{badge} ", "bold reverse primary")]
            else:
                label = name.title()[:letters]
                spans = [(f" {number} ", "muted"), label, (badge, "bold warning"), " " * roomy]
            items.append((spans, str(number)))
        return items, []


class StatusBar(Bar):
    BASE = "text on surface"

    def items(self, width: int) -> tuple[list[Item], list[Item]]:
        app = self.app
        place = app.repos[0].main.name if len(app.repos) == 1 else f"{len(app.repos)} repositories"
        head: list[Span] = [(" steward ", "bold primary"), " ", (place, "bold")]
        if app.read_only:
            head += [" ", (" read-only ", "reverse warning")]
        for work in app.busy():
            head += [" ", (f" {work}… ", "reverse accent")]
        figures = app.figures()
        while True:
            left: list[Item] = [(head, "")]
            right: list[Item] = []
            for tab, figure in figures:
                side = left if tab == "live" else right
                spans = [(" · " if side else " ", "muted"), (figure.text, figure.style)]
                side.append((spans, str(app.TABS.index(tab) + 1)))
            right.append(([" "], ""))
            if not figures or item_width(left) + item_width(right) <= width:
                return left, right
            figures.remove(min(reversed(figures), key=lambda each: each[1].urgency))


class AlarmBar(Bar):
    """Shown only while something is wrong with the hooks."""

    BASE = "bold reverse error on background"

    def items(self, width: int) -> tuple[list[Item], list[Item]]:
        alarms = self.app.alarms()
        right: list[Item] = [([f"  ! details{f' ({len(alarms)})' if len(alarms) > 1 else ''} "], "!")]
        message = clipped(f" ✗ {alarms[0]}" if alarms else "", max(1, width - item_width(right)))
        return [([message], "!")], right
