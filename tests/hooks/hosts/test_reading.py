import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from steward.core.errors import StewardError
from steward.hooks.call import FileChange, FileLook
from steward.hooks.hosts.registry import HOSTS, adapter_for

PATCH = "*** Begin Patch\n*** Add File: a\n+x\n*** Update File: b\n*** Move to: c\n*** Delete File: d\n*** End Patch"


def read(host, payload, event="PreToolUse"):
    return adapter_for(host, payload).read(payload, event)


def tool(host, name, args, event="PreToolUse", **fields):
    return read(host, {"cwd": "/repo", "tool_name": name, "tool_input": args, **fields}, event)


def recorded(host):
    lines = (Path(__file__).with_name("fixtures") / f"{host}.jsonl").read_text().splitlines()
    return [json.loads(line) for line in lines]


@pytest.mark.parametrize("host", ["claude", "codex", "gemini", "copilot", "opencode"])
def test_a_recorded_session_is_understood(host):
    calls = [read(host, payload, "Other") for payload in recorded(host)]
    assert [call.event for call in calls[:2] + calls[-2:]] == [
        "SessionStart",
        "UserPromptSubmit",
        "Stop",
        "SessionEnd",
    ]
    assert all(call.host == host and call.session and call.cwd.startswith("/repo") for call in calls)
    assert "steps" in calls[1].prompt
    assert calls[2].changes[0].content in ("one\n", "x\n")
    assert all(call.action != "unknown" for call in calls)
    assert any(call.failed for call in calls) == (host != "codex")  # Codex does not say
    assert not calls[3].failed


@pytest.mark.parametrize(
    ("host", "name", "args", "action", "paths"),
    [
        ("claude", "NotebookEdit", {"notebook_path": "a", "new_source": "x"}, "edit", "a"),
        ("claude", "MultiEdit", {"file_path": "a", "edits": [{"new_string": "x"}] * 2}, "edit", "aa"),
        ("qoder", "Write", {"file_path": "a", "content": "x"}, "write", "a"),
        ("qoder", "Write", {"file_path": "a", "path": "b", "content": "x"}, "write", "ab"),
        ("qoder", "create_file", {"file_path": "a", "content": "x"}, "write", "a"),
        ("qoder", "SearchReplace", {"file_path": "a", "replacements": [{"new_text": "x"}]}, "edit", "a"),
        ("qoder", "edit_file", {"file_path": "a", "code_edit": "x"}, "edit", "a"),
        ("qoder", "delete_file", {"file_path": "a"}, "edit", "a"),
        ("trae", "SearchReplace", {"file_path": "a", "old_str": "o", "new_str": "x"}, "edit", "a"),
        ("trae", "DeleteFile", {"file_paths": ["a", "b"]}, "edit", "ab"),
        ("trae", "Edit", {"file_paths": ["a", "b"]}, "edit", "ab"),
        ("trae", "Edit", {"patch": PATCH}, "edit", "abcd"),
        ("codex", "apply_patch", {"command": PATCH}, "edit", "abcd"),
        ("cursor", "Write", {"path": "a", "contents": "x"}, "write", "a"),
        ("cursor", "Write", {"file_path": "a", "old_string": "o", "new_string": "x"}, "edit", "a"),
        ("cursor", "Delete", {"file_path": "a"}, "edit", "a"),
        ("cursor", "ApplyPatch", PATCH, "edit", "abcd"),
        ("copilot", "Edit", PATCH, "edit", "abcd"),
        ("copilot", "Edit", {"command": "create", "path": "a", "file_text": "x"}, "write", "a"),
        ("copilot", "Edit", {"command": "view", "path": "a"}, "read", ""),
        ("copilot", "create", '{"path": "a", "file_text": "x"}', "write", "a"),
        ("copilot", "create_file", {"filePath": "a", "content": "x"}, "write", "a"),
        (
            "copilot",
            "multi_replace_string_in_file",
            {"replacements": [{"filePath": p} for p in "ab"]},
            "edit",
            "ab",
        ),
        ("copilot", "edit_notebook_file", {"filePath": "a", "newCode": ["x", "y"]}, "edit", "a"),
        ("copilot", "editFiles", {"files": ["a", "b"]}, "edit", "ab"),
        ("copilot", "apply_patch", {"input": PATCH}, "edit", "abcd"),
        ("copilot", "create_directory", {"dirPath": "a"}, "edit", "a"),
        ("opencode", "write", {"filePath": "a", "content": "x"}, "write", "a"),
        ("opencode", "patch", {"patchText": PATCH}, "edit", "abcd"),
    ],
)
def test_every_file_that_a_tool_changes_is_named(host, name, args, action, paths):
    call = tool(host, name, args)
    assert (call.action, [change.path for change in call.changes]) == (action, list(paths))


