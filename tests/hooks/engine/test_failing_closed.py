import json
import os
import shutil
import signal
import subprocess
import sys

import pytest

from steward.core import config, locks
from steward.hooks.engine import control
from support.project import Project

BATCHING_ONLY = json.dumps(
    {"rules": {name: "off" for name in config.RuleName.__args__ if name != "batching"}}
)
CALL = b'{"session_id": "s", "hook_event_name": "PreToolUse", "tool_name": "Write", "tool_input": '
BAD_PAYLOADS = {
    "is empty": b"",
    "is cut off": CALL + b'{"file_path": "src/a", "cont',
    "not UTF-8 JSON": b"\xff\xfe{\x00}\x00",
    "not a JSON object": b"[]",
    "limit of 100 levels": CALL + b"[" * 101 + b"]" * 101 + b"}",
    "deeper than the limit": b"[" * 500_000,
    "limit of 32 MiB": CALL + b'"' + b"x" * 34_000_000 + b'"}',
    "file_path": CALL + b'{"file_path": 7}}',
}


@pytest.mark.parametrize("said", BAD_PAYLOADS)
def test_a_bad_payload_is_denied_cold_and_warm_with_an_alert(guarded, said):
    for _ in range(2):
        reply = guarded.send(BAD_PAYLOADS[said])
        assert (reply.code, reply.decision) == (0, "deny")
        assert said in reply.reason
    assert [each["verdict"] for each in guarded.journal("decision")] == ["error"] * 2
    assert len(guarded.journal("alert")) == 2
    assert guarded.write_tool("src/a").decision == "pass"


@pytest.mark.parametrize("event", ["UserPromptSubmit", "Stop", "PostToolUse", "SessionStart"])
def test_other_events_never_trap_the_user(guarded, event):
    reply = guarded.send(b"{broken", event)
    assert (reply.code, reply.stdout) == (0, "")
    assert guarded.journal("alert")[0]["event"] == event


def test_with_batching_alone_a_bad_payload_is_silent_but_journalled(project):
    project.guard(".", config=BATCHING_ONLY)
    reply = project.send(b"{broken")
    assert (reply.code, reply.stdout, reply.stderr) == (0, "", "")
    assert "cut off" in project.journal("alert")[0]["reason"]


def test_a_broken_config_lets_only_safe_reads_go_on(guarded):
    guarded.write({".steward/config.yaml": "rules:\n  self: [off", ".env": "A=1"})
    assert "config.yaml:2" in guarded.write_tool("src/a").reason
    assert [guarded.bash(command).decision for command in ("cat src/a", "make", "cat .env")] == [
        "pass",
        "deny",
        "deny",
    ]
    assert guarded.event("UserPromptSubmit", prompt="hello").decision == "pass"


def test_a_hung_engine_is_a_denial_and_then_a_new_engine(guarded):
    guarded.write_tool("src/a")
    os.kill(control.pid_of(guarded.repo), signal.SIGSTOP)
    reply = guarded.write_tool("src/a")
    assert reply.decision == "deny"
    assert "engine hung" in reply.reason
    assert "engine hung" in guarded.journal("alert")[0]["reason"]
    assert guarded.write_tool("src/a").decision == "pass"


def test_a_call_that_the_launcher_gave_up_on_is_not_journalled_as_passed(guarded):
    unread, answers = os.pipe()
    os.close(unread)
    payload = guarded.tool_payload("Write", {"file_path": str(guarded.root / "src/a"), "content": ""})
    subprocess.run(
        [*control.COMMAND, "claude", "PreToolUse", guarded.root, "", "absent"],
        input=json.dumps(payload).encode(),
        stdout=answers,
        env=os.environ | {"STEWARD_RESIDENT": "0"},
    )
    os.close(answers)
    assert [record["verdict"] for record in guarded.journal("decision")] == ["error"]
    assert "too late" in guarded.journal("alert")[0]["reason"]


def test_a_journal_that_stays_locked_is_a_denial(guarded):
    guarded.write_tool("src/a")
    with locks.locked(guarded.repo.state / "journal.head"):
        assert "Another process holds" in guarded.write_tool("src/a").reason


def test_an_unwritable_journal_is_a_denial(guarded):
    shutil.rmtree(guarded.repo.state / "journal")
    (guarded.repo.state / "journal").touch()
    assert "journal: Not a directory" in guarded.write_tool("src/a").reason


def test_a_damaged_store_is_a_denial_that_says_how_to_mend_it(guarded):
    (guarded.repo.state / "store.sqlite").write_bytes(b"junk" * 5000)
    assert "Move it away" in guarded.write_tool("src/a").reason
    assert "Move it away" in guarded.steward("release", "list", code=1).stderr


@pytest.mark.parametrize("python", ["/absent/python", shutil.which("false")])
def test_a_teammate_without_steward_is_told_what_to_do(guarded, python):
    (guarded.repo.state / "python").write_text(f"{python}\n")
    bare = {"PATH": os.defpath}
    payload = guarded.tool_payload("Bash", {"command": "ls"})
    assert "STEWARD_OFF=1" in guarded.send(payload, env=bare).reason
    assert guarded.send(payload, host="cursor", env=bare).json["permission"] == "deny"
    assert guarded.send(payload, host="copilot", env=bare).code == 2
    assert guarded.send(guarded.payload("UserPromptSubmit", prompt="x"), env=bare).stdout == ""
    assert guarded.send(payload, env=bare | {"STEWARD_OFF": "1"}).stdout == ""


def on_a_full_disk(folder):
    """Runs in a mount namespace of its own, with a small file system on `folder`."""
    project = Project.create(f"{folder}/shop")
    project.steward("init", "--writable", "src/")
    for path in ("docs/a", "docs/b"):
        project.write_tool(path)
    first, second = (request["id"] for request in project.json("release", "list"))

    def fill():
        subprocess.run(f"cat /dev/zero >> {folder}/filler", shell=True, capture_output=True)

    fill()
    replies = [project.write_tool(f"src/{number}") for number in range(20)]
    assert "No space left" in replies[-1].reason or "full" in replies[-1].reason, replies[-1]
    project.steward("release", "list")
    for command in (
        ("release", "approve", first),
        ("log", "prune", "--before", "1d"),
        ("release", "reject", second),
    ):
        project.steward(*command)
        project.steward("engine", "stop")
        fill()
    project.steward("uninstall")
    os.unlink(f"{folder}/filler")
    assert project.json("log", "verify")["ok"]
    passed = [each for each in project.journal("decision") if each["verdict"] == "pass"]
    assert len(passed) == sum(reply.decision == "pass" for reply in replies)


def test_a_full_disk_denies_calls_but_stops_no_steward(tmp_path):
    isolated = ["unshare", "--map-root-user", "--mount", "--pid", "--fork", "sh", "-c"]
    mount = f"mount -t tmpfs -o size=12m none {tmp_path}"
    if not shutil.which("unshare") or subprocess.run([*isolated, mount], capture_output=True).returncode:
        pytest.skip("cannot mount a small file system here")
    environment = os.environ | {
        "PYTHONPATH": os.path.dirname(os.path.dirname(sys.modules["support"].__file__))
    }
    done = subprocess.run(
        [*isolated, f"{mount} && {sys.executable} {__file__} {tmp_path}"],
        env=environment,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr


if __name__ == "__main__":
    on_a_full_disk(sys.argv[1])
