"""A column chart over time, in the theme's colours."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from rich.console import Console, ConsoleOptions, RenderResult
from rich.text import Text

from ...core import clock
from ...core.metrics.figure import Point
from .parts import local_time

_EIGHTHS = " ▁▂▃▄▅▆▇█"
_WIDEST_COLUMN = 10


@dataclass
class Plot:
    points: Sequence[Point]
    top: float
    unit: str
    target: float | None = None
    misses: Callable[[float], bool] = lambda value: False
    height: int = 8

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        labels = {self.height - 1: self.top, 0: 0}
        target_row = (
            None if self.target is None else min(self.height - 1, int(self.target / self.top * self.height))
        )
        if self.target is not None and target_row is not None:
            labels[target_row] = self.target
        margin = max(len(f"{value:g}{self.unit}") for value in labels.values())
        room = max(1, options.max_width - margin - 2)
        points = self.points[-room:]
        width = min(_WIDEST_COLUMN, room // len(points))
        for row in reversed(range(self.height)):
            label = f"{labels[row]:g}{self.unit}" if row in labels else ""
            line = Text(no_wrap=True).append(f"{label:>{margin}} {'┤' if label else '│'}", "muted")
            for point in points:
                self._column(line, point.value, row, width, "╌" if row == target_row else " ")
            yield line
        # A missing step and a step at zero would look alike without this.
        axis = "".join(("┄" if point.value is None else "─") * width for point in points)
        yield Text(f"{'':>{margin}} └{axis}", "muted", no_wrap=True)
        yield Text(f"{'':>{margin}}  {_dates(points, len(axis))}", "muted", no_wrap=True)

    def _column(self, line: Text, value: float | None, row: int, width: int, empty: str) -> None:
        eighths = 0 if value is None else max(1, round(value / self.top * self.height * 8))
        if value is None or eighths <= 8 * row:
            line.append(empty * width, "accent")
            return
        gap = width > 2
        line.append(
            _EIGHTHS[min(8, eighths - 8 * row)] * (width - gap),
            "warning" if self.misses(value) else "primary",
        )
        line.append(empty * gap, "accent")


def _dates(points: Sequence[Point], width: int) -> str:
    span = clock.epoch(points[-1].time) - clock.epoch(points[0].time)
    layout = "%Y-%m-%d" if span > 15 * 86400 else "%m-%d %H:%M" if span > 3600 else "%H:%M:%S"
    first, last = local_time(points[0].time, layout), local_time(points[-1].time, layout)
    return first if len(points) == 1 else f"{first} {last:>{max(0, width - len(first) - 1)}}"
