"""Where checks enter what they saw and what they conclude from it."""

from collections.abc import Sequence
from typing import Any

from .. import clock
from ..masking import mask
from . import weighing
from .model import (
    Basis,
    Evidence,
    EvidenceKind,
    EvidenceStatus,
    Finding,
    Header,
    NextRun,
    Run,
    Severity,
)


class Ledger:
    def __init__(self, scope: str = "") -> None:
        self.scope = scope
        self.started_at = clock.now()
        self.evidence: list[Evidence] = []
        self.findings: list[Finding] = []
        self.limitations: list[str] = []
        self.data: dict[str, Any] = {}  # becomes the run's `data`
        self.check: str | None = None  # the name of the check at work
        self.tests: dict[str, bool | None] = {}  # each is run once, however many checks ask for it
        self._has_gaps = False

    def observe(
        self,
        kind: EvidenceKind,
        ref: str,
        summary: str = "",
        *,
        status: EvidenceStatus = "complete",
        source: str = "local_worktree",
        required: bool = True,
        **more: Any,
    ) -> str:
        """Enter evidence and return its id. If it is `required` and not complete, the run cannot pass."""
        fields = {"observed_at": clock.now(), "scope": self.scope, **more}
        number = f"E-{len(self.evidence) + 1}"
        entry = Evidence(number, kind, source, status, ref=mask(ref), summary=mask(summary), **fields)
        self.evidence.append(entry)
        if status != "complete":
            self._has_gaps |= required
            self.limitations.append(entry.as_limitation)
        return number

    def find(
        self,
        severity: Severity,
        message: str,
        evidence: Sequence[str] = (),
        *,
        basis: Basis = "observed",
        **more: Any,
    ) -> Finding:
        """Enter a finding, with any other field of `Finding`. A `path` serves as evidence if none is given."""
        number = f"F-{len(self.findings) + 1}"
        finding = Finding(
            number, severity, basis, list(evidence), mask(message), **{"check": self.check, **more}
        )
        if finding.hint:
            finding.hint = mask(finding.hint)
        if finding.path and not finding.path.isascii():
            finding.path = finding.path.encode(errors="backslashreplace").decode()
        if finding.path and not evidence:
            finding.evidence.append(f"file:{finding.place}")
        self.findings.append(finding)
        return finding

    def unknown(self, what: str) -> None:
        """Something that the decision depends on could not be found out, so the run cannot pass."""
        self._has_gaps = True
        self.limit(what)

    def limit(self, what: str) -> None:
        """A limitation that readers should know of, which does not change the decision."""
        self.limitations.append(mask(what))

    def close(self, header: Header, scope: dict[str, Any], next_run: NextRun | None = None) -> Run:
        """The run that these entries make, with the evidence rules applied."""
        run = Run(header, scope, self.evidence, self.findings, self.limitations, "pass", next_run, self.data)
        weighing.apply(run)
        if run.blocking:
            run.decision = "action_required"
        elif self._has_gaps or any(finding.basis == "unknown" for finding in run.findings):
            run.decision = "incomplete"
        return run
