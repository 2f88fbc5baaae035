import json
import os
import shutil
import signal
import socket
import stat
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from steward.core import context, endpoint
from steward.core.errors import StewardError
from steward.core.releases import answers, inbox
from steward.hooks.engine import control, server
from support.project import Project, wait_for

ONE_SHOT = {"STEWARD_RESIDENT": "0"}


def write_payload(project, path, content="x", **fields):
    return project.tool_payload(
        "Write", {"file_path": str(project.root / path), "content": content}, **fields
    )


def test_the_first_call_starts_the_engine_and_no_objection_is_silence(guarded):
    assert not guarded.json("engine", "status")["running"]
    reply = guarded.write_tool("src/a")
    assert (reply.code, reply.stdout, reply.stderr) == (0, "", "")
    guarded.write_tool("src/b")
    assert guarded.json("engine", "status")["calls"] == 2
    first = guarded.journal("decision")[0]
    wanted = {"host": "claude", "session": "s1", "agent": "agent-1", "tool": "Write", "subject": "src/a"}
    assert first.items() >= (wanted | {"verdict": "pass", "rule": "", "reason": ""}).items()
    assert first["ms"] > 0
    assert guarded.json("engine", "stop") == {"stopped": True}
    assert control.pid_of(guarded.repo) is None


def test_one_shot_gives_the_same_verdicts_and_leaves_nothing_running(guarded):
    sent = [guarded.send(write_payload(guarded, path), env=ONE_SHOT) for path in ("src/a", "docs/a")]
    assert [reply.decision for reply in sent] == ["pass", "deny"]
    assert control.pid_of(guarded.repo) is None


@pytest.mark.parametrize("env", [{}, ONE_SHOT], ids=["resident", "one-shot"])
def test_an_event_delivered_twice_counts_once(guarded, env):
    guarded.send(write_payload(guarded, "docs/a"), env=env)
    guarded.steward("release", "approve", guarded.json("release", "list")[0]["id"])
    payload = write_payload(guarded, "docs/a")
    with ThreadPoolExecutor(3) as pool:
        replies = list(pool.map(lambda _: guarded.send(payload, env=env), range(3)))
    guarded.steward("engine", "stop")
    replies.append(guarded.send(payload, env=env))
    assert {reply.decision for reply in replies} == {"pass"}
    assert [each["verdict"] for each in guarded.journal("decision")] == ["deny", "released"]


def test_twenty_first_calls_at_once_are_all_journalled_by_one_engine(guarded):
    with ThreadPoolExecutor(20) as pool:
        replies = list(pool.map(lambda n: guarded.write_tool(f"src/{n}", session_id=f"s{n}"), range(20)))
    assert {reply.decision for reply in replies} == {"pass"}
    assert len(guarded.journal("decision")) == 20
    assert guarded.json("log", "verify")["ok"]


def test_changed_config_and_context_count_at_the_next_call(guarded):
    assert guarded.write_tool("docs/a").decision == "deny"
    context.update(guarded.repo, writable_paths=["docs/"])
    assert guarded.write_tool("docs/a").decision == "pass"
    guarded.write({".steward/config.yaml": "rules: {write-set: observe}"})
    assert guarded.write_tool("src/a").decision == "pass"
    assert guarded.journal("decision")[-1]["observed"][0]["rule"] == "write-set"


@pytest.mark.parametrize("size", [65_000, 65_536, 3_000_000])
def test_large_payloads_arrive_whole_cold_and_warm(guarded, size):
    padding = size - len(json.dumps(write_payload(guarded, "src/a", "", tool_use_id="0")))
    for number in "01":
        assert guarded.send(write_payload(guarded, "src/a", "x" * padding, tool_use_id=number)).stdout == ""
    assert [each["verdict"] for each in guarded.journal("decision")] == ["pass", "pass"]


