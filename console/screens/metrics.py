"""The Metrics tab: each metric against its target and over time, hook latency, and the noisiest rules."""

from rich.console import RenderableType

from ...core import clock
from ...core.metrics import report as reports
from ...core.metrics.figure import Figure, Point
from ...core.metrics.report import Latency, Noise
from ...core.repo import Repo
from ...hooks.doctor import pulse
from ..app.list_tab import Binding, Column, Detail, ListTab, Row, parts
from ..widgets.plot import Plot

PERIODS = {"Last hour": "1h", "Last day": "1d", "Last 7 days": "7d", "Last 30 days": "30d", "All time": "all"}
_STANDING = {True: ("✓ met", "success"), False: ("✗ missed", "error"), None: ("", "muted")}
_TRENDS = {
    "rising": "↗ rising",
    "falling": "↘ falling",
    "steady": "→ steady",
    "unknown": ("unknown", "muted"),
}
_SPARK_POINTS = 60

Shown = Figure | Latency | list[Noise]


class MetricsTab(ListTab[Shown]):
    TITLE = "Metrics"
    KINDS = ("run", "manifest", "alert", "install")
    REFRESH_SECONDS = 10
    COLUMNS = (
        Column("Metric"),
        Column("Value", right=True),
        Column("Sample", right=True),
        Column("Target"),
        Column("Standing"),
        Column("Trend"),
        Column("History", flex=True),
    )
    EMPTY = "Reading the journal…"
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
        rows: list[Row[Shown]] = [
            Row(name, _cells(name, each), each) for name, each in report.figures.items()
        ]
        latency, rules = report.latency, report.rules
        median = f"{latency.p50:g} ms" if latency.sample_size else ("unknown", "muted")
        timing = ["hook latency", median, f"{latency.sample_size:,}", "", "", "", _spark(latency.series)]
        noisiest = rules[0].rule if rules else ("none", "muted")
        noise = ["noisiest rules", noisiest, f"{sum(each.total for each in rules):,}", "", "", "", ""]
        return [*rows, Row("latency", timing, latency), Row("rules", noise, rules)]

    def describe(self, row: Row[Shown]) -> Detail:
        height = max(5, min(16, self.detail.size.height - 8))
        if isinstance(row.value, Figure):
            return Detail(f"{row.key}: {row.value.meaning}", _figure(str(row.key), row.value, height))
        if isinstance(row.value, Latency):
            return Detail("Hook latency: time in the engine, p95 over time", _latency(row.value, height))
        return Detail("Noisiest rules: the calls that each one objected to", [_noise(row.value)])

    def action_period(self) -> None:
        def change(period: str) -> None:
            self.period = period
            self.reload()

        self.choose("Period", PERIODS, change, self.period)


def _cells(name: str, figure: Figure) -> list[str | tuple[str, str]]:
    value = (figure.shown, "bold" if figure.sample_size else "muted")
    standing, trend = _STANDING[figure.met], _TRENDS[figure.trend]
    return [name, value, f"{figure.sample_size:,}", figure.target, standing, trend, _spark(figure.series)]


def _spark(series: list[Point]) -> tuple[str, str]:
    values = [point.value for point in series if point.value is not None]
    return parts.sparkline(values[-_SPARK_POINTS:]), "primary"


def _figure(name: str, figure: Figure, height: int) -> list[RenderableType]:
    shown: list[RenderableType] = []
    direction, bound = reports.TARGETS[name]
    if figure.series:
        highest = max(bound or 0, *(point.value or 0 for point in figure.series))
        top = next(top for top in (10, 25, 50, 100) if top >= min(highest, 100))
        sign = 1 if direction == "rising" else -1
        shown.append(
            Plot(
                figure.series,
                top,
                "%",
                bound,
                lambda value: bound is not None and sign * (value - bound) < 0,
                height,
            )
        )
    if figure.sample_size:
        shown.append(
            parts.text(
                f"{figure.count:,} of {figure.sample_size:,}: ",
                (figure.shown, "bold"),
                f". Target: {figure.target}.",
            )
        )
    if figure.note:
        shown.append(parts.text((figure.note, "warning" if figure.sample_size else "muted")))
    for key, title in (("failed", "Failed at first"), ("reworked", "Reworked")):
        if names := figure.details.get(key):
            shown += [parts.heading(title), parts.text("\n".join(names))]
    if marks := figure.details.get("marks"):
        columns = ("Mark", "Denied", "Obeyed", "Resent", "Reminded")
        shown += [
            parts.text(""),
            parts.table(columns, [(mark, *counts.values()) for mark, counts in marks.items()]),
        ]
    return shown


def _latency(latency: Latency, height: int) -> list[RenderableType]:
    if not latency.series:
        return [parts.text(("No hook has run in this period.", "muted"))]
    top = max(point.value or 0 for point in latency.series) or 1
    summary = f"Median {latency.p50} ms, p95 {latency.p95} ms, p99 {latency.p99} ms, of {latency.sample_size:,} runs."
    return [Plot(latency.series, top, " ms", height=height), parts.text(summary)]


def _noise(rules: list[Noise]) -> RenderableType:
    if not rules:
        return parts.text(("No rule has objected in this period.", "muted"))
    rows = [
        (
            each.rule,
            f"{each.total:,}",
            ("█" * max(1, round(16 * each.total / rules[0].total)), "primary"),
            ", ".join(f"{count:,} {verdict}" for verdict, count in each.verdicts.items()),
        )
        for each in rules
    ]
    return parts.table(("Rule", "Calls", "", "Verdicts"), rows)
