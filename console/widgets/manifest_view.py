"""How the Manifests tab draws a manifest."""

from rich.console import Group, RenderableType

from ...core import clock
from ...core.impact import manifest as manifests
from ...core.impact.audit import Merged
from ...core.impact.dossier import Dossier
from ...core.impact.listing import Summary
from ...core.impact.standing import Need
from . import parts
from .painter import Span
from .tiles import Tiles

_STATUSES = {
    "pending": ("◷ pending", "warning"),
    "draft": ("… draft", "muted"),
    "invalid": ("! invalid", "error"),
    "rejected": ("✗ rejected", "error"),
    "approved": ("✓ approved", "success"),
}
_RISKS = {"breaking": "bold error", "data": "error", "irreversible": "bold error", "compatible": "muted"}
_RISKS_SHOWN = 200
_COLUMN_WIDTH = 48


def cells(summary: Summary) -> list[Span]:
    counts = ((summary.breaking, "breaking"), (summary.migration_risks, "migration"))
    risks = ", ".join(f"{count} {name}" for count, name in counts if count)
    no_risks = "unknown" if summary.problem else "none grave"
    waits = summary.problem or (
        "the author" if summary.status in ("draft", "rejected") else "; ".join(summary.missing)
    )
    where = "worktree" if summary.worktree else summary.remote or "local"
    return [
        _STATUSES[summary.status],
        summary.branch,
        (risks, "error" if summary.breaking else "") if risks else (no_risks, "muted"),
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
    risks = Group(parts.heading("Risks"), *_risks([*manifest.compatibility_risks, *manifest.migration_risks]))
    diff = Group(parts.heading("Diff"), parts.diff(found.diff))
    return [parts.facts(facts), Tiles([risks, diff], _COLUMN_WIDTH, most_across=2)]


def audit_question(merged: Merged) -> str:
    manifest = merged.manifest
    risks = [*manifest.compatibility_risks, *manifest.migration_risks]
    lines = [
        f"Assets: {', '.join(asset.path for asset in manifest.changed_assets[:5])}",
        f"Services and consumers: {', '.join([*manifest.affected_services, *manifest.affected_consumers]) or 'none'}",
        *(f"{risk.type}: {risk.description[:140]}" for risk in risks[:3]),
    ]
    if len(risks) > 3:
        lines.append(f"… and {len(risks) - 3} more in {merged.path}")
    return "\n".join([*lines, "Did the change affect anything that this does not name?"])


def _need(need: Need) -> RenderableType:
    if need.met:
        return parts.text((f"✓ {need.who}", "success"), (f"  {', '.join(need.signed)}", "muted"))
    given = f"{len(need.signed)} given" if need.signed else ""
    why = "approved, but it has changed since" if need.voided else given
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


def _risks(risks: list[manifests.Risk]) -> list[RenderableType]:
    if not risks:
        return [parts.text(("None was found.", "muted"))]
    width = max(len(risk.type) for risk in risks)
    gravest = sorted(risks, key=lambda risk: risk.type == "compatible")[:_RISKS_SHOWN]
    shown = [_risk(risk, width) for risk in gravest]
    if len(risks) > _RISKS_SHOWN:
        shown.append(parts.text((f"… and {len(risks) - _RISKS_SHOWN:,} more: press o", "muted")))
    return shown


def _risk(risk: manifests.Risk, width: int) -> RenderableType:
    spans: list[Span] = [risk.description.removesuffix(f" [{manifests.rule_of(risk)}]")]
    if risk.type != "compatible" and (advice := manifests.advice_of(risk)):
        spans.append((f"\n→ {advice}", "warning" if manifests.TODO in advice else "muted"))
    return parts.hanging((risk.type.ljust(width), _RISKS.get(risk.type, "warning")), parts.text(*spans))
