"""The whole way of a change, through the real commands."""

import json
import subprocess

from steward.hooks.skills import bundle
from support.agents import needs_mount
from support.hub import REFUNDS, Hub, entity, signal
from support.project import Project, wait_for

BRIEFED = {"entity-refund", "module-billing-module", "decision-0001"}


def test_what_one_service_learned_briefs_the_next(hub, billing, order):
    pushed = billing.json("hub", "push", "add-refunds", stdin=signal("billing", "add-refunds", **REFUNDS))
    assert (pushed["change"], pushed["state"]) == ("add-refunds", "COMMITTED")
    assert billing.staged() == ["add-refunds.pending.yaml"]

    assert [each["change"] for each in hub.json("hub", "digest")["digested"]] == ["add-refunds"]
    assert pushed["hash"] in hub.published("signals/auto-ingest/billing/.ack/add-refunds.done")
    assert billing.staged() == ["add-refunds.pending.yaml"]

    status = billing.json("hub", "status")
    assert status["behind"] is True
    assert [(each["state"], each["hash"]) for each in status["changes"]] == [("ACKED", pushed["hash"])]
    assert billing.staged() == []

    for task in ("给订单增加退款功能", "let customers ask for a refund"):
        assert {each["id"] for each in order.json("knowledge", "task", task)["entries"]} >= BRIEFED
    order.write({"src/refund.py": "class Refund: ..."})
    template = bundle.skill_files("steward-dev")["steward-dev/templates/answers.yaml"]
    assert set(order.json("knowledge", "answer", stdin=template)["entries"]) == BRIEFED
    assert hub.json("health", "daily")["findings"] == []
    hub.steward("knowledge", "check")


def test_ten_services_that_push_at_once_all_get_through(tmp_path):
    # A checked-out hub is the harder case: its files must follow its branch.
    hub = Hub.found(tmp_path, bare=False)
    services = [hub.joined_by(f"service{number}") for number in range(10)]
    running = []
    for each in services:
        each.write(
            {"change.yaml": signal(each.name, "same-name", entities=[entity("Shared", **{each.name: "int"})])}
        )
        command = [Project.BIN / "steward", "hub", "push", "same-name", "--file", "change.yaml", "--json"]
        running.append(subprocess.Popen(command, cwd=each.root, stdout=subprocess.PIPE))
    assert [json.loads(each.communicate()[0])["state"] for each in running] == ["COMMITTED"] * 10
    assert len(hub.digest().digested) == 10
    assert [hub.read("wiki/entities/shared.md").count(f"| {each.name} | int |") for each in services] == [
        1
    ] * 10
    assert hub.git("status", "--porcelain") == ""


def test_watch_acknowledges_each_push(hub, billing):
    command = [Project.BIN / "steward", "hub", "digest", "--watch", "--interval", "600"]
    with subprocess.Popen(command, cwd=hub.root, stdout=subprocess.DEVNULL) as watcher:
        try:
            for name in ("first", "second"):
                billing.push(name, entities=[entity(name)])
                wait_for(lambda name=name: hub.published(f"signals/auto-ingest/billing/.ack/{name}.done"))
        finally:
            watcher.kill()
    assert billing.states() == {"first": "ACKED", "second": "ACKED"}


@needs_mount
def test_a_push_inside_agent_run_is_sent_from_outside(guarded, hub):
    guarded.steward("hub", "join", hub.remote, "--service", "shop")
    guarded.commit()
    guarded.steward("agent", "new", "one", "--writable", "src/")
    push = ("steward", "hub", "push", "x", "--json")
    inside = guarded.steward("agent", "run", "one", "--", *push, stdin=signal("shop", "x", **REFUNDS))
    assert json.loads(inside.stdout)["state"] == "PENDING"
    wait_for(lambda: hub.published("signals/auto-ingest/shop/x.yaml"))
