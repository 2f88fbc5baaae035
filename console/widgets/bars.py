"""The one-line bars: status, tabs and keys."""

from collections.abc import Sequence

from textual import events
from textual.binding import Binding
from textual.strip import Strip
from textual.widget import Widget

from .columns import clipped, width_of
from .painter import Span
lazy from ..app.application import StewardApp

# Spans that belong together, and the key that a click on them presses.
Item = tuple[Sequence[Span], str]
# By the first word of a binding's id: a tab's main actions, then the filter, then ways to look.
_RANKS = {"list": 1, "live": 2, "inbox": 2}
_PLAIN_NUMBERS = [f"{number} " for number in range(1, 9)]
_RAISED_NUMBERS = "¹²³⁴⁵⁶⁷⁸"
# The gap around a tab, its number, and the letters of its name. The first that fits is used.
_TAB_LAYOUTS = (
    (" ", _PLAIN_NUMBERS, 9),
    ("", _PLAIN_NUMBERS, 9),
    ("", _RAISED_NUMBERS, 9),
    ("", _RAISED_NUMBERS, 3),
    ("", _RAISED_NUMBERS, 0),
)


def item_width(items: Sequence[Item]) -> int:
    return sum(width_of(span) for spans, _ in items for span in spans)


class Bar(Widget):
    app: StewardApp  # pyright: ignore[reportIncompatibleVariableOverride]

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
        # Of an action's keys, the plainest is shown.
        active = [each for each in self.screen.active_bindings.values() if "ctrl+" not in each.binding.key]
        seen = set()
        for node, binding, _, _ in sorted(active, key=lambda each: _rank(each.binding)):
            if binding.show and binding.action not in seen and not self.app.why_not(node, binding.action):
                seen.add(binding.action)
                label = self.app.label(node, binding)
                label = label if label.isupper() else label[:1].lower() + label[1:]
                spans = [(f" {self.app.get_key_display(binding)} ", "bold primary"), f"{label} "]
                (right if node is self.app else left).append((spans, binding.key))
        right.sort(key=lambda item: item[1] == "q")
        while left and item_width(left) + item_width(right) > width:
            left.pop()
        return left, right


def _rank(binding: Binding) -> int:
    """A narrow bar drops keys from the right. In a dialog, the way out comes last."""
    if binding.key == "escape" and not binding.id:
        return 1
    return _RANKS.get((binding.id or "").partition(".")[0], 0)


class TabBar(Bar):
    def items(self, width: int) -> tuple[list[Item], list[Item]]:
        layouts = [self._items(*layout) for layout in _TAB_LAYOUTS]
        return next((items for items in layouts if item_width(items) <= width), layouts[-1]), []

    def _items(self, gap: str, numbers: Sequence[str], letters: int) -> list[Item]:
        items: list[Item] = []
        after_open = False
        for index, name in enumerate(self.app.TABS):
            waiting = self.app.glances.badge(name)
            badge = f"{gap}●{waiting if waiting < 100 else '99+'}" if waiting else ""
            spans: list[Span] = [(f" {numbers[index]}{name.title()}{badge} ", "bold reverse primary")]
            if name != self.app.tab_name:
                before = "" if after_open and not gap else " "
                spans = [
                    (before + numbers[index], "muted"),
                    name.title()[:letters],
                    (badge, "bold warning"),
                    gap,
                ]
            after_open = name == self.app.tab_name
            items.append((spans, str(index + 1)))
        return items


class StatusBar(Bar):
    BASE = "text on surface"

    def items(self, width: int) -> tuple[list[Item], list[Item]]:
        app = self.app
        place = app.repos[0].main.name if len(app.repos) == 1 else f"{len(app.repos)} repositories"
        head: list[Span] = [(" steward ", "bold primary"), " ", (place, "bold")]
        if app.note:
            head += [(" · ", "muted"), (app.note, "italic accent")]
        if app.read_only:
            head += [" ", (" read-only ", "reverse warning")]
        for work in filter(None, (work for tab in app.tabs.values() for work in tab.busy)):
            head += [" ", (f" {work}… ", "reverse accent")]
        figures = app.glances.figures(app.repos)
        while True:
            left: list[Item] = [(head, "")]
            right: list[Item] = []
            for tab, figure in figures:
                side = left if tab == "live" else right
                spans = [(" · " if side else " ", "muted"), (figure.text, figure.style)]
                side.append((spans, str(app.TABS.index(tab) + 1)))
            right.append(([" "], ""))
            if not figures or item_width(left) + item_width(right) < width:
                return left, right
            figures.remove(min(reversed(figures), key=lambda each: (each[0] == "inbox", each[1].urgency)))


class AlarmBar(Bar):
    """Shown only while something is wrong with the hooks."""

    BASE = "bold reverse error on background"

    def items(self, width: int) -> tuple[list[Item], list[Item]]:
        alarms = self.app.glances.alarms()
        right: list[Item] = [([f"  ! details{f' ({len(alarms)})' if len(alarms) > 1 else ''} "], "!")]
        message = clipped(f" ✗ {alarms[0]}" if alarms else "", max(1, width - item_width(right)))
        return [([message], "!")], right
