"""The evidence rules: no finding claims more than its evidence allows."""

from .model import Finding, Run, Severity


def apply(run: Run) -> list[Finding]:
    """Lower the findings that claim too much, and return those. What is unknown becomes a limitation."""
    void = {evidence.id for evidence in run.evidence if evidence.status in ("not_run", "stale")}
    lowered: list[Finding] = []
    stated = set(run.limitations)
    for finding in run.findings:
        if finding.basis == "unknown" and finding.message not in stated:
            run.limitations.append(f"{finding.id} is unknown: {finding.message}")
        if ceiling := _ceiling(finding, void):
            severity, why = ceiling
            finding.note = f"Lowered from {finding.severity} to {severity}: {why}."
            finding.severity = severity
            lowered.append(finding)
    run.limitations = list(dict.fromkeys(run.limitations))
    return lowered


def _ceiling(finding: Finding, void: set[str]) -> tuple[Severity, str] | None:
    if finding.severity == "candidate":
        return None
    if not finding.evidence:
        return "candidate", "it names no evidence"
    if finding.basis == "unknown":
        return "candidate", "its basis is unknown"
    if finding.severity == "blocking" and finding.basis == "derived":
        return "warning", "a derived finding never blocks alone"
    if finding.severity == "blocking" and void.issuperset(finding.evidence):
        return "warning", "all its evidence is stale or was not run"
    return None
