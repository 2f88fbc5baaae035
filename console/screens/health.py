"""The Health tab: the latest result of each loop, and its findings."""

from pathlib import Path
from typing import NamedTuple

from rich.console import RenderableType

from ...core import clock, files
from ...core.errors import StewardError
from ...core.health import results
from ...core.health import subject as subjects
from ...core.health.results import Loop, Result
from ...core.health.subject import Subject
from ...core.knowledge import entry as entries
from ...core.repo import Repo
from ...core.runs.model import SEVERITIES, Finding, Run
from ...core.text import count
from ..app.list_tab import Binding, Change, Column, Detail, ListTab, Row, parts
lazy from ...core.health import loops
lazy from ...hooks.doctor import pulse

CONTEXT_LINES = 4
_SEVERITIES = {
    "blocking": ("✗", "error"),
    "warning": ("!", "warning"),
    "info": ("·", ""),
    "candidate": ("?", "muted"),
}


class Line(NamedTuple):
    """A loop's own row, or with `finding` one of the rows below it."""

    subject: Subject
    loop: Loop
    result: Result | None
    finding: Finding | None = None
    damaged: bool = False


class HealthTab(ListTab[Line]):
    TITLE = "Loops and findings"
    KINDS = ("health", "hub")
    COLUMNS = (
        Column("Result"),
        Column("Loop"),
        Column("Check", minor=True),
        Column("Trend", minor=True),
        Column("Finding", flex=True),
    )
    EMPTY = (
        "No health loop has run yet\n"
        "`n` checks the pages for broken links, stale facts and contradictions.\n"
        "`steward health schedule` runs it every day."
    )
    ROWLESS = ("run_now",)
    BINDINGS = [
        Change("n", "run_now", "Run now", id="health.run", tooltip="Run the selected row's loop."),
        Change("e", "edit", "Edit", id="health.edit", tooltip="Open the finding's line in your editor."),
        Binding("o", "report", "Report", id="health.report", tooltip="Read the loop's report."),
    ]

    def load(self, repo: Repo) -> list[Row[Line]]:
        subject = subjects.of_repository(repo)
        loops = [
            Line(subject, loop, results.latest(subject, loop), damaged=results.is_damaged(subject, loop))
            for loop in results.LOOPS
        ]
        # Among several repositories, each needs a row on which to press n.
        if len(self.app.repos) == 1 and not any(each.result or each.damaged for each in loops):
            return []
        rows = list(map(_loop_row, loops))
        for each in loops:
            if each.result:
                ranked = sorted(
                    each.result.findings,
                    key=lambda one: (SEVERITIES.index(one.severity), one.change != "new"),
                )
                rows += [_finding_row(each._replace(finding=one)) for one in (*ranked, *each.result.resolved)]
        return rows

    def list_title(self) -> str:
        return self.TITLE

    def describe(self, row: Row[Line]) -> Detail:
        line = row.value
        if line.result is None:
            why = "Its last result cannot be read." if line.damaged else "It has not run yet."
            return Detail(f"The {line.loop} loop", [parts.hint(f"{why} `n` runs it now.")])
        return (
            _finding_detail(line, line.finding) if line.finding else _report_detail(line.subject, line.result)
        )

    def why_not(self, action: str) -> str | None:
        if action == "edit" and self.list.rows and not _file_of(self.selected.value):
            return "Select a finding in a file that is there."
        if action == "report" and self.list.rows and not self.selected.value.result:
            return "This loop has no result."
        return None

    def action_run_now(self) -> None:
        repo, loop = self.repo, self.selected.value.loop if self.list.rows else "daily"

        def work() -> Run:
            return loops.run(subjects.of_repository(repo), loop, hook_load=pulse.hook_load)

        def said(run: Run) -> str:
            return f"The {loop} loop: {run.tally()}; {run.data['new']} new, {run.data['resolved']} resolved."

        self.act(work, said, busy=f"Running the {loop} loop")

    def action_edit(self) -> None:
        line = self.selected.value
        if line.finding and (path := _file_of(line)):
            self.edit(path, line.finding.line or 0)

    def action_report(self) -> None:
        line = self.selected.value
        if line.result:
            self.view(_report_detail(line.subject, line.result))


