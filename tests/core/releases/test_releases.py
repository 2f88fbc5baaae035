"""Requests and releases, through the real launcher and the real command."""

import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from steward.core import context
from steward.core.releases import answers, attendance, inbox
from steward.hooks.engine import control
from support.project import wait_for


def blocked(project, path="docs/a", content="x\n", **fields):
    reply = project.write_tool(path, content, **fields)
    assert reply.decision == "deny"
    request = inbox.pending(project.repo)[-1]
    assert f"steward release approve {request.id}" in reply.reason
    return request.id


@pytest.fixture
def console(guarded):
    presence = attendance.Presence(guarded.repo)
    yield presence
    if attendance.console_is_open(guarded.repo):
        presence.close()


@pytest.fixture
def hold(guarded, console):
    """Send a write that is held. Gives the future reply and the request's id."""
    with ThreadPoolExecutor() as pool:

        def send():
            reply = pool.submit(guarded.write_tool, "docs/a")
            held = wait_for(lambda: [each for each in inbox.pending(guarded.repo) if each.is_held])
            return reply, held[0].id

        yield send


def test_one_request_for_each_distinct_call(guarded):
    for description in ("first", "second"):
        guarded.tool("Bash", {"command": "rm docs/a", "description": description})
    guarded.bash("rm README.md")
    listed = guarded.json("release", "list")
    assert [(each["kind"], each["subject"], each["rule"]) for each in listed] == [
        ("call", "rm docs/a", "write-set"),
        ("call", "rm README.md", "write-set"),
    ]


def test_once_passes_the_identical_call_once(guarded):
    request = blocked(guarded)
    guarded.steward("release", "approve", request, "--note", "needed")
    assert "approved" in guarded.read_tool("src/a").context
    assert guarded.write_tool("docs/a", "changed\n").decision == "deny"
    assert guarded.write_tool("docs/a").decision == "pass"
    assert guarded.write_tool("docs/a").decision == "deny"
    assert [each["verdict"] for each in guarded.journal("decision")] == [
        "deny",
        "pass",
        "deny",
        "released",
        "deny",
    ]
    answer = next(each for each in guarded.journal("request") if each["status"] == "approved")
    assert (answer["answered_by"], answer["note"]) == ("Steward <steward@example.com>", "needed")


def test_a_release_holds_only_in_its_worktree(guarded, tmp_path):
    guarded.bash("touch new")
    answers.approve(guarded.repo, inbox.pending(guarded.repo)[0].id)
    guarded.git("worktree", "add", "-q", str(tmp_path / "other"))
    other = type(guarded)(tmp_path / "other")
    context.create(other.repo, ["src/"])
    assert other.bash("touch new", session_id="s2").decision == "deny"
    assert guarded.bash("touch new").decision == "pass"


def test_session_scope_lasts_for_those_paths_in_that_session_until_revoked(guarded):
    request = blocked(guarded)
    guarded.steward("release", "approve", request, "--scope", "session")
    assert guarded.write_tool("docs/a", "other\n").decision == "pass"
    assert guarded.bash("echo again >> docs/a").decision == "pass"
    assert guarded.write_tool("docs/b").decision == "deny"
    assert guarded.write_tool("docs/a", "other\n", session_id="s2").decision == "deny"
    guarded.steward("release", "revoke", request)
    assert guarded.write_tool("docs/a").decision == "deny"


def test_path_scope_widens_the_write_set_and_settles_what_it_covers(guarded):
    first, _, elsewhere = blocked(guarded), blocked(guarded, "docs/b"), blocked(guarded, "README.md")
    assert "does not hold" in guarded.steward("release", "approve", first, "--path", "api/", code=1).stderr
    guarded.steward("release", "approve", first, "--scope", "path", "--path", "docs")
    assert context.load(guarded.repo).writable_paths == ["src/", "docs/"]
    assert [each.id for each in inbox.pending(guarded.repo)] == [elsewhere]
    assert guarded.write_tool("docs/c").decision == "pass"
    guarded.steward("release", "revoke", first)
    assert context.load(guarded.repo).writable_paths == ["src/"]
    assert guarded.write_tool("docs/b").decision == "deny"


def test_a_file_named_like_a_glob_widens_nothing_else(guarded):
    answers.approve(guarded.repo, blocked(guarded, "docs/**"), "path")
    assert guarded.write_tool("docs/**").decision == "pass"
    assert guarded.write_tool("docs/a").decision == "deny"


def test_a_release_lifts_only_the_rules_that_it_showed(guarded):
    answers.approve(guarded.repo, blocked(guarded))
    guarded.write(
        {".steward/config.yaml": "team_rules: [{name: frozen, path: docs/, message: Docs are frozen.}]"}
    )
    assert "Docs are frozen" in guarded.write_tool("docs/a").reason


def test_a_rejections_note_reaches_the_agent_once(guarded):
    guarded.steward("release", "reject", blocked(guarded), "--note", "用 src/ instead")
    assert "用 src/ instead" in guarded.event("UserPromptSubmit", prompt="go on").context
    assert guarded.read_tool("src/a").context == ""


def test_a_request_shows_its_diff_masked_until_it_is_answered(guarded):
    request = blocked(guarded, content="a\npassword = 'hunter22'\n")
    shown = guarded.json("release", "show", request)
    assert "+password = '[masked]'" in shown["detail"]
    assert shown["masked"]
    answers.reject(guarded.repo, request)
    assert guarded.json("release", "show", request)["detail"] == ""
    assert not any(
        b"hunter22" in file.read_bytes() for file in guarded.repo.state.rglob("*") if file.is_file()
    )


