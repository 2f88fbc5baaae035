import itertools
import json
import time
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest

from steward.hooks.engine import dispatch, memory, records
from steward.hooks.engine.lines import Line


class Agent:
    """Sends calls to an engine in this process, on a clock that the test moves."""

    def __init__(self, project, monkeypatch):
        self.project, self.now, self.ids = project, 1000.0, itertools.count()
        for module in (dispatch, memory, records):
            monkeypatch.setattr(module, "time", SimpleNamespace(monotonic=lambda: self.now))
        self.restart()

    def restart(self):
        self.engine = dispatch.Engine(self.project.repo)

    def send(self, tool, arguments, after=5, **fields):
        """The mark that the call was denied for, the same in lower case for a reminder, or "."."""
        self.now += after
        payload = self.project.tool_payload(tool, arguments, **fields)
        self.said = self.engine.handle(
            Line(len), "claude", payload["hook_event_name"], json.dumps(payload).encode()
        ).stdout
        record = next(memory.reader.newest(self.project.repo.state))
        assert record["kind"] != "alert" and record.get("verdict") != "error", record
        mark = record.get("mark", ".") if record.get("rule") == "batching" else "."
        return mark.lower() if record.get("verdict") == "remind" else mark

    def play(self, script, **fields):
        """Words such as read:a. A leading + puts the call in the step before it."""
        marks = ""
        for word in script.split():
            verb, _, name = word.lstrip("+").partition(":")
            path, text = str(self.project.root / name), f"text {next(self.ids)}"
            tool, arguments = {
                "read": ("Read", {"file_path": path}),
                "page": ("Read", {"file_path": path, "offset": next(self.ids)}),
                "grep": ("Grep", {"pattern": name}),
                "edit": ("Edit", {"file_path": path, "old_string": "a", "new_string": text}),
                "write": ("Write", {"file_path": path, "content": "new"}),
                "look": ("Bash", {"command": f"ls {name}"}),
                "run": ("Bash", {"command": name}),
                "todo": ("TodoWrite", {"todos": []}),
            }[verb]
            marks += self.send(tool, arguments, 0.05 if word[0] == "+" else 5, **fields)
        return marks


@pytest.fixture
def agent(project, monkeypatch):
    project.guard(".")
    project.write({"big.py": "x" * 2049, "small.py": "x" * 2048})
    return Agent(project, monkeypatch)


@pytest.mark.parametrize(
    ("script", "marks"),
    [
        ("read:a read:b read:c", "..A"),
        ("read:a page:a", ".B"),
        ("edit:a.py edit:a.py edit:a.py edit:a.py", ".cc."),
        ("edit:a.py run:pytest edit:a.py", "..c"),
        ("edit:a.py edit:b.py edit:a.py", "..."),
        ("grep:a grep:b grep:c", "..D"),
        ("look:a look:b look:c look:d look:e look:f", "..EEE."),
        ("write:small.py write:new.py write:big.py write:big.py", "..F."),
        ("edit:a.md look:a.md edit:a.md look:a.md edit:a.md", "....I"),
        ("edit:a.md edit:a.md edit:a.md", "..."),
        ("read:a +read:b +read:c +read:d +page:a", "....."),
        ("look:a +look:b +look:c +write:big.py", "...."),
        ("look:a look:b run:make look:c look:d", "....."),
        ("read:a read:b todo read:c", "...."),
        ("read:a read:b read:c read:c read:d", "..A.A"),
        ("look:a look:b look:c look:c +look:d", "..E.."),
    ],
)
def test_marks(agent, script, marks):
    assert agent.play(script) == marks


def test_a_denial_is_short_says_how_to_go_on_and_makes_no_request(agent):
    agent.play("look:a look:b look:c")
    reason = json.loads(agent.said)["hookSpecificOutput"]["permissionDecisionReason"]
    assert len(reason) <= 80
    assert "identical resend passes" in reason
    assert agent.project.json("release", "list") == []


