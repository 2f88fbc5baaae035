"""A run: what a job looked at, what it found, and what it could not find out."""

import re
from collections import Counter
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from .. import clock

Trigger = Literal[
    "pull_request_opened", "pull_request_synchronized", "review_submitted", "schedule", "manual"
]
EvidenceKind = Literal[
    "pr_api",
    "diff",
    "review",
    "ci",
    "local_checkout",
    "test_output",
    "contract_test",
    "integration_test",
    "cli_help",
    "queue_snapshot",
    "human_policy",
]
# How well the evidence was gathered, not what it says: the output of failing tests is `complete`.
EvidenceStatus = Literal["complete", "partial", "failed", "not_run", "stale"]
Severity = Literal["blocking", "warning", "info", "candidate"]
Basis = Literal["observed", "derived", "unknown"]

UNKNOWN = "unknown"
TIME_PATTERN = r"^(unknown|\d{4}-\d\d-\d\d[Tt]\d\d:\d\d:\d\d(\.\d+)?([Zz]|\+00:00))$"
SEVERITIES: tuple[Severity, ...] = ("blocking", "warning", "info", "candidate")
STATUS_PHRASES: dict[EvidenceStatus, str] = {
    "complete": "is complete",
    "partial": "is partial",
    "failed": "failed",
    "not_run": "was not run",
    "stale": "is stale",
}

Name = Annotated[str, Meta(min_length=1)]
Time = Annotated[str, Meta(description="RFC 3339 UTC, or `unknown`.")]


class Header(Struct):
    run_id: Annotated[
        str, Meta(description="<producer>:<owner>/<repo>:<pr-number-or-queue>:<head-sha-or-snapshot>:<mode>")
    ]
    trigger: Trigger
    mode: Name
    started_at: Time
    as_of: Time


class Evidence(Struct, omit_defaults=True):
    id: Name
    kind: EvidenceKind
    source: str
    status: EvidenceStatus
    observed_at: Time
    ref: Annotated[str, Meta(description="The command, address or file that was looked at.")]
    scope: Annotated[str, Meta(description="What it holds for, such as head:<sha>.")]
    summary: str = ""
    exit_code: int | None = None
    output: Annotated[str, Meta(description="A command's output. It is stored apart, masked.")] = ""
    output_sha256: str = ""

    @property
    def as_limitation(self) -> str:
        ending = f": {self.summary}" if self.summary else "."
        return f"{self.id} ({self.ref}) {STATUS_PHRASES[self.status]}{ending}"


class Finding(Struct, omit_defaults=True):
    id: Name
    severity: Severity
    basis: Basis
    evidence: Annotated[list[str], Meta(description="Ledger ids, or `file:` and `cmd:` references.")]
    message: Name
    check: str | None = None
    path: str | None = None
    line: int | None = None
    hint: Annotated[str, Meta(description="What to do about it.")] = ""
    change: Annotated[str, Meta(description="Against the run before, such as `new` or `unchanged`.")] = ""
    category: Annotated[str, Meta(description="`security` has a meaning for publishing.")] = ""
    risk: Literal["critical", "high", "medium", "low"] | None = None
    confirmed: Annotated[bool, Meta(description="A person has confirmed it.")] = False
    note: Annotated[str, Meta(description="Why it was lowered.")] = ""

    @property
    def place(self) -> str:
        return f"{self.path}:{self.line}" if self.path and self.line else self.path or ""


class NextRun(Struct, omit_defaults=True):
    reason: str
    after_minutes: Annotated[int, Meta(ge=0, le=100_000_000)] | None = None


class Publication(Struct, omit_defaults=True):
    """What became of a run's comment."""

    status: Literal["published", "blocked", "rejected", "superseded"]
    failed_conditions: list[str] = []
    request: str = ""
    url: str = ""
    time: str = ""


class Run(Struct, omit_defaults=True):
    """One execution of a maintenance job."""

    run: Header
    scope: Annotated[dict[str, Any], Meta(description="What was examined: owner, repo, number and the like.")]
    evidence: list[Evidence]
    findings: list[Finding]
    limitations: list[str]
    decision: Name
    next_run: NextRun | None
    data: Annotated[dict[str, Any], Meta(description="Anything else that the producer reports.")] = {}
    publication: Publication | None = None

    @property
    def key(self) -> str:
        return self.run.run_id

    @property
    def passed(self) -> bool:
        return self.decision == "pass"

    @property
    def blocking(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.severity == "blocking"]

    @property
    def publication_status(self) -> str:
        return self.publication.status if self.publication else ""

    def by_severity(self) -> list[Finding]:
        return sorted(self.findings, key=lambda finding: SEVERITIES.index(finding.severity))

    def tally(self) -> str:
        """The findings in a few words, such as `1 blocking, 2 warning`."""
        counts = Counter(finding.severity for finding in self.findings)
        return ", ".join(f"{counts[each]} {each}" for each in SEVERITIES if counts[each]) or "no findings"


def is_time(text: str) -> bool:
    try:
        return bool(re.fullmatch(TIME_PATTERN, text)) and (text == UNKNOWN or clock.epoch(text.upper()) >= 0)
    except ValueError:
        return False