def test_a_huge_blocked_write_makes_a_request_that_says_it_was_cut(guarded):
    assert "release approve" in guarded.write_tool("docs/a", "x y\n" * 2_000_000).reason
    assert inbox.pending(guarded.repo)[0].detail.endswith("too long to be kept.]")


def test_the_identical_write_passes_after_the_agent_has_changed_folder(guarded):
    guarded.write_tool("docs/a")
    answers.approve(guarded.repo, inbox.pending(guarded.repo)[0].id)
    assert guarded.write_tool("docs/a", cwd=str(guarded.root / "src")).decision == "pass"


def test_a_sessions_approval_does_not_mark_other_calls_as_released(guarded):
    guarded.write_tool("docs/a")
    answers.approve(guarded.repo, inbox.pending(guarded.repo)[0].id, "session")
    guarded.write_tool("src/a")
    assert guarded.journal("decision")[-1]["verdict"] == "pass"


def test_a_question_is_closed_though_the_command_changed_folder(guarded):
    call = guarded.tool_payload("Bash", {"command": "cd src && touch /opt/a"})
    assert guarded.send(call).decision == "ask"
    guarded.send(call | {"hook_event_name": "PostToolUse", "cwd": str(guarded.root / "src")})
    assert inbox.pending(guarded.repo) == []


def test_an_edit_is_shown_at_its_place_in_the_file(guarded):
    guarded.write({"docs/a": "".join(f"line {number}\n" for number in range(1, 10))})
    guarded.tool(
        "Edit", {"file_path": str(guarded.root / "docs/a"), "old_string": "ne 8", "new_string": "fe 8"}
    )
    assert (
        "@@ -5,5 +5,5 @@\n line 5\n line 6\n line 7\n-line 8\n+life 8\n"
        in inbox.pending(guarded.repo)[0].detail
    )


def test_a_request_expires_after_a_day(guarded, monkeypatch):
    request = blocked(guarded)
    tomorrow = time.time() + 24 * 3600 + 1
    monkeypatch.setattr(time, "time", lambda: tomorrow)
    assert inbox.pending(guarded.repo) == []
    with pytest.raises(answers.AlreadyAnswered, match="expired"):
        answers.approve(guarded.repo, request)


def test_of_racing_answers_one_wins(guarded):
    request = blocked(guarded)
    racers = [
        subprocess.Popen(
            ["steward", "release", verb, request], cwd=guarded.root, stderr=subprocess.PIPE, text=True
        )
        for verb in ("approve", "reject") * 2
    ]
    said = [racer.communicate()[1] for racer in racers]
    assert sorted(racer.returncode for racer in racers) == [0, 1, 1, 1]
    assert sum("was already" in text for text in said) == 3


def test_racing_resends_use_one_approval_once(guarded):
    answers.approve(guarded.repo, blocked(guarded))
    with ThreadPoolExecutor(8) as pool:
        replies = list(pool.map(lambda _: guarded.write_tool("docs/a").decision, range(8)))
    assert replies.count("pass") == 1


def test_an_agents_shell_cannot_answer(guarded):
    request = blocked(guarded)
    done = guarded.steward("release", "approve", request, env={"CLAUDECODE": "1"}, code=1)
    assert "agent's shell" in done.stderr
    assert inbox.get(guarded.repo, request).status == "pending"


def test_a_held_call_runs_when_approved_and_delays_no_other(guarded, hold):
    reply, request = hold()
    assert guarded.write_tool("src/a", session_id="s2").decision == "pass"
    assert not reply.done()
    answers.approve(guarded.repo, request)
    assert (reply.result().decision, reply.result().stdout) == ("pass", "")
    assert guarded.journal("decision")[-1]["verdict"] == "released"
    assert guarded.read_tool("src/a").context == ""


def test_with_no_call_id_a_rejected_call_that_fired_twice_is_not_held_again(guarded, console):
    payload = guarded.tool_payload("Bash", {"command": "rm docs/a"}, tool_use_id=None)
    with ThreadPoolExecutor() as pool:
        replies = [pool.submit(guarded.send, payload) for _ in range(2)]
        (request,) = wait_for(lambda: inbox.pending(guarded.repo))
        wait_for(lambda: control.status(guarded.repo).calls == 2)
        answers.reject(guarded.repo, request.id, "not today")
        assert all("not today" in reply.result().reason for reply in replies)


def test_a_hold_outlasts_the_deadline_for_a_hung_engine(guarded, hold):
    reply, request = hold()
    time.sleep(11)
    answers.reject(guarded.repo, request, "not today")
    assert "not today" in reply.result().reason


def test_a_hold_survives_the_engines_death(guarded, hold):
    reply, request = hold()
    guarded.steward("engine", "stop")
    answers.approve(guarded.repo, request, "path")
    assert reply.result().decision == "pass"
    assert len(guarded.journal("decision")) == 1


def test_closing_the_last_console_ends_the_hold(guarded, hold, console):
    reply, request = hold()
    console.close()
    assert reply.result().decision == "deny"
    assert not inbox.get(guarded.repo, request).is_held


def test_after_a_lapse_the_steward_is_away_until_a_key_is_pressed(guarded, console):
    guarded.write({".steward/config.yaml": "hold_seconds: 0.2"})
    for path in ("docs/1", "docs/2"):
        blocked(guarded, path)
    console.key_pressed()
    blocked(guarded, "docs/3")
    assert ["held_ms" in each for each in guarded.journal("decision")] == [True, False, True]


def test_alone_the_hosts_own_prompt_decides_paths_outside(guarded):
    call = {"tool": "Write", "tool_input": {"file_path": "/opt/x", "content": ""}, "tool_use_id": "t"}
    assert guarded.send(guarded.tool_payload(**call)).decision == "ask"
    guarded.send(guarded.tool_payload(**call, event="PostToolUse"))
    assert inbox.pending(guarded.repo) == []