def test_encodings_that_hosts_really_send(guarded):
    payload = json.dumps(write_payload(guarded, "docs/中"), ensure_ascii=False).encode()
    reply = guarded.send(b"\xef\xbb\xbf" + payload, env={"PYTHONIOENCODING": "gbk", "LC_ALL": "POSIX"})
    assert "docs/中 is outside" in reply.reason
    assert guarded.send(json.dumps(write_payload(guarded, "src/a", "\ud83d")).encode()).decision == "pass"
    assert "outside" in guarded.send(json.dumps(write_payload(guarded, "docs/a", "\ud83d")).encode()).reason


def test_file_content_stays_out_of_the_journal(guarded):
    guarded.write_tool("src/a", "very-private")
    guarded.bash("cat > src/n.md <<'E'\nvery-private\nE\nls")
    assert "very-private" not in guarded.steward("log", "--json").stdout


def test_a_blocked_write_is_no_way_to_read_a_file(guarded):
    guarded.write({"docs/.env": "very-private", "README.md": "very-private"})
    context.update(guarded.repo, readable_paths=["docs/"])
    for path in ("docs/.env", "README.md"):
        guarded.write_tool(path)
    shown = [
        guarded.json("release", "show", each["id"])["detail"] for each in guarded.json("release", "list")
    ]
    assert [("+x" in detail, "very-private" in detail) for detail in shown] == [(True, False)] * 2


def test_the_engine_keeps_no_api_key(guarded):
    guarded.send(write_payload(guarded, "src/a"), env={"ANTHROPIC_API_KEY": "k3y", "GITHUB_TOKEN": "k3y"})
    environment = Path(f"/proc/{control.pid_of(guarded.repo)}/environ")
    if not environment.exists():
        pytest.skip("no /proc")
    assert b"k3y" not in environment.read_bytes()


def test_a_caller_without_the_token_hears_nothing(guarded):
    guarded.write_tool("src/a")
    file = guarded.repo.state / "engine"
    assert stat.S_IMODE(file.stat().st_mode) == 0o600
    with socket.create_connection(("127.0.0.1", int(file.read_text().split()[0]))) as line:
        line.sendall(b"guess engine status\n")
        assert line.recv(100) == b""


def test_a_stranger_on_a_stale_port_reads_no_payload_and_forges_no_verdict(guarded):
    heard = []
    with socket.create_server(("127.0.0.1", 0)) as stranger:

        def pretend():
            line, _ = stranger.accept()
            line.sendall(b"-\n" * 40)
            with line, line.makefile("rb") as stream:
                heard.append(stream.readline())
                try:
                    heard.append(stream.read())
                except ConnectionResetError:
                    heard.append(b"")

        listening = threading.Thread(target=pretend)
        listening.start()
        (guarded.repo.state / "engine").write_text(f"{stranger.getsockname()[1]} knock proof\n")
        assert "outside" in guarded.write_tool("docs/a").reason
        listening.join()
    assert heard == [f"knock claude PreToolUse {guarded.repo.state}\n".encode(), b""]


def test_the_engine_records_for_agents_but_takes_no_decision_from_them(guarded):
    control.ensure_running(guarded.repo)
    endpoint.ask(guarded.repo.state, "record", b'{"kind": "retrieval", "seq": 1, "query": "refund"}')
    assert guarded.journal("retrieval")[0]["relayed"]
    for operation, payload in [("record", b'{"kind": "request", "status": "approved"}'), ("approve", b"{}")]:
        with pytest.raises(StewardError):
            endpoint.ask(guarded.repo.state, operation, payload)
    assert guarded.json("log", "verify")["ok"]


def test_a_killed_engine_is_replaced_at_the_next_call(guarded):
    guarded.write_tool("src/a")
    os.kill(old := control.pid_of(guarded.repo), signal.SIGKILL)
    wait_for(lambda: control.pid_of(guarded.repo) is None)
    assert guarded.write_tool("src/a").decision == "pass"
    assert control.pid_of(guarded.repo) not in (None, old)


