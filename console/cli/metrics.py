"""`steward metrics`."""

from collections.abc import Iterator

import click

from ...core import clock
from ...core.metrics import report as reports
from ...hooks.doctor import pulse
from . import installs, output

STANDING = {True: ("✓ met", "green"), False: ("✗ missed", "red"), None: ("-", "dim")}


@click.command("metrics")
@click.option(
    "--since", metavar="T", help="A date, a time, or an age such as 7d. Default: the whole journal."
)
@installs.common
def command(since: str | None, as_json: bool) -> None:
    """Show each metric with its sample size, target and trend."""
    repo, start = installs.chosen(), clock.from_user(since) if since else ""
    with output.progress("Reading the journal") as progress:
        report = reports.measure(repo, start, pulse.hook_load(repo), progress)
    if as_json:
        output.print_json(report.as_json())
        return
    rows = [
        (
            name,
            each.shown,
            f"{each.count:,} of {each.sample_size:,}",
            each.target,
            each.trend,
            STANDING[each.met],
        )
        for name, each in report.figures.items()
    ]
    output.table(("Metric", "Value", "Sample", "Target", "Trend", "Standing"), rows)
    if lines := list(_remarks(report)):
        output.say("\n".join(["", *lines]))


def _remarks(report: reports.Report) -> Iterator[str]:
    if report.latency.sample_size:
        latency = report.latency
        yield f"Hook latency: {latency.p50} ms median, {latency.p95} ms p95, {latency.p99} ms p99."
    if report.rules:
        yield f"Noisiest rules: {', '.join(f'{each.rule} {each.total:,}' for each in report.rules[:5])}."
    for mark, counts in report.figures["batching"].details["marks"].items():
        yield f"Batching mark {mark}: {', '.join(f'{count:,} {word}' for word, count in counts.items())}."
    yield from (f"{name}: {each.note}" for name, each in report.figures.items() if each.note)
