import os

import pytest

from steward.core import context, repo
from steward.hooks import judging
from steward.hooks.call import Call


def objections(project, command):
    call = Call(
        host="claude", event="PreToolUse", cwd=str(project.root), tool="Bash", action="shell", command=command
    )
    return judging.dry_run(repo.require(project.root), call)[1]


def is_denied(project, command):
    return any(objection.rule == "write-set" for objection in objections(project, command))


def test_a_subfolder_is_no_way_out(guarded):
    assert guarded.write_tool("docs/a", cwd=str(guarded.root / "src")).decision == "deny"
    assert guarded.write_tool("src/../docs/a").decision == "deny"


def test_links_are_followed_to_where_they_lead(guarded, tmp_path):
    (guarded.root / "src/l").symlink_to("../docs")
    (tmp_path / "door").symlink_to(guarded.root)
    assert "docs/new is outside" in guarded.write_tool("src/l/new").reason
    assert (
        guarded.write_tool(tmp_path / "door/src/a", cwd=str(tmp_path / "door"), session_id="s2").decision
        == "pass"
    )


def test_a_link_in_the_write_set_counts_only_if_a_person_saw_it(guarded):
    (guarded.root / "lib").symlink_to("docs")
    context.update(guarded.repo, writable_paths=["lib/", "later/"])
    given = (guarded.root / ".agent-context.yaml").stat().st_ctime_ns
    later = guarded.root / "later"
    while not later.is_symlink() or later.lstat().st_ctime_ns <= given:
        later.unlink(missing_ok=True)
        later.symlink_to("src")
    assert [guarded.write_tool(path).decision for path in ("docs/a", "src/a")] == ["pass", "deny"]


def test_chinese_patterns_hold_in_any_locale(project):
    project.guard("文档/**")
    for path, decision in {"文档/中.md": "pass", "文/中.md": "deny"}.items():
        payload = project.tool_payload("Write", {"file_path": f"{project.root}/{path}", "content": ""})
        assert project.send(payload, env={"LC_ALL": "zh_CN.GBK"}).decision == decision


@pytest.mark.parametrize(
    "content", [None, "writable_paths: [src/", "writable: [src/]", "writable_paths: [../x]"]
)
def test_without_a_sound_context_writes_stop_and_reads_go_on(guarded, content):
    os.unlink(guarded.root / ".agent-context.yaml")
    if content:
        guarded.write({".agent-context.yaml": content})
    assert "steward agent scope --writable" in guarded.write_tool("src/a").reason
    assert guarded.bash("cat src/a 2>/dev/null").decision == "pass"


def test_what_is_always_writable(guarded):
    guarded.commit({".gitignore": "build/\n__pycache__/\n.env\n", "dist/kept": ""})
    guarded.git("switch", "-qc", "feature/x")
    allowed = [
        "docs/impact/feature/x.yaml",
        ".wiki-context/staging/a",
        "build/a/b",
        "docs/__pycache__/a",
        "/tmp/a",
    ]
    refused = ["docs/impact/other.yaml", ".env", "dist/kept", "/etc/a"]
    assert [path for path in allowed + refused if is_denied(guarded, f"echo > {path}")] == refused
    assert not is_denied(guarded, "mkdir -p docs/impact/feature; rm -rf build")


def test_a_worktree_in_a_temp_folder_cannot_be_removed_with_it(guarded):
    assert is_denied(guarded, f"rm -r {guarded.root.parent}")


def test_an_unknown_target_is_denied_unless_all_is_writable(guarded):
    commands = ['echo > "$(./where)"', "echo 'unclosed > docs/a"]
    assert all(is_denied(guarded, command) for command in commands)
    context.update(guarded.repo, writable_paths=["."])
    assert not any(is_denied(guarded, command) for command in commands)


def test_a_folder_may_go_if_all_its_files_are_writable(guarded):
    guarded.write({"gen/a.pb": "", "gen/deep/b.pb": ""})
    context.update(guarded.repo, writable_paths=["**/*.pb"])
    assert not is_denied(guarded, "rm -r gen")
    guarded.write({"gen/notes": ""})
    assert is_denied(guarded, "rm -r gen")


def test_the_read_set(guarded):
    context.update(guarded.repo, readable_paths=["README.md"])
    assert [guarded.read_tool(path).decision for path in ("README.md", "src/a", "docs/a")] == [
        "pass",
        "pass",
        "deny",
    ]
    assert guarded.tool("Grep", {"pattern": "a"}).decision == "deny"
    commands = ["cat docs/a", "grep -r a .", "grep -r a src", "ls docs", "cat /etc/hosts"]
    assert [command for command in commands if is_denied(guarded, command)] == commands[:2]
    guarded.steward("release", "approve", guarded.json("release", "list")[0]["id"], "--scope", "path")
    assert (guarded.read_tool("docs/a").decision, guarded.write_tool("docs/a").decision) == ("pass", "deny")


def test_mcp_tools_that_the_config_maps(project):
    project.guard("src/", config="mcp_tools:\n  mcp__fs__move: {writes: [source, destination]}")
    assert project.tool("mcp__fs__move", {"source": "src/a", "destination": "src/c"}).decision == "pass"
    assert project.tool("mcp__fs__move", {"source": "src/a", "destination": "docs/c"}).decision == "deny"
