"""A loop's result as a Markdown report: what needs doing first, then what changed, then the rest."""

import os
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any
from urllib.parse import quote

from ..runs import markdown
from ..runs.model import SEVERITIES, Finding, Run
from ..text import count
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
        place, is_open = _text(finding.place), finding.change != "resolved"
        if folder and finding.path and is_open:
            address = quote(os.path.relpath(root / finding.path, folder))
            place = f"[{place}]({address}?plain=1#L{finding.line or 1})"
        words = ["-"]
        if finding.severity == "blocking" and is_open:
            words.append("**Blocking.**")
        if finding.change == "new" and run.data["compared_with"]:
            words.append("**New.**")
        if place:
            words.append(f"{place}:")
        words.append(_text(f"{finding.message} {finding.hint}" if is_open else finding.message))
        return " ".join(words)

    name = _text(run.scope.get("repo", root.name))
    lines = [
        f"# {result.loop.capitalize()} health of {name}, {result.as_of[:10]}",
        "",
        _headline(run, result),
    ]
    if result.findings or result.resolved:
        lines += _section("At a glance", _overview(run, result))
    if result.loop == "weekly":
        lines += _section(
            "Backflow by service", _table(run.data.get("services", [])) or ["No service has sent any."]
        )
        lines += _section("Backflow by module", _table(run.data.get("modules", [])))
    for check in run.data["checks"]:
        found = [each for each in result.findings if each.check == check]
        found.sort(
            key=lambda each: (
                SEVERITIES.index(each.severity),
                each.change != "new",
                each.path or "",
                each.line or 0,
            )
        )
        lines += _section(TITLES.get(check, ""), _listed(found, line))
    lines += _section("Resolved since the last run", _listed(result.resolved, line))
    lines += _section("Metrics", _table(run.data.get("metrics", [])))
    lines += _section("Not checked", [f"- {_text(each)}" for each in result.limitations])
    return "\n".join([*lines, "", f"<sub>Run {_text(run.key)}, as of {result.as_of}</sub>", ""])


def changes(run: Run) -> str:
    return ", ".join(f"{run.data[key]} {key}" for key in ("new", "resolved", "unchanged"))


def _text(value: object) -> str:
    return markdown.text(value, in_file=True)


def _headline(run: Run, result: Result) -> str:
    found = f"{count(len(run.findings), 'finding')} in {count(result.pages, 'page')}"
    if run.blocking:
        verdict = f"**✗ Action required.** {found}, {len(run.blocking):,} of them blocking."
    elif run.decision == "incomplete":
        verdict = f"**? Incomplete.** A check could not finish; {found}."
    else:
        verdict = f"**✓ Nothing blocks.** {found}."
    if not run.data["compared_with"]:
        return f"{verdict} This is the first run."
    top = max(point.findings for point in result.trend) or 1
    bars = "".join(_BARS[point.findings * (len(_BARS) - 1) // top] for point in result.trend[-30:])
    trend = f" Findings over the last {len(bars)} runs: {bars}" if len(bars) > 2 else ""
    return f"{verdict} Since the run of {run.data['compared_with'][:10]}: {changes(run)}.{trend}"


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
    lines = [line(finding) for finding in findings[:MOST_LINES]]
    if len(findings) > MOST_LINES:
        lines.append(f"- … and {len(findings) - MOST_LINES} more, which `--json` lists.")
    return lines


def _table(rows: list[dict[str, Any]]) -> list[str]:
    cells = (
        [", ".join(each) if isinstance(each, list) else each for each in row.values()]
        for row in rows[:MOST_LINES]
    )
    return markdown.table([key.capitalize() for key in rows[0]], cells) if rows else []


def _section(title: str, lines: list[str]) -> list[str]:
    return ["", f"## {title}", "", *lines] if lines else []
