"""All the metrics of a period."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

from msgspec import Struct

from .. import store
from ..impact import audit
from ..repo import Repo
from . import figure, rework, scanning
from .counting import Attempt, Tally
from .figure import Figure, Point, Sample, Target

TARGETS = {
    "first_pass_ci": Target("rising", 80),
    "rework": Target("falling", 15),
    "hook_load": Target("rising", 100),
    "hook_execution": Target("rising", 100),
    "block_rate": Target("falling"),
    "impact_coverage": Target("rising", 90),
    "batching": Target("rising"),
}
_MEANINGS = {
    "first_pass_ci": "agent branches whose first gate or CI run passed",
    "rework": "agent-written files that a person then changed by more than 30%",
    "hook_load": "declared hooks that parse and whose command exists",
    "hook_execution": "hook runs that ended in a verdict, not an error or timeout",
    "block_rate": "blocked calls among all calls",
    "impact_coverage": "audited manifests that named what was really affected",
    "batching": "calls issued together with another",
}
_HOW_TO_FILL = {
    "first_pass_ci": "Run `steward agent finish` or `steward manifest check` on an agent's branch.",
    "rework": "No agent has written a file in this period.",
    "hook_load": "No hooks are declared. Run `steward init`.",
    "hook_execution": "No hook has run in this period.",
    "block_rate": "No agent has made a call in this period.",
    "impact_coverage": "Run `steward manifest audit` after some manifests are merged.",
    "batching": "No agent has made a call in this period.",
}
_LISTED = 20


class Latency(Struct):
    """Milliseconds that the engine took for a hook, without any wait for the steward."""

    sample_size: int = 0
    p50: float | str = figure.UNKNOWN
    p95: float | str = figure.UNKNOWN
    p99: float | str = figure.UNKNOWN
    series: list[Point] = []  # of p95


class Noise(Struct):
    rule: str
    total: int
    verdicts: dict[str, int]


class Report(Struct):
    since: str | None
    figures: dict[str, Figure]
    latency: Latency
    rules: list[Noise]  # the noisiest first

    def as_json(self) -> dict[str, Any]:
        return {
            **self.figures,
            "hook_latency_ms": self.latency,
            "noisiest_rules": self.rules,
            "since": self.since,
        }


def measure(
    repo: Repo,
    since: str = "",
    hook_load: tuple[int, int] | None = None,
    progress: scanning.Progress | None = None,
) -> Report:
    """`hook_load` is how many hooks work and how many are declared, which only hooks/ can tell."""
    before, tallies = scanning.tallies(repo.state, since, progress)
    attempts = _first_attempts(
        repo, (attempt for tally in before + tallies for attempt in tally.attempts), since
    )
    written, reworked = rework.samples(repo, since)
    samples = {
        "first_pass_ci": [Sample(each.time, each.passed, 1) for each in attempts],
        "rework": written,
        "hook_load": [Sample("", *hook_load)] if hook_load else [],
        "hook_execution": [
            Sample(each.first, each.hook_runs - each.failures, each.hook_runs) for each in tallies
        ],
        "block_rate": [Sample(each.first, each.blocked, each.calls) for each in tallies],
        "impact_coverage": [Sample(each.time, each.complete, 1) for each in audit.verdicts(repo, since)],
        "batching": [Sample(each.first, each.together, each.calls) for each in tallies],
    }
    figures = {name: figure.of(samples[name], target, _MEANINGS[name]) for name, target in TARGETS.items()}
    for name, each in figures.items():
        each.note = "" if each.sample_size else _HOW_TO_FILL[name]
    figures["first_pass_ci"].details = {
        "failed": [each.branch for each in attempts if not each.passed][-_LISTED:]
    }
    figures["rework"].details = {"reworked": reworked[-_LISTED:]}
    figures["batching"].details = {"marks": _marks(tallies)}
    _qualify_block_rate(figures)
    return Report(since or None, figures, _latency(tallies), _noise(tallies))


def _first_attempts(repo: Repo, attempts: Iterable[Attempt], since: str) -> list[Attempt]:
    """A branch belongs to the period in which it was first tried."""
    ordered = sorted(attempts, key=lambda each: each.time)
    agents = {each.branch for each in ordered if each.by_agent}
    if any(each.branch not in agents for each in ordered):
        query = "SELECT branch FROM worktrees UNION SELECT branch FROM snapshots"
        agents.update(row[0] for row in store.connect(repo).execute(query))
    first = {each.branch: each for each in reversed(ordered) if each.branch in agents}
    return [each for each in reversed(first.values()) if each.time >= since]


def _qualify_block_rate(figures: dict[str, Figure]) -> None:
    """A dead hook blocks nothing, so fewer blocks are good news only while every hook works."""
    rate, alive = figures["block_rate"], figures["hook_load"].met and figures["hook_execution"].met
    rate.details = {"improvement": rate.trend == "falling" and bool(alive)}
    if rate.trend == "falling" and not alive:
        rate.met, rate.note = (
            None,
            "It fell while hook_load or hook_execution was not 100%, so hooks may be missing calls.",
        )


def _marks(tallies: list[Tally]) -> dict[str, dict[str, int]]:
    counts = _summed(each.marks for each in tallies)
    return {
        mark: {
            "denied": counts[mark, "deny"],
            "obeyed": max(0, counts[mark, "deny"] - counts[mark, "resent"]),
            "resent": counts[mark, "resent"],
            "reminded": counts[mark, "remind"],
        }
        for mark in sorted({mark for mark, _ in counts})
    }


def _noise(tallies: list[Tally]) -> list[Noise]:
    by_rule: dict[str, dict[str, int]] = {}
    for (rule, verdict), count in sorted(_summed(each.rules for each in tallies).items()):
        by_rule.setdefault(rule, {})[verdict] = count
    found = (Noise(rule, sum(verdicts.values()), verdicts) for rule, verdicts in by_rule.items())
    return sorted(found, key=lambda noise: -noise.total)


def _latency(tallies: list[Tally]) -> Latency:
    timed = [each for each in tallies if each.latency]
    if not timed:
        return Latency()
    steps = figure.by_step(timed, [each.first for each in timed])
    histograms = [(time, _summed(each.latency for each in group)) for time, group in steps]
    series = [
        Point(time, _percentile(counts, 95) if counts else None, counts.total())
        for time, counts in histograms
    ]
    whole = _summed(counts for _, counts in histograms)
    return Latency(whole.total(), *(_percentile(whole, rank) for rank in (50, 95, 99)), series=series)


def _percentile(counts: Counter[float], rank: int) -> float:
    left = counts.total() * rank / 100
    for ms in sorted(counts):
        if (left := left - counts[ms]) <= 0:
            return ms
    return max(counts, default=0)


def _summed(parts: Iterable[dict[Any, int]]) -> Counter[Any]:
    total: Counter[Any] = Counter()
    for part in parts:
        total.update(part)
    return total
