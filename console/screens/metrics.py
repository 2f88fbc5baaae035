"""The Metrics tab: each metric against its target and over time, hook latency, and the noisiest rules."""

from rich.console import Group, RenderableType

from ...core import clock
from ...core.metrics import report as reports
from ...core.metrics.figure import Figure, Point
from ...core.metrics.report import Latency, Noise, Report
from ...core.repo import Repo
from ...hooks.doctor import pulse
from ..app.list_tab import Binding, Column, Detail, ListTab, Row, parts
from ..widgets import plot
from ..widgets.painter import Span
from ..widgets.plot import Plot
from ..widgets.tiles import Tiles

PERIODS = {"Last hour": "1h", "Last day": "1d", "Last 7 days": "7d", "Last 30 days": "30d", "All time": "all"}
_STANDING = {True: ("✓ met", "success"), False: ("✗ missed", "error"), None: ("", "muted")}
_TRENDS = {"rising": "↗ rising", "falling": "↘ falling", "steady": "→ steady", "unknown": ""}
_SPARK_WIDTH = 16
_TILE_WIDTH = 36
# Each call moves these, so they have the most to show.
_BUSIEST = ("block_rate", "batching")

Shown = Report | Figure | Latency | list[Noise]


class MetricsTab(ListTab[Shown]):
    TITLE = "Metrics"
    KINDS = ("run", "manifest", "alert", "install")
    REFRESH_SECONDS = 10
    SIDE_BY_SIDE = False
    COLUMNS = (
        Column("Metric"),
        Column("Value", right=True),
        Column("Target"),
        Column("Standing"),
        Column("Trend"),
        Column("History"),
        Column("Sample", right=True, minor=True),
    )
    ROWLESS = ("period",)
    BINDINGS = [
        Binding("p", "period", "Period", id="metrics.period", tooltip="Choose how far back the metrics look.")
    ]

    period = "30d"

    def list_title(self) -> str:
        return f"{self.TITLE} · {next(name for name, age in PERIODS.items() if age == self.period).lower()}"

    def load(self, repo: Repo) -> list[Row[Shown]]:
        since = "" if self.period == "all" else clock.from_user(self.period)
        report = reports.measure(repo, since, pulse.hook_load(repo))
        return [
            Row("all", _report_cells(report), report),
            *(Row(name, _figure_cells(name, each), each) for name, each in report.figures.items()),
            Row("latency", _latency_cells(report.latency), report.latency),
            Row("rules", _noise_cells(report.rules), report.rules),
        ]

    def describe(self, row: Row[Shown]) -> Detail:
        room = self.detail.page_height
        height = max(4, min(20, room - 4))
        match row.value:
            case Report():
                return Detail("All metrics", [_overview(row.value, max(3, min(8, room // 3 - 4)))])
            case Figure():
                return Detail(f"{row.key}: {row.value.meaning}", _figure(str(row.key), row.value, height))
            case Latency():
                return Detail("Hook latency: time in the engine, p95 over time", _latency(row.value, height))
            case rules:
                return Detail("Noisiest rules: the calls that each one objected to", [_noise(rules)])

    def action_period(self) -> None:
        def change(period: str) -> None:
            self.period = period
            self.reload()

        self.choose("Period", PERIODS, change, self.period)


def _report_cells(report: Report) -> list[Span]:
    judged = [each.met for each in report.figures.values() if each.met is not None]
    standing = (f"{sum(judged)}/{len(judged)} met", "success" if all(judged) else "warning")
    return [("all", "bold"), "", "", standing if judged else "", "", "", ""]


def _figure_cells(name: str, figure: Figure) -> list[Span]:
    value = (figure.shown, "bold" if figure.sample_size else "muted")
    standing, trend = _STANDING[figure.met], _TRENDS[figure.trend]
    return [name, value, figure.target, standing, trend, _spark(figure.series), f"{figure.sample_size:,}"]


def _latency_cells(latency: Latency) -> list[Span]:
    return ["hook latency", _median(latency), "", "", "", _spark(latency.series), f"{latency.sample_size:,}"]


def _noise_cells(rules: list[Noise]) -> list[Span]:
    noisiest = rules[0].rule if rules else ("none", "muted")
    return ["noisiest rules", noisiest, "", "", "", "", f"{sum(each.total for each in rules):,}"]


def _median(latency: Latency) -> Span:
    return (f"{latency.p50:g} ms", "bold") if latency.sample_size else ("unknown", "muted")


def _spark(series: list[Point]) -> Span:
    values = [value for value in plot.merged(series, _SPARK_WIDTH) if value is not None]
    return parts.sparkline(values) if len(values) > 1 else "", "primary"


def _overview(report: Report, height: int) -> RenderableType:
    """A small plot of each."""

    def tile(name: str, value: Span, standing: Span, body: RenderableType) -> RenderableType:
        return Group(parts.text((name, "bold primary"), "  ", value, "  ", standing), body, parts.text())

    figures = sorted(report.figures.items(), key=lambda each: each[0] not in _BUSIEST)
    tiles = [
        tile(name, (each.shown, "bold"), _STANDING[each.met], _plot_or_words(name, each, height))
        for name, each in figures
    ]
    plotted = ("p95 plotted", "muted") if report.latency.series else ""
    tiles.insert(
        1, tile("hook latency", _median(report.latency), plotted, _latency(report.latency, height)[0])
    )
    counts = [(each.rule, f"{each.total:,}") for each in report.rules[: height + 1]]
    rules = parts.table(("Rule", "Calls"), counts) if counts else _noise([])
    return Tiles([*tiles, tile("noisiest rules", "", "", rules)], _TILE_WIDTH, most_across=3)


def _plot_or_words(name: str, figure: Figure, height: int) -> RenderableType:
    if not figure.series:
        return parts.hint(figure.note or _tally(figure))
    direction, bound = reports.TARGETS[name]
    highest = max(bound or 0, *(point.value or 0 for point in figure.series))
    top = next(top for top in (2, 5, 10, 25, 50, 100) if top >= min(highest, 100))

    def misses(value: float) -> bool:
        return bound is not None and (value < bound if direction == "rising" else value > bound)

    return Plot(figure.series, top, "%", height, bound, misses)


def _tally(figure: Figure) -> str:
    return f"{figure.count:,} of {figure.sample_size:,}: {figure.shown}. Target: {figure.target}."


def _figure(name: str, figure: Figure, height: int) -> list[RenderableType]:
    shown = [_plot_or_words(name, figure, height)]
    if figure.series:
        shown.append(parts.text(_tally(figure), " ", (figure.note, "warning")))
    for key, title in (("failed", "Failed at first"), ("reworked", "Reworked")):
        if names := figure.details.get(key):
            shown += [parts.heading(title), parts.text("\n".join(names))]
    if marks := figure.details.get("marks"):
        rows = [(mark, *counts.values()) for mark, counts in marks.items()]
        shown += [parts.text(), parts.table(("Mark", "Denied", "Obeyed", "Resent", "Reminded"), rows)]
    return shown


def _latency(latency: Latency, height: int) -> list[RenderableType]:
    if not latency.series:
        return [parts.text(("No hook has run in this period.", "muted"))]
    top = max(point.value or 0 for point in latency.series) or 1
    summary = f"Median {latency.p50} ms, p95 {latency.p95} ms, p99 {latency.p99} ms, of {latency.sample_size:,} runs."
    return [Plot(latency.series, top, " ms", height), parts.text(summary)]


def _noise(rules: list[Noise]) -> RenderableType:
    if not rules:
        return parts.text(("No rule has objected in this period.", "muted"))
    rows = [
        (
            each.rule,
            f"{each.total:,}",
            ("■" * max(1, round(16 * each.total / rules[0].total)), "primary"),
            ", ".join(f"{count:,} {verdict}" for verdict, count in each.verdicts.items()),
        )
        for each in rules
    ]
    return parts.table(("Rule", "Calls", "", "Verdicts"), rows)
