import ast
import json
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]
MAY_IMPORT = {"core": {"core"}, "hooks": {"hooks", "core"}, "console": {"console", "hooks", "core", "themes"}}


def layers_imported(file):
    package = file.relative_to(ROOT).parts[:-1]
    for node in ast.walk(ast.parse(file.read_text("utf-8"))):
        if isinstance(node, ast.ImportFrom) and node.level:
            base = [*package[: len(package) - node.level + 1], *(node.module or "").split(".")]
            yield from [base[0]] if base[0] else (alias.name for alias in node.names)
        elif isinstance(node, ast.Import | ast.ImportFrom):
            names = (
                [node.module] if isinstance(node, ast.ImportFrom) else [alias.name for alias in node.names]
            )
            yield from (f"absolute {name}" for name in names if name.partition(".")[0] == "steward")


@pytest.mark.parametrize("layer", MAY_IMPORT)
def test_imports_go_one_way(layer):
    files = list((ROOT / layer).rglob("*.py"))
    wrong = {
        (str(file), found)
        for file in files
        for found in layers_imported(file)
        if found not in MAY_IMPORT[layer]
    }
    assert files
    assert wrong == set()


def heavy_modules_after(code):
    heavy = "{'textual', 'rich', 'git', 'sqlglot', 'httpx2', 'mcp', 'graphql', 'tree_sitter', 'click'}"
    probe = f"import sys\n{code}\nprint(*sorted({heavy} & set(sys.modules)))"
    return subprocess.run(
        [sys.executable, "-c", probe], capture_output=True, text=True, check=True
    ).stdout.split()


JUDGE = """
from steward.core import repo
from steward.hooks.engine import dispatch, lines, server
engine = dispatch.Engine(repo.require({root!r}))
for payload in {payloads!r}:
    engine.handle(lines.Line(len), "claude", "Other", payload)
"""


def test_the_hook_path_stays_headless(guarded):
    calls = [
        ("Write", {"file_path": str(guarded.root / "src/migrations/1.sql"), "content": "DROP TABLE a;"}),
        ("Write", {"file_path": str(guarded.root / "docs/a"), "content": ""}),
        ("Bash", {"command": "make && git push"}),
    ]
    events = [
        guarded.payload("SessionStart"),
        guarded.payload("UserPromptSubmit", prompt="Add refunds"),
        *(guarded.tool_payload(*call, event) for call in calls for event in ("PreToolUse", "PostToolUse")),
        guarded.payload("Stop"),
    ]
    payloads = [json.dumps(event).encode() for event in events]
    assert heavy_modules_after(JUDGE.format(root=str(guarded.root), payloads=payloads)) == []
    assert [each["verdict"] for each in guarded.journal("decision")] == ["remind", "deny", "pass"]


def test_loading_any_command_imports_only_click():
    every_command = "[main.steward.get_command(None, name) for name in main.steward.list_commands(None)]"
    assert heavy_modules_after(f"from steward.console.cli import main; {every_command}") == ["click"]
