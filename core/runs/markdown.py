"""A run as Markdown for a forge or a report. Text from elsewhere stays text."""

import re
from collections.abc import Iterable, Sequence

from . import keys
from .model import Finding, Run

_DECISIONS = {"pass": "✓ pass", "action_required": "✗ action required", "incomplete": "? incomplete"}
_MARKUP = re.compile(r"[\\`*\[\]|~$]|(?<![^\W_])_|_(?![^\W_])")
# An invisible gap after one of these keeps a forge from reading a link, a command, a mention or a reference.
_LINK = r":(?=//)|\bwww(?=\.)"
_ACTIVE_IN_FILE = re.compile(rf"{_LINK}|(?<=\w)@(?=\w)", re.I)
_ACTIVE_IN_COMMENT = re.compile(rf"{_LINK}|^/|[@#!%](?=\S)|\bGH(?=-\d)", re.I)
_GAP = "&#8203;"
_HARMLESS_CODE = re.compile(r"(?<!`)(`\w[\w ./=,:-]*`)(?!`)")


def text(value: object, limit: int = 2000, *, in_file: bool = False) -> str:
    """One line that renders as `value` reads, and mentions, links and commands nothing."""
    line = "".join(filter(str.isprintable, " ".join(str(value).split())))
    line = line if len(line) <= limit else f"{line[:limit]}…"
    line = (_ACTIVE_IN_FILE if in_file else _ACTIVE_IN_COMMENT).sub("\\g<0>\0", line)
    line = line.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    parts = _HARMLESS_CODE.split(line)
    parts[::2] = (_MARKUP.sub(r"\\\g<0>", part) for part in parts[::2])
    return "".join(parts).replace("\0", _GAP)


def table(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> list[str]:
    lines = [columns, ["---"] * len(columns), *([text(cell) for cell in row] for row in rows)]
    return [f"| {' | '.join(cells)} |" for cells in lines]


def render(run: Run, title: str = "", *, limit: int = 50) -> str:
    """The report, with at most `limit` lines in each section."""
    key = keys.of(run.key)
    decision = _DECISIONS.get(run.decision) or text(run.decision)
    subject = f"pull request {key.subject}" if "number" in run.scope else key.subject
    named = f" ({text(run.scope['title'], 200)})" if run.scope.get("title") else ""
    commit = f" at {key.commit}" if key.commit else ""
    lines = [
        f"### {text(title or key.producer)}: {decision}",
        "",
        f"Scope: {text(key.project)}, {text(subject)}{named}{commit}. As of {text(run.run.as_of)}.",
    ]
    findings = [_finding(finding) for finding in run.by_severity()[:limit]]
    lines += _section(f"Findings: {run.tally()}", findings, len(run.findings) - limit)
    limitations = [f"- {text(each)}" for each in run.limitations[:limit]]
    lines += _section("Limitations", limitations, len(run.limitations) - limit)
    evidence = [(each.id, each.kind, each.status, each.ref, each.summary) for each in run.evidence[:limit]]
    ledger = table(("Id", "Kind", "Status", "Looked at", "Result"), evidence) if evidence else []
    lines += _section("Evidence", ledger, len(run.evidence) - limit)
    return "\n".join([*lines, "", f"<sub>Run {text(run.key)}</sub>", ""])


def _section(title: str, lines: list[str], left_out: int) -> list[str]:
    more = ["", f"And {left_out} more, which `steward runs show` lists."] if left_out > 0 else []
    return ["", f"**{title}**", "", *lines, *more] if lines else []


def _finding(finding: Finding) -> str:
    place = f"{text(finding.place)}: " if finding.place else ""
    cited = ", ".join(each for each in finding.evidence if each != f"file:{finding.place}")
    words = " ".join(text(each) for each in (finding.message, finding.hint, finding.note) if each)
    return f"- **{finding.severity}** {place}{words} ({text(f'{finding.basis}; {cited}'.rstrip('; '))})"
