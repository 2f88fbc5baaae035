import json

from support.clients import session
from support.knowledge import ENTRIES, FOLDER, join_hub, leaks
from support.project import Project

BACKFLOW = """\
schema_version: "1.0"
service: billing
change_name: add-chargebacks
entities: [{name: Chargeback, summary: 银行发起的拒付, fields: [{name: amount, type: decimal}]}]
modules_updated: [{name: dispute-module, changes: adds contest()}]
architecture_decisions: [{title: Evidence deadline, summary: Evidence is due within 7 days}]
glossary_terms: [{cn: 拒付, en: Chargeback, definition: A payment that the bank took back}]
"""


def mcp(tool, **arguments):
    return {"tool": "raw", "name": f"mcp__steward__{tool}", "input": arguments}


def test_claude_finds_what_another_service_learned_and_nothing_above_its_clearance(project, tmp_path):
    billing = Project.create(tmp_path / "billing")
    hub = join_hub(billing, tmp_path / "hub")
    billing.steward("hub", "push", "add-chargebacks", stdin=BACKFLOW)
    hub.steward("hub", "digest")
    project.commit(ENTRIES)
    project.steward("init", "--host", "claude")
    project.steward("hub", "join", hub.root, "--service", "order")
    answers = {
        key: {"entries": ["entity-chargeback"]} for key in ("touches", "definitions", "decisions", "terms")
    }
    write = {"tool": "write", "path": "src/chargeback.py", "content": "amount = 0\n"}
    steps = [
        mcp("search_knowledge", query="拒付"),
        mcp("get_knowledge", id="entity-chargeback"),
        mcp("get_knowledge", id="merger"),
        {"tool": "read", "path": f"{FOLDER}/plans/merger.md"},
        write,
        {"tool": "shell", "command": f"steward knowledge answer <<'E'\n{json.dumps(answers)}\nE"},
        write,
    ]

    done = session.run(
        "claude", project.root, steps, prompt="订单要支持拒付", args=["--allowedTools", "mcp__steward"]
    )

    found, entry, hidden, read, unbriefed, answered, _ = (call.result for call in done.calls)
    assert "entity-chargeback" in found
    assert "decimal" in entry
    assert "no entry" in hidden
    assert "above your clearance" in read
    assert "steward knowledge task" in unbriefed
    assert "is briefed" in answered
    assert project.read("src/chargeback.py") == "amount = 0\n"
    assert "steward-dev" in done.heard
    assert not leaks(entry, found, hidden, read)
    assert "Zephyr" not in done.heard
    assert [each["via"] for each in project.journal("retrieval")] == ["mcp", "mcp"]
