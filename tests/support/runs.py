"""Runs and contracts for tests of the run protocol."""

import json

from steward.core.runs import intake

HEAD = "9f8e7d6c5b4a" + "0" * 28
API = """\
openapi: 3.0.3
info: {title: Billing, version: "1"}
paths:
  /invoices:
    get:
      responses:
        "200": {description: The invoices}
"""
COMPATIBLE_API = API + '  /credits:\n    get:\n      responses:\n        "200": {description: The credits}\n'


def evidence(head=HEAD, **changes):
    found = {"id": "E-1", "kind": "test_output", "source": "local_worktree", "status": "complete"}
    return (
        found
        | {"observed_at": "2027-01-04T09:00:40Z", "ref": "pytest", "scope": f"head:{head[:12]}"}
        | changes
    )


def finding(**changes):
    return {
        "id": "F-1",
        "severity": "blocking",
        "basis": "observed",
        "evidence": ["E-1"],
        "message": "2 tests fail",
    } | changes


def outside_run(head=HEAD, number=42, as_of="2027-01-04T09:01:10Z", **changes):
    header = {"run_id": f"lint-skill:acme/shop:{number}:{head[:7]}:full", "trigger": "manual", "mode": "full"}
    return {
        "run": header | {"started_at": "2027-01-04T09:00:00Z", "as_of": as_of},
        "scope": {"owner": "acme", "repo": "shop", "number": number},
        "evidence": [evidence(head)],
        "findings": [],
        "limitations": [],
        "decision": "pass",
        "next_run": None,
    } | changes


def record(project, run):
    return intake.record(project.repo, json.dumps(run), "run.json").run
