"""A column chart over time, in the theme's colours."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import groupby
from statistics import fmean

from rich.console import Console, ConsoleOptions, RenderResult
from rich.text import Text

from ...core import clock
from ...core.metrics.figure import Point
from .parts import local_time

_EIGHTHS = " ▁▂▃▄▅▆▇█"
_WIDEST_BAR = 10


@dataclass
class Plot:
    points: Sequence[Point]
    top: float
    unit: str
    height: int
    target: float | None = None
    misses: Callable[[float], bool] = lambda value: False

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        marks, target_row = {self.height - 1: self.top, 0: 0}, None
        if self.target is not None:
            target_row = min(self.height - 1, int(self.target / self.top * self.height))
            marks[target_row] = self.target
        labels = {row: f"{value:g}{self.unit}" for row, value in marks.items()}
        margin = max(4, *map(len, labels.values()))
        columns = _columns(self.points, max(1, options.max_width - margin - 2))
        for row in reversed(range(self.height)):
            line = Text(no_wrap=True)
            line.append(f"{labels.get(row, ''):>{margin}} {'┤' if row in labels else '│'}", "muted")
            empty = "╌" if row == target_row else " "
            for (mark, style), run in groupby(self._cell(value, row, empty) for value in columns):
                line.append(mark * len(list(run)), style)
            yield line
        yield Text(f"{'':>{margin}} └{'─' * len(columns)}", "muted", no_wrap=True)
        yield Text(f"{'':>{margin}}  {_dates(self.points, len(columns))}", "muted", no_wrap=True)

    def _cell(self, value: float | None, row: int, empty: str) -> tuple[str, str]:
        # Zero keeps a sliver, so that it differs from a step with no samples.
        eighths = 0 if value is None else max(1, round(value / self.top * self.height * 8)) - 8 * row
        if value is None or eighths <= 0:
            return empty, "accent"
        return _EIGHTHS[min(8, eighths)], "warning" if self.misses(value) else "primary"


def merged(points: Sequence[Point], most: int) -> list[float | None]:
    """The points' values. Where there are more than `most`, neighbours are averaged."""
    steps = min(most, len(points))
    groups = (
        points[step * len(points) // steps : (step + 1) * len(points) // steps] for step in range(steps)
    )
    known = ([point.value for point in group if point.value is not None] for group in groups)
    return [fmean(values) if values else None for values in known]


def _columns(points: Sequence[Point], width: int) -> list[float | None]:
    """What stands in each column of the screen. Each value gets an equal share, and a gap if there is room."""
    values = merged(points, width)
    share = width // len(values)
    if share < 3:
        return [values[column * len(values) // width] for column in range(width)]
    bar = min(_WIDEST_BAR, share - 1)
    before = (share - bar) // 2
    return [value if before <= column < before + bar else None for value in values for column in range(share)]


def _dates(points: Sequence[Point], width: int) -> str:
    span = clock.epoch(points[-1].time) - clock.epoch(points[0].time)
    layout = "%H:%M:%S" if 0 < span <= 3600 else "%Y-%m-%d" if span > 15 * 86400 else "%m-%d %H:%M"
    first, last = local_time(points[0].time, layout), local_time(points[-1].time, layout)
    return first.center(width) if len(points) == 1 else f"{first} {last:>{max(0, width - len(first) - 1)}}"
