"""One metric: a share with its sample size, target, trend and history."""

import contextlib
from collections.abc import Iterable
from typing import Any, Literal, NamedTuple

from msgspec import Struct

from .. import clock

UNKNOWN = "unknown"
# Each half of a period needs this many samples for a trend, and they must differ by this many points.
TREND_SAMPLES = 5
TREND_POINTS = 1
MOST_POINTS = 60
_STEPS = (1, 5, 15, 60, 300, 900, 3600, 3 * 3600, 6 * 3600, 86400, 7 * 86400, 30 * 86400)

Trend = Literal["rising", "falling", "steady", "unknown"]


class Sample(NamedTuple):
    time: str
    hits: int
    size: int


class Point(Struct):
    time: str  # the start of its step
    value: float | None  # None where the step has no samples
    sample_size: int


class Figure(Struct, kw_only=True):
    value: float | str = UNKNOWN  # per cent
    unit: str = "%"
    count: int = 0
    sample_size: int = 0
    target: str
    met: bool | None = None
    trend: Trend = UNKNOWN
    meaning: str
    note: str = ""
    series: list[Point] = []
    details: dict[str, Any] = {}

    @property
    def shown(self) -> str:
        return self.value if isinstance(self.value, str) else f"{self.value:g}%"


class Target(NamedTuple):
    direction: Literal["rising", "falling"]  # which way is better
    bound: float | None = None

    def __str__(self) -> str:
        if self.bound is None:
            return self.direction
        return (
            "100%" if self.bound == 100 else f"{'≥' if self.direction == 'rising' else '≤'} {self.bound:g}%"
        )


def of(samples: Iterable[Sample], target: Target, meaning: str) -> Figure:
    ordered = sorted(sample for sample in samples if sample.size)
    hits, size = _totals(ordered)
    figure = Figure(count=hits, sample_size=size, target=str(target), meaning=meaning)
    if not size:
        return figure
    figure.value, figure.trend = share(hits, size), _trend(ordered, size)
    figure.series = [
        Point(time, *_point(group)) for time, group in by_step(ordered, [each.time for each in ordered])
    ]
    if target.bound is not None:
        excess = 100 * hits - target.bound * size
        figure.met = excess >= 0 if target.direction == "rising" else excess <= 0
    elif figure.trend != UNKNOWN:
        figure.met = figure.trend == target.direction
    return figure


def share(hits: int, size: int) -> float:
    """Per cent to one decimal, but never rounded to all or none: one failure in a million is still one."""
    rounded = round(100 * hits / size, 1)
    return min(max(rounded, 0.1), 99.9) if 0 < hits < size else rounded


def by_step(items: list[Any], times: list[str]) -> list[tuple[str, list[Any]]]:
    """The items in equal steps of time from the first to the last, empty steps included."""
    dated: list[tuple[float, Any]] = []
    for time, item in zip(times, items, strict=True):
        with contextlib.suppress(ValueError):
            dated.append((clock.epoch(time), item))
    if not dated:
        return []
    first, last = min(time for time, _ in dated), max(time for time, _ in dated)
    least = (last - first) / (MOST_POINTS - 1)
    fitting = [step for step in _STEPS if step >= least] or [least]
    # The widest step that loses no point, so that daily samples are not drawn with gaps between them.
    step = max(
        fitting, key=lambda step: (len({time // step for time, _ in dated}), step if first < last else -step)
    )
    start = first // step
    groups: list[list[Any]] = [[] for _ in range(int(last // step - start) + 1)]
    for time, item in dated:
        groups[int(time // step - start)].append(item)
    return [(clock.stamp((start + index) * step), group) for index, group in enumerate(groups)]


def _totals(samples: list[Sample]) -> tuple[int, int]:
    return sum(sample.hits for sample in samples), sum(sample.size for sample in samples)


def _point(samples: list[Sample]) -> tuple[float | None, int]:
    hits, size = _totals(samples)
    return share(hits, size) if size else None, size


def _trend(ordered: list[Sample], size: int) -> Trend:
    """The later half of the samples against the earlier."""
    seen, distances = 0, []
    for sample in ordered:
        seen += sample.size
        distances.append(abs(2 * seen - size))
    middle = distances.index(min(distances)) + 1
    (early_hits, early), (late_hits, late) = _totals(ordered[:middle]), _totals(ordered[middle:])
    if min(early, late) < TREND_SAMPLES:
        return UNKNOWN
    change = 100 * (late_hits / late - early_hits / early)
    return "steady" if abs(change) < TREND_POINTS else "rising" if change > 0 else "falling"