def test_an_upgraded_engine_is_replaced_at_the_next_call(guarded, tmp_path):
    copy = tmp_path / "site/steward"
    for layer in ("core", "hooks"):
        shutil.copytree(Path(server.__file__).parents[2] / layer, copy / layer)
    python = tmp_path / "python"
    python.write_text(f'#!/bin/sh\nshift\nPYTHONPATH={copy.parent} exec {Project.BIN}/python "$@"\n')
    python.chmod(0o755)
    (guarded.repo.state / "python").write_text(f"{python}\n")
    clean = {"PATH": os.environ["PATH"], "HOME": os.environ["HOME"]}

    def reason():
        payload = json.dumps(write_payload(guarded, "docs/a")).encode()
        return subprocess.run(
            [".steward/hook"], input=payload, cwd=guarded.root, env=clean, capture_output=True
        ).stdout

    assert b"Keep your change" in reason()
    rule = copy / "hooks/rules/write_set.py"
    rule.write_text(rule.read_text().replace("Keep your change", "Upgraded"))
    shutil.copy(server.__file__, copy / "hooks/engine/server.py")
    assert b"Upgraded" in reason()


def test_the_engine_exits_when_its_repository_is_gone(guarded, tmp_path):
    guarded.write_tool("src/a")
    state, moved = guarded.repo.state, tmp_path / "moved"
    guarded.root.rename(moved)
    wait_for(lambda: control.pid_of(Project(moved).repo) is None)
    assert not state.exists()


@pytest.mark.parametrize("carry", [shutil.copytree, os.rename])
def test_a_copied_or_moved_repository_is_not_judged_by_the_old_engine(guarded, tmp_path, carry):
    guarded.write_tool("src/a")
    carry(guarded.root, tmp_path / "new")
    new = Project(tmp_path / "new")
    assert new.write_tool("src/a").decision == "pass"
    assert "docs/a is outside agent-1's write set" in new.write_tool("docs/a").reason


def test_with_no_call_id_a_call_after_a_change_of_write_set_is_no_repeat(guarded):
    payload = write_payload(guarded, "docs/a", tool_use_id=None)
    decisions = []
    for writable in ("src/", "docs/", "src/"):
        context.update(guarded.repo, writable_paths=[writable])
        decisions.append(guarded.send(payload).decision)
    assert decisions == ["deny", "pass", "deny"]


def test_with_no_call_id_a_call_after_its_result_is_no_repeat(guarded):
    payload = write_payload(guarded, "docs/a", tool_use_id=None)
    guarded.send(payload)
    answers.approve(guarded.repo, inbox.pending(guarded.repo)[0].id)
    assert guarded.send(payload).decision == "pass"
    guarded.send(payload | {"hook_event_name": "PostToolUse"})
    assert guarded.send(payload).decision == "deny"


def test_a_session_belongs_to_the_worktree_of_its_first_event(guarded):
    guarded.git("worktree", "add", "-q", ".claude/worktrees/w")
    other = Project(guarded.root / ".claude/worktrees/w")
    other.event("SessionStart", session_id="s2")
    guarded.event("SessionStart")
    assert other.write_tool("src/a", session_id="s2").decision == "pass"
    assert "another worktree" in other.bash("touch src/a").reason
    assert "another worktree" in guarded.bash("touch src/a", session_id="s2").reason
    assert guarded.read_tool(".claude/a", session_id="s2").decision == "pass"


@pytest.mark.parametrize("first_event", ["SessionStart", "UserPromptSubmit"])
def test_a_new_clone_gets_its_context_file_only_once(guarded, tmp_path, first_event):
    guarded.commit({".steward/config.yaml": "default_writable: [docs/]"})
    guarded.git("clone", "-q", ".", str(tmp_path / "clone"))
    clone = Project(tmp_path / "clone")
    clone.event(first_event)
    assert [clone.write_tool(path).decision for path in ("docs/a", "src/a")] == ["pass", "deny"]
    assert clone.git("status", "--short") == ""
    (clone.root / ".agent-context.yaml").unlink()
    clone.event("SessionStart", session_id="s2")
    assert "steward agent scope" in clone.write_tool("docs/a", session_id="s2").reason