def test_a_move_deletes_the_old_name():
    changes = tool("codex", "apply_patch", {"command": PATCH}).changes
    assert [change.delete for change in changes] == [False, True, False, True]
    assert changes[0] == FileChange("a", "x\n", "")


@pytest.mark.parametrize(
    ("host", "name", "args", "workdir", "background"),
    [
        (
            "claude",
            "Bash",
            {"command": "ls", "cwd": "ignored by Claude", "run_in_background": True},
            "",
            True,
        ),
        ("claude", "Monitor", {"command": "ls"}, "", True),
        ("qoder", "run_in_terminal", {"command": "ls", "is_background": False}, "", False),
        ("trae", "RunCommand", {"command": "ls", "cwd": "sub", "blocking": False}, "sub", True),
        ("trae", "RunCommand", {"cmd": "ls", "workdir": "sub"}, "sub", False),
        ("gemini", "run_shell_command", {"command": "ls", "dir_path": "sub"}, "sub", False),
        ("cursor", "Shell", {"command": "ls", "working_directory": "sub"}, "sub", False),
        ("copilot", "Bash", {"command": "ls", "mode": "async"}, "", True),
        ("opencode", "shell", {"command": "ls", "workdir": "sub"}, "sub", False),
    ],
)
def test_commands(host, name, args, workdir, background):
    call = tool(host, name, args)
    assert (call.action, call.command, call.workdir, call.background) == ("shell", "ls", workdir, background)


def test_reads_and_searches():
    assert tool("claude", "Read", {"file_path": "a", "offset": 9}).looks == [FileLook("a")]
    assert tool("claude", "Grep", {"pattern": "x"}).looks == [FileLook(".")]
    assert tool("trae", "LS", {"path": "a"}).looks == [FileLook("a", names_only=True)]
    assert tool("copilot", "Grep", {"paths": ["a", "b"]}).looks == [FileLook("a"), FileLook("b")]


@pytest.mark.parametrize(
    ("host", "name", "response", "truncated"),
    [
        ("claude", "Read", {"file": {"startLine": 1, "numLines": 2000, "totalLines": 2001}}, True),
        ("claude", "Read", {"file": {"startLine": 1, "numLines": 2, "totalLines": 2}}, False),
        ("gemini", "read_file", {"llmContent": "\nIMPORTANT: The file content has been truncated."}, True),
        ("opencode", "read", {"truncated": True}, True),
    ],
)
def test_a_read_that_was_cut_short(host, name, response, truncated):
    call = tool(host, name, {"file_path": "a", "path": "a"}, "PostToolUse", tool_response=response)
    assert call.truncated == truncated


@pytest.mark.parametrize(
    ("host", "name", "asked", "response"),
    [
        ("claude", "Read", {"limit": 50}, {"file": {"startLine": 1, "numLines": 50, "totalLines": 90}}),
        ("gemini", "read_file", {"end_line": 50}, {"llmContent": "The file content has been truncated."}),
        ("opencode", "read", {"limit": 50}, {"truncated": True}),
    ],
)
def test_a_range_that_the_agent_chose_was_not_cut_short(host, name, asked, response):
    arguments = {"file_path": "a", "path": "a", **asked}
    assert not tool(host, name, arguments, "PostToolUse", tool_response=response).truncated


@pytest.mark.parametrize("host", HOSTS)
def test_a_tool_name_borrowed_from_another_host_is_known(host):
    assert tool(host, "NotebookEdit", {"notebook_path": "a"}).changes[0].path == "a"
    assert tool(host, "Bash", {"command": "ls"}).command == "ls"


