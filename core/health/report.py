"""A loop's result as a Markdown report: what needs doing first, then what changed, then the rest."""

import os
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any
from urllib.parse import quote

from ..runs import markdown
from ..runs.model import SEVERITIES, Finding, Run
from .results import Result

MOST_LINES = 100
TITLES = {
    "links": "Links",
    "terms": "Terms",
    "staleness": "Stale pages",
    "contradictions": "Contradictions",
    "backflow": "Stuck backflow",
    "patterns": "Modules that keep changing",
    "gaps": "Gaps in what is written down",
    "abstractions": "Entities that services could share",
}
_BARS = "▁▂▃▄▅▆▇█"


def render(run: Run, result: Result, root: Path, folder: Path | None) -> str:
    """Findings link to their files if the report lies in `folder`, in the same repository."""

    def line(finding: Finding) -> str:
        place = markdown.text(finding.place)
        if folder and finding.path and finding.change != "resolved":
            place = f"[{place}]({quote(os.path.relpath(root / finding.path, folder))}?plain=1#L{finding.line or 1})"
        marks = ["**blocking**"] * (finding.severity == "blocking") + ["**new**"] * (
            compared and finding.change == "new"
        )
        words = markdown.text(
            f"{finding.message} {finding.hint}" if finding.change != "resolved" else finding.message
        )
        return f"- {', '.join(marks)} {place}{': ' if place else ''}{words}".replace("-  ", "- ", 1)

    compared = bool(run.data["compared_with"])
    name = markdown.text(run.scope.get("repo", root.name))
    lines = [
        f"# {result.loop.capitalize()} health of {name}, {result.as_of[:10]}",
        "",
        _headline(run, result),
    ]
    lines += _section("At a glance", _overview(run, result))
    if result.loop == "weekly":
        lines += _section(
            "Backflow by service", _table(run.data.get("services", [])) or ["No service has sent any."]
        )
        lines += _section("Backflow by module", _table(run.data.get("modules", [])))
    for check in run.data["checks"]:
        found = [each for each in result.findings if each.check == check]
        found.sort(key=lambda each: (SEVERITIES.index(each.severity), each.change != "new"))
        lines += _section(TITLES.get(check, ""), _listed(found, line))
    lines += _section("Resolved since the last run", _listed(result.resolved, line))
    lines += _section("Metrics", _table(run.data.get("metrics", [])))
    lines += _section("Not checked", [f"- {markdown.text(each)}" for each in result.limitations])
    return "\n".join([*lines, "", f"<sub>Run {markdown.text(run.key)}, as of {result.as_of}</sub>", ""])


def _headline(run: Run, result: Result) -> str:
    pages = f"{result.pages} page{'s' * (result.pages != 1)}"
    if run.blocking:
        verdict = f"**✗ Action required.** {run.tally()} in {pages}."
    elif run.decision == "incomplete":
        verdict = f"**? Incomplete.** A check could not finish; {run.tally()} in {pages}."
    else:
        verdict = f"**✓ Nothing blocks.** {run.tally().capitalize()} in {pages}."
    if not run.data["compared_with"]:
        return f"{verdict} This is the first run."
    counts = ", ".join(f"{run.data[key]} {key}" for key in ("new", "resolved", "unchanged"))
    top = max(point.findings for point in result.trend) or 1
    bars = "".join(_BARS[point.findings * (len(_BARS) - 1) // top] for point in result.trend[-30:])
    trend = f" Findings over the last {len(bars)} runs: {bars}" if len(bars) > 2 else ""
    return f"{verdict} Since {run.data['compared_with'][:10]}: {counts}.{trend}"


def _overview(run: Run, result: Result) -> list[str]:
    counts = Counter((each.check, each.change) for each in (*result.findings, *result.resolved))
    rows = [
        (
            TITLES[check],
            counts[check, "new"] + counts[check, "unchanged"],
            counts[check, "new"],
            counts[check, "resolved"],
        )
        for check in run.data["checks"]
        if check in TITLES
    ]
    return markdown.table(("Check", "Findings", "New", "Resolved"), rows)


def _listed(findings: Sequence[Finding], line: Callable[[Finding], str]) -> list[str]:
    more = len(findings) - MOST_LINES
    return [
        *map(line, findings[:MOST_LINES]),
        *([f"- … and {more} more, which `--json` lists."] * (more > 0)),
    ]


def _table(rows: list[dict[str, Any]]) -> list[str]:
    cells = (
        [", ".join(each) if isinstance(each, list) else each for each in row.values()]
        for row in rows[:MOST_LINES]
    )
    return markdown.table([key.capitalize() for key in rows[0]], cells) if rows else []


def _section(title: str, lines: list[str]) -> list[str]:
    return ["", f"## {title}", "", *lines] if lines else []
