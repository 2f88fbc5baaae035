"""How every command prints a run."""

from ...core.repo import Repo
from ...core.runs import bodies
from ...core.runs.model import Finding, Run
from . import output

DECISIONS = {"pass": ("✓", "green"), "action_required": ("✗", "red"), "incomplete": ("?", "yellow")}
_SEVERITIES = {"blocking": "red", "warning": "yellow", "info": "", "candidate": "dim"}
_OUTPUT_LINES = 20


def show(
    run: Run, as_json: bool, repo: Repo | None = None, *, evidence: bool = True, limit: int = 200
) -> None:
    """Print a run, its decision last. With `repo`, the end of each failed command's output is shown too."""
    if as_json:
        output.print_json(run)
        return
    if evidence and run.evidence:
        rows = [
            (
                each.id,
                each.kind,
                (each.status, "" if each.status == "complete" else "yellow"),
                each.ref,
                each.summary,
            )
            for each in run.evidence
        ]
        output.table(("Evidence", "Kind", "Status", "Looked at", "Result"), rows)
        output.say()
    if repo:
        _failed_outputs(repo, run)
    shown = run.by_severity()[:limit]
    for finding in shown:
        _finding(finding)
    if len(run.findings) > limit:
        output.say(f"… and {len(run.findings) - limit} more. --json prints them all.", style="dim")
    said = {each.as_limitation for each in run.evidence if evidence} | {each.message for each in shown}
    for limitation in run.limitations:
        if limitation not in said:
            output.say(f"limitation {limitation}", style="yellow")
    mark, colour = DECISIONS.get(run.decision, ("•", ""))
    output.say(f"{mark} {run.decision}: {run.tally()}", style=colour)
    output.say(f"  {run.key}, as of {run.run.as_of}", style="dim")


def _finding(finding: Finding) -> None:
    place = f"{finding.place}: " if finding.place else ""
    cited = ", ".join(each for each in finding.evidence if each != f"file:{finding.place}")
    tags = " ".join(filter(None, (finding.check, finding.basis.removeprefix("observed"), cited)))
    line = f"{finding.severity:<10} {place}{finding.message}{f'  [{tags}]' if tags else ''}"
    output.say(line, style=_SEVERITIES[finding.severity])
    for more in filter(None, (finding.hint, finding.note)):
        output.say(f"{'':<10} {more}", style="dim")


def _failed_outputs(repo: Repo, run: Run) -> None:
    for evidence in run.evidence:
        failed = evidence.exit_code or evidence.status == "failed"
        if failed and (kept := (evidence.output or bodies.output_of(repo, evidence) or "").strip()):
            output.say(f"{evidence.id} $ {evidence.ref}", style="bold")
            output.say("".join(f"  {line}\n" for line in kept.splitlines()[-_OUTPUT_LINES:]))