def test_the_hosts_worktree_tools_move_the_session():
    response = {"worktreePath": "/repo/w", "originalCwd": "/repo"}
    assert tool("claude", "EnterWorktree", {}, "PostToolUse", tool_response=response).moved_to == "/repo/w"
    assert tool("claude", "ExitWorktree", {}, "PostToolUse", tool_response=response).moved_to == "/repo"
    assert not tool("claude", "EnterWorktree", {}, hook_event_name="PostToolUseFailure").moved_to


@pytest.mark.parametrize("host", HOSTS)
def test_a_tool_that_is_not_known_might_do_anything(host):
    assert tool(host, "mcp__files__shred", {"path": "a"}).action == "unknown"
    assert tool(host, "mcp__steward__search_knowledge", {}).action == "inert"


@pytest.mark.parametrize(
    ("name", "args", "field"),
    [
        ("Write", {"content": "x"}, "file_path"),
        ("Write", {"file_path": ""}, "file_path"),
        ("Write", {"file_path": ["a"]}, "file_path"),
        ("Write", {"file_path": "a\0b"}, "file_path"),
        ("Write", {"file_path": "a", "content": 1}, "content"),
        ("Write", "a", "tool_input"),
        ("MultiEdit", {"file_path": "a", "edits": "x"}, "edits"),
        ("Bash", {}, "command"),
        ("Bash", {"command": ["rm", "a"]}, "command"),
        ("apply_patch", {"command": "prose"}, "names no file"),
        ("", {}, "tool_name"),
    ],
)
def test_a_call_that_cannot_be_understood_is_refused_by_its_field(name, args, field):
    with pytest.raises(StewardError, match=field):
        tool("claude", name, args)


@pytest.mark.parametrize(
    ("tell", "host"),
    [
        ({}, "claude"),
        ({"cursor_version": "3", "workspace_roots": []}, "cursor"),
        ({"workspace_roots": ["/repo"], "llm_tool_name": "Write"}, "trae"),
        ({"tool_name": "RunCommand"}, "trae"),
        ({"timestamp": "2027-01-05T00:00:00Z"}, "copilot"),
        ({"timestamp": "2027-01-05T00:00:00Z", "hook_event_name": "BeforeTool"}, "gemini"),
    ],
)
def test_another_host_that_runs_claudes_hooks_is_known_by_its_payload(tell, host):
    assert adapter_for("claude", tell).name == host


def test_cursor_names_its_session_and_folder_its_own_way():
    payload = {
        "hook_event_name": "stop",
        "conversation_id": "c",
        "workspace_roots": ["/repo"],
        "loop_count": 1,
    }
    call = read("cursor", payload, "Stop")
    assert (call.event, call.session, call.cwd, call.stop_repeated) == ("Stop", "c", "/repo", True)


def test_an_unknown_event_name_does_not_get_a_tool_call_past():
    assert tool("claude", "Bash", {"command": "ls"}, hook_event_name="Novel").event == "PreToolUse"
    assert read("claude", {"hook_event_name": "Novel"}, "Stop").event == "Other"


KEYS = [
    "tool_name",
    "tool_input",
    "tool_response",
    "hook_event_name",
    "cwd",
    "file_path",
    "path",
    "edits",
    "command",
    "file",
    "toolArgs",
]
WORDS = [
    "Write",
    "Edit",
    "Bash",
    "Read",
    "Grep",
    "apply_patch",
    "write",
    "replace",
    "PostToolUse",
    "{",
    PATCH,
]
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.sampled_from(WORDS),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(KEYS), inner, max_size=4),
    max_leaves=8,
)


@given(
    st.sampled_from(HOSTS),
    st.sampled_from(WORDS),
    VALUES,
    st.dictionaries(st.sampled_from(KEYS), VALUES, max_size=2),
)
def test_any_payload_gives_a_call_or_a_clear_error(host, name, args, more):
    try:
        call = read(host, {"tool_name": name, "tool_input": args, **more})
    except StewardError:
        return
    assert call.action not in ("write", "edit") or all(
        isinstance(each.path, str) for each in call.changes or [0]
    )
