"""How the Manifests tab draws a manifest."""

from dataclasses import dataclass

from rich.console import Console, ConsoleOptions, Group, RenderableType, RenderResult
from rich.table import Table

from ...core import clock
from ...core.impact import manifest as manifests
from ...core.impact.audit import Merged
from ...core.impact.dossier import Dossier
from ...core.impact.listing import Summary
from ...core.impact.standing import Need
from . import parts
from .painter import Span

_STATUSES = {
    "pending": ("◷ pending", "warning"),
    "draft": ("… draft", "muted"),
    "invalid": ("! invalid", "error"),
    "rejected": ("✗ rejected", "error"),
    "approved": ("✓ approved", "success"),
}
_RISKS = {"breaking": "bold error", "data": "error", "irreversible": "bold error", "compatible": "muted"}
_RISKS_SHOWN = 200
_TWO_COLUMNS_WIDTH = 100


def cells(summary: Summary) -> list[Span]:
    counts = ((summary.breaking, "breaking"), (summary.migration_risks, "migration"))
    risks = ", ".join(f"{count} {name}" for count, name in counts if count)
    waits = summary.problem or (
        "the author" if summary.status in ("draft", "rejected") else "; ".join(summary.missing)
    )
    where = "worktree" if summary.worktree else summary.remote or "local"
    return [
        _STATUSES[summary.status],
        summary.branch,
        (risks or "none grave", "error" if summary.breaking else "" if risks else "muted"),
        waits or ("the merge", "muted"),
        (where, "muted"),
    ]


def dossier(found: Dossier) -> list[RenderableType]:
    manifest = found.manifest
    approvals = [_need(need) for need in found.needs]
    approvals += [
        parts.text((f"✗ {one.owner} rejected: ", "error"), one.note) for one in found.summary.rejections
    ]
    facts = {
        "Approvers": Group(*approvals) if approvals else ("nobody: CODEOWNERS does not cover it", "muted"),
        "Gate": _gate(found),
        "Affects": " → ".join(
            filter(None, map(", ".join, (manifest.affected_services, manifest.affected_consumers)))
        ),
        "Tests": manifest.required_tests,
        "Rollback": f"{manifest.rollback_plan.type}: {manifest.rollback_plan.description}",
    }
    risks = Group(parts.heading("Risks"), _risks([*manifest.compatibility_risks, *manifest.migration_risks]))
    return [parts.facts(facts), _Beside(risks, Group(parts.heading("Diff"), parts.diff(found.diff)))]


def audit_question(merged: Merged) -> str:
    manifest = merged.manifest
    risks = [*manifest.compatibility_risks, *manifest.migration_risks]
    lines = [
        f"Assets: {', '.join(asset.path for asset in manifest.changed_assets[:5])}",
        f"Services and consumers: {', '.join([*manifest.affected_services, *manifest.affected_consumers]) or 'none'}",
        *(f"{risk.type}: {risk.description[:140]}" for risk in risks[:3]),
        *[f"… and {len(risks) - 3} more in {merged.path}"] * (len(risks) > 3),
    ]
    return "\n".join([*lines, "Did the change affect anything that this does not name?"])


def _need(need: Need) -> RenderableType:
    if need.met:
        return parts.text((f"✓ {need.who}", "success"), (f"  {', '.join(need.signed)}", "muted"))
    why = (
        "approved, but it has changed since"
        if need.voided
        else f"{len(need.signed)} given" * bool(need.signed)
    )
    return parts.text((f"◷ {need.who}", "warning"), (f"  {why}", "muted"))


def _gate(found: Dossier) -> RenderableType:
    if not (run := found.gate):
        return parts.text(("not run yet: press c", "muted"))
    reviewed = [each.summary for each in run.evidence if each.kind == "review"]
    same = run.scope.get("head") == found.summary.head and run.data.get("digest") == found.digest
    same &= all(f"{owner} approved" in "".join(reviewed) for owner in found.summary.approved_by)
    when = (
        f"  {clock.age(run.run.as_of)} ago{'' if same else ', before the latest change: press c'}",
        "muted",
    )
    verdict = ("✓ open", "success") if run.passed else (f"✗ shut: {run.tally()}", "error")
    reasons = [parts.text(("· ", "error"), finding.message) for finding in run.blocking[:8] if same]
    return Group(parts.text(verdict, when), *reasons)


def _risks(risks: list[manifests.Risk]) -> RenderableType:
    if not risks:
        return parts.text(("None was found.", "muted"))
    grid = Table.grid(padding=(0, 1))
    grid.add_column(no_wrap=True)
    grid.add_column(overflow="fold")
    for risk in sorted(risks, key=lambda risk: risk.type == "compatible")[:_RISKS_SHOWN]:
        advice = manifests.advice_of(risk) if risk.type != "compatible" else ""
        spans: list[Span] = [risk.description.removesuffix(f" [{manifests.rule_of(risk)}]")]
        spans += [(f"\n→ {advice}", "warning" if manifests.TODO in advice else "muted")] * bool(advice)
        grid.add_row(parts.text((risk.type, _RISKS.get(risk.type, "warning"))), parts.text(*spans))
    if len(risks) > _RISKS_SHOWN:
        grid.add_row("", parts.text((f"… and {len(risks) - _RISKS_SHOWN:,} more: press o", "muted")))
    return grid


@dataclass
class _Beside:
    """Side by side where there is room, and otherwise one above the other."""

    left: RenderableType
    right: RenderableType

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        if options.max_width < _TWO_COLUMNS_WIDTH:
            yield from (self.left, self.right)
            return
        grid = Table.grid(padding=(0, 2), expand=True)
        grid.add_column(ratio=1)
        grid.add_column(ratio=1)
        grid.add_row(self.left, self.right)
        yield grid
