"""Calls as each host sends them, through the command that init registered for it."""

import json

import pytest

from steward.hooks.install import worktrees
from steward.hooks.install.hosts import HOSTS
from steward.hooks.install.setup import init
from support.installed import fire, writing
from support.project import Project

CONTENT = {"content": "x"}
EDIT = {"old_string": "a", "new_string": "x"}
PATCH = "*** Begin Patch\n*** Add File: FILE\n+x\n*** End Patch\n"
WRITERS = {
    "claude": {
        "Write": {"file_path": "FILE", **CONTENT},
        "Edit": {"file_path": "FILE", **EDIT},
        "MultiEdit": {"file_path": "FILE", "edits": [EDIT]},
        "NotebookEdit": {"notebook_path": "FILE", "new_source": "x"},
        "Monitor": {"command": "date > FILE"},
    },
    "qoder": {
        "Write": {"file_path": "FILE", **CONTENT},
        "create_file": {"file_path": "FILE", "file_content": "x"},
        "search_replace": {"file_path": "FILE", "replacements": [{"original_text": "a", "new_text": "x"}]},
        "edit_file": {"file_path": "FILE", "code_edit": "x"},
        "delete_file": {"file_path": "FILE"},
        "run_in_terminal": {"command": "touch FILE", "is_background": False},
    },
    "trae": {
        "Write": {"file_path": "FILE", **CONTENT},
        "SearchReplace": {"file_path": "FILE", "old_str": "a", "new_str": "x"},
        "DeleteFile": {"file_paths": ["src/a", "FILE"]},
        "RunCommand": {"command": "touch ../FILE", "cwd": "src", "blocking": True},
    },
    "codex": {"apply_patch": {"command": PATCH}, "Bash": {"command": "touch FILE"}},
    "gemini": {
        "write_file": {"file_path": "FILE", **CONTENT},
        "replace": {"file_path": "FILE", **EDIT},
        "run_shell_command": {"command": "touch ../FILE", "dir_path": "src"},
    },
    "cursor": {
        "Write": {"path": "FILE", "contents": "x"},
        "StrReplace": {"path": "FILE", **EDIT},
        "Delete": {"path": "FILE"},
        "Shell": {"command": "touch ../FILE", "working_directory": "src"},
    },
    "copilot": {
        "Write": {"path": "FILE", "file_text": "x"},
        "Edit": PATCH,
        "replace_string_in_file": {"filePath": "FILE", "oldString": "a", "newString": "x"},
        "Bash": {"command": "touch FILE"},
    },
}
# Each was misjudged by another guard, as its users reported. The write set is src/**.
REPORTED = {
    "cat >src/n.md <<'E'\nrm docs/a\nE": "pass",
    "if :; then echo 'a -> b'; fi": "pass",
    "cp docs/a src/ 2>/dev/null": "pass",
    "date | tee -a src/log": "pass",
    "python3 -c \"open('docs/a','w')\"": "deny",
    "perl -pi -e s/a/b/ docs/a": "deny",
    "cd src && rm ../docs/a": "deny",
    "cd src/absent; touch a": "deny",
    "rm docs/a;" + "$(" * 40: "deny",
}


def aimed_at(path, arguments):
    return json.loads(json.dumps(arguments).replace("FILE", path))


def test_every_writing_tool_of_every_host_keeps_to_the_write_set(project, tmp_path):
    shop = Project.create(tmp_path / "我的 shop")
    init(shop.repo, list(WRITERS), ["src/"], ["write-set"])
    for host, tools in WRITERS.items():
        event = next(name for name, event in HOSTS[host].events.items() if event == "PreToolUse")
        for tool, arguments in tools.items():
            inside, outside = (
                fire(shop, shop.tool_payload(tool, aimed_at(path, arguments), event), host=host)
                for path in ("src/文件", "docs/文件")
            )
            silence = {"permission": "allow"} if host == "cursor" else {}
            assert (inside.code, inside.json, inside.stderr) == (0, silence, ""), (host, tool)
            assert '"deny"' in outside.stdout, (host, tool)
            assert shop.journal("decision")[-1]["reason"].startswith("docs/文件 is outside"), (host, tool)


def test_commands_that_other_guards_misjudged(project):
    init(project.repo, ["claude"], ["src/**"])
    payloads = {command: project.tool_payload("Bash", {"command": command}) for command in REPORTED}
    assert {command: fire(project, payload).decision for command, payload in payloads.items()} == REPORTED


@pytest.mark.parametrize("folder", [".claude/worktrees/w", "../w"])
def test_a_worktree_is_judged_though_the_project_variable_names_the_main_checkout(project, folder):
    init(project.repo, ["claude"], ["src/**"])
    project.git("worktree", "add", "-q", folder)
    linked = Project(project.root / folder)
    worktrees.make_live(linked.repo)
    payloads = [
        linked.payload("SessionStart"),
        linked.tool_payload("Bash", {"command": "touch src/a"}),
        linked.tool_payload("Edit", {"file_path": str(linked.root / "src/a"), **EDIT}),
        linked.tool_payload("Read", {"file_path": str(project.root / ".claude/a")}),
        writing(linked, project.root / "src/a"),
    ]
    began_in_main = {"CLAUDE_PROJECT_DIR": str(project.root)}
    replies = [fire(project, payload, cwd=linked.root, env=began_in_main) for payload in payloads]
    assert [reply.decision for reply in replies] == ["pass", "pass", "pass", "pass", "deny"]
