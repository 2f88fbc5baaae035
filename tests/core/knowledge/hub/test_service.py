import http.server
import os
import socket
import threading

import pytest

from steward.core.errors import StewardError
from steward.core.knowledge import retrieval
from steward.core.knowledge.hub import clone, layout, reminder, service, staging, status
from steward.hooks.install import hub as setup
from support.hub import REFUNDS, Service, entity, signal
from support.project import wait_for

SIGNAL = "signals/auto-ingest/billing/x.yaml"


def test_the_same_content_again_does_nothing(hub, billing):
    billing.push("x", **REFUNDS)
    assert billing.push("x", **REFUNDS).state == "COMMITTED"
    hub.digest()
    assert billing.states() == {"x": "ACKED"}
    assert billing.push("x", **REFUNDS).state == "ACKED"
    assert billing.staged() == []
    assert hub.digest().commit is None
    assert hub.history() == ["Digest billing/x", "Signal billing/x", "Set up the knowledge hub"]


def test_an_ack_for_old_content_never_clears_new_content(hub, billing):
    billing.push("x", entities=[entity("Old")])
    hub.digest()
    reported = status.look(billing.repo).changes
    billing.push("x", entities=[entity("New")])
    status.clear_acked(billing.repo, reported)
    assert billing.states() == {"x": "COMMITTED"}
    assert billing.staged() == ["x.pending.yaml"]


def test_a_change_waits_out_an_absent_hub_and_git_clean(hub, billing):
    billing.commit()
    away = hub.remote.rename(hub.remote.with_name("away"))
    done = billing.steward("hub", "push", "x", stdin=signal("billing", "x", **REFUNDS))
    assert "PENDING" in done.stdout and "cannot be reached" in done.stderr
    billing.git("clean", "-fdxq")
    assert billing.states() == {"x": "PENDING"}
    assert billing.staged() == ["x.pending.yaml"]
    away.rename(hub.remote)
    assert [each["state"] for each in billing.json("hub", "push")["changes"]] == ["COMMITTED"]


def test_a_rejection_is_passed_on(hub, billing):
    hub.refuse_pushes()
    pushed = billing.push("x")
    assert pushed.state == "PENDING" and "closed for the day" in pushed.error
    assert "closed for the day" in status.look(billing.repo).changes[0].error


def test_a_hub_that_never_answers_does_not_hang(billing):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        url = f"git://127.0.0.1:{silent.getsockname()[1]}/hub"
        billing.write(
            {".steward/config.yaml": f"hub: {{url: '{url}', service: billing, timeout_seconds: 0.3}}"}
        )
        assert "no answer within 0.3 s" in billing.push("x").error