def _loop_row(line: Line) -> Row[Line]:
    result, name = line.result, (line.loop, "bold")
    if result is None:
        state = ("! damaged", "bold error") if line.damaged else ("○ not run", "muted")
        return Row(line.loop, [state, name, "", "", ("n runs it now", "muted")], line)
    new = sum(each.change == "new" for each in result.findings)
    counts = f"{count(len(result.findings), 'finding')}, {new:,} new, {len(result.resolved):,} resolved"
    trend = parts.sparkline([point.findings for point in result.trend[-8:]]) if result.trend[1:] else ""
    summary = f"{clock.age(result.as_of)} ago: {counts}"
    return Row(
        line.loop, [_verdict(result), name, ("all", "bold"), (trend, "primary"), (summary, "bold")], line
    )


def _verdict(result: Result) -> tuple[str, str]:
    if result.overdue:
        return "◷ overdue", "bold warning"
    if result.decision == "incomplete":
        return "? incomplete", "bold warning"
    if any(each.severity == "blocking" for each in result.findings):
        return "✗ failing", "bold error"
    return "✓ pass", "bold success"


def _finding_row(line: Line) -> Row[Line]:
    finding = line.finding
    assert finding
    mark, style = _SEVERITIES[finding.severity]
    resolved = finding.change == "resolved"
    words = f"{finding.place.rpartition('/')[2]}  {finding.message}".strip()
    cells = [
        ("✓ resolved", "success") if resolved else (f"{mark} {finding.severity}", style),
        (line.loop, "muted"),
        finding.check or "",
        ("new", "accent") if finding.change == "new" else "",
        (words, "muted" if resolved else ""),
    ]
    return Row(f"{line.loop}:{finding.change == 'resolved'}:{finding.id}", cells, line)


def _finding_detail(line: Line, finding: Finding) -> Detail:
    others = [each.removeprefix("file:") for each in finding.evidence if each != f"file:{finding.place}"]
    facts = {"Finding": finding.message, "To mend it": finding.hint, "See also": ", ".join(others)}
    facts["Since last run"] = f"{finding.change} ({line.loop} loop, {finding.basis})"
    body = [parts.facts(facts), *_excerpt(line, finding)]
    return Detail(finding.place or finding.check or "", body, copy=f"{finding.place}: {finding.message}")


def _excerpt(line: Line, finding: Finding) -> list[RenderableType]:
    path = _file_of(line)
    if not (path and finding.line and entries.is_page(path.name)) or finding.change == "resolved":
        return []
    page = entries.read(path.parent, path.name)
    if not page.quotable:
        return []
    first = max(1, finding.line - CONTEXT_LINES)
    text = "\n".join(page.text.split("\n")[first - 1 : finding.line + CONTEXT_LINES])
    return [parts.text(), parts.code(text, "markdown", first_line=first, marked=[finding.line])]


def _report_detail(subject: Subject, result: Result) -> Detail:
    path = results.report_path(subject, result)
    try:
        text = files.read_text(path)
    except StewardError as error:
        return Detail(path.name, [parts.text((str(error), "error"))])
    due = ("overdue: press n, or see `steward health schedule`", "warning") if result.overdue else ""
    facts = {"Ran": parts.local_time(result.as_of), "Next run": due}
    return Detail(
        path.name,
        [parts.facts(facts), parts.markdown(text.partition("\n")[2].rpartition("<sub>")[0])],
        copy=text,
    )


def _file_of(line: Line) -> Path | None:
    if not (line.finding and line.finding.path):
        return None
    path = (line.subject.root / line.finding.path).resolve()
    return path if path.is_relative_to(line.subject.root) and path.is_file() else None