def test_a_slow_call_does_not_split_a_step(agent):
    for name in "abcd":
        arguments = {"command": f"cat {name}"}
        assert agent.send("Bash", arguments, after=0.05, tool_use_id=name) == "."
        agent.send("Bash", arguments, after=9, tool_use_id=name, event="PostToolUse")


def test_a_read_that_the_host_cut_short_may_be_continued(agent):
    arguments = {"file_path": str(agent.project.root / "big.py")}
    agent.send("Read", arguments, tool_use_id="t")
    response = {"type": "text", "file": {"numLines": 2000, "startLine": 1, "totalLines": 5000}}
    agent.send("Read", arguments, after=0, tool_use_id="t", event="PostToolUse", tool_response=response)
    assert agent.play("page:big.py") == "."


def test_subagents_count_apart_and_no_session_id_is_silent(agent):
    assert [agent.play(f"read:{number}", agent_id=f"a{number}") for number in range(5)] == ["."] * 5
    assert agent.play("read:a read:b read:c write:big.py", session_id="") == "...."


def test_streaks_and_limits_outlive_the_engine(agent, monkeypatch):
    assert agent.play("look:a look:b") == ".."
    agent.restart()
    assert agent.play("look:c look:d look:e") == "EEE"
    monkeypatch.setattr(memory, "RECORDS_READ_BACK", 0)
    agent.restart()
    assert agent.play("look:f look:g look:h look:i") == "...."


def test_thresholds_and_modes_are_settings(agent):
    agent.project.write(
        {".steward/config.yaml": "batching: {thresholds: {D: 2}, modes: {A: off, E: remind}}"}
    )
    assert agent.play("grep:a grep:b read:a read:b read:c look:a look:b look:c") == ".D.....e"


def test_through_the_launcher_on_the_real_clock(project):
    project.guard(".", config="batching: {step_seconds: 0.05}")
    decisions = []
    for name in "abcc":
        decisions.append(project.read_tool(name).decision)
        time.sleep(0.06)
    assert decisions == ["pass", "pass", "deny", "pass"]


@pytest.mark.parametrize("resident", ["1", "0"])
def test_calls_that_are_judged_at_the_same_moment_are_one_step(project, resident):
    project.guard(".", config="batching: {step_seconds: 60}")
    payloads = [project.tool_payload("Read", {"file_path": name}) for name in "abcdef"]
    with ThreadPoolExecutor(6) as pool:
        replies = list(
            pool.map(lambda each: project.send(each, env={"STEWARD_RESIDENT": resident}), payloads)
        )
    assert {reply.decision for reply in replies} == {"pass"}
    assert [record["step"] for record in project.journal("decision")].count("new") <= 1


def test_no_real_call_is_denied_for_a_streak_within_one_response(agent, shared_data):
    agent.project.write(
        {
            ".steward/config.yaml": "rules: {write-set: off, secrets: off, destructive: off, self: off}\n"
            "batching: {max_denials: 9999}"
        }
    )
    calls = [
        json.loads(line) for line in (shared_data / "agents/agent-sessions.jsonl").read_text().splitlines()
    ]
    denied = within_one_response = 0
    for session, its_calls in itertools.groupby(calls, lambda call: call["session"]):
        seen, clock = [], 0
        for call in its_calls:
            tool, arguments = call["tool"].capitalize(), call["input"]
            path = arguments.get("file_path") or arguments.get("path")
            if tool in ("Read", "Edit", "Write"):
                arguments = {
                    **arguments,
                    "file_path": path or "x",
                    "old_string": "",
                    "new_string": "",
                    "content": "",
                }
            elif tool == "Bash":
                arguments = {"command": arguments.get("command", "x")}
            mark = agent.send(tool, arguments, after=call["t"] - clock, session_id=session)
            clock = call["t"]
            seen.append(call["response"])
            if mark.isupper():
                denied += 1
                within_one_response += len(set(seen[-2 if mark == "B" else -3 :])) == 1
    assert denied > 100
    assert within_one_response == 0