def test_a_hub_that_wants_a_password_is_not_asked_about(billing, monkeypatch, tmp_path):
    class Guard(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(401)
            self.send_header("WWW-Authenticate", "Basic")
            self.end_headers()

    asker = tmp_path / "askpass"
    asker.write_text(f"#!/bin/sh\ntouch {tmp_path}/asked\n")
    asker.chmod(0o755)
    for name, value in {"GIT_ASKPASS": asker, "SSH_ASKPASS": asker, "no_proxy": "127.0.0.1"}.items():
        monkeypatch.setenv(name, str(value))
    with http.server.HTTPServer(("127.0.0.1", 0), Guard) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/hub.git"
        billing.write({".steward/config.yaml": f"hub: {{url: '{url}', service: billing}}"})
        pushed = billing.push("x")
        server.shutdown()
    assert pushed.state == "PENDING" and "credential helper" in pushed.error
    assert not (tmp_path / "asked").exists()


def test_someone_elses_change_is_replaced_only_once_it_was_seen(hub, billing):
    billing.push("x", entities=[entity("Mine")])
    colleague = hub.joined_by("billing", "colleague")
    theirs = signal("billing", "x", entities=[entity("Theirs")])
    assert "someone else's" in colleague.steward("hub", "push", "x", stdin=theirs, code=2).stderr
    service.pull(colleague.repo, seen=True)
    service.sync(colleague.repo)
    assert "Mine" in hub.published(SIGNAL)
    assert colleague.push("x", entities=[entity("Theirs")]).state == "COMMITTED"

    assert service.send(billing.repo)[0].held == "conflict"
    assert "Theirs" in hub.published(SIGNAL)
    assert service.retry(billing.repo, "x", replace=True).state == "COMMITTED"
    assert "Mine" in hub.published(SIGNAL)


def test_pull_is_fast_forward_only_and_a_lost_signal_is_sent_again(hub, billing):
    billing.push("x")
    hub.git("commit", "-q", "--allow-empty", "-m", "Rewrite")
    hub.git("push", "-q", "--force", "origin", "main")
    with pytest.raises(StewardError, match="rewritten"):
        service.pull(billing.repo)
    assert billing.states() == {"x": "PENDING"}
    assert service.send(billing.repo)[0].state == "COMMITTED"


def test_a_staged_file_may_be_edited_mended_or_dropped(hub, billing):
    hub.refuse_pushes()
    billing.push("x")
    billing.push("y")
    hub.refuse_pushes(False)
    billing.write({".wiki-context/staging/x.pending.yaml": "entities: ["})
    assert {each.change: each.held for each in service.send(billing.repo)} == {"x": "invalid", "y": ""}
    billing.write(
        {".wiki-context/staging/x.pending.yaml": signal("billing", "x", entities=[entity("Edited")])}
    )
    service.send(billing.repo)
    assert "Edited" in hub.published(SIGNAL)
    staging.drop(billing.repo, "y")
    assert billing.staged() == ["x.pending.yaml"]


def test_a_lock_that_a_killed_git_left_is_cleared(billing):
    (layout.clone(billing.repo) / ".git/refs/remotes/origin/main.lock").touch()
    (layout.clone(billing.repo) / ".git/index.lock").touch()
    billing.push("x")
    assert (layout.clone(billing.repo) / SIGNAL).exists()


def test_what_a_sandbox_staged_is_sent_from_outside(hub, billing, monkeypatch):
    billing.git("worktree", "add", "-q", "../agent")
    agent = Service(billing.root.with_name("agent"))
    agent.name = "billing"
    with monkeypatch.context() as sandbox:
        sandbox.setattr(clone, "can_write", lambda repo: False)
        assert agent.push("x", **REFUNDS).state == "PENDING"
        assert agent.states() == {"x": "PENDING"}
    assert not layout.mirrors(billing.repo).exists()
    reminder.rescue(agent.repo)
    assert [each.name for each in staging.mirrored(billing.repo)] == ["x"]
    wait_for(lambda: staging.mirrored(billing.repo)[0].state == "COMMITTED")
    billing.git("worktree", "remove", "--force", "../agent")
    assert billing.states() == {"x": "COMMITTED"}
    assert billing.staged() == ["x.pending.yaml"]


def test_a_link_in_staging_is_not_written_through(billing, tmp_path):
    (tmp_path / "precious").write_text("mine")
    os.symlink(tmp_path / "precious", staging.file_of(billing.root, "x"))
    billing.push("x")
    assert (tmp_path / "precious").read_text() == "mine"


def test_a_change_given_with_no_name_goes_under_its_own(hub, billing):
    sent = billing.json("hub", "push", stdin=signal("billing", "x", **REFUNDS))["changes"]
    assert [(each["change"], each["state"]) for each in sent] == [("x", "COMMITTED")]
    assert "change_name" in billing.steward("hub", "push", stdin=signal("billing", "../x"), code=1).stderr


def test_what_was_acknowledged_can_be_searched(hub, billing):
    billing.push("x", **REFUNDS)
    hub.digest()
    billing.states()
    assert "entity-refund" in [hit.id for hit in retrieval.search(billing.repo, "退款")]


def test_a_teammates_first_search_brings_the_hub(hub, billing):
    billing.push("x", **REFUNDS)
    hub.digest()
    billing.commit()
    billing.git("clone", "-q", ".", "../teammate")
    teammate = Service(billing.root.with_name("teammate"))
    assert "not been pulled" in status.look(teammate.repo, fetch=False).error
    assert teammate.json("knowledge", "search", "14 days")[0]["id"] == "decision-0001"


def test_a_checkout_that_takes_no_pushes_says_what_to_do(hub, billing):
    hub.git("config", "--unset", "receive.denyCurrentBranch")
    setup.join(billing.repo, str(hub.root), "billing")
    assert "`steward hub init` on it" in billing.push("x").error
    setup.init(hub.root)
    assert service.send(billing.repo)[0].state == "COMMITTED"
