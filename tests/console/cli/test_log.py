import json
import subprocess

import pytest


@pytest.fixture
def busy(guarded):
    guarded.write_tool("src/a")
    guarded.write_tool("docs/\x1b[2J\u202e[bold]", session_id="s2")
    guarded.bash("ls")
    return guarded


def subjects(project, *options):
    return [
        json.loads(line)["subject"] for line in project.steward("log", "--json", *options).stdout.splitlines()
    ]


def test_filters(busy):
    assert subjects(busy, "--verdict", "pass") == ["src/a", "ls"]
    assert subjects(busy, "--verdict", "pass", "--limit", "1") == ["ls"]
    assert subjects(busy, "--session", "s2", "--rule", "write-set", "--kind", "decision") == [
        "docs/\x1b[2J\u202e[bold]"
    ]
    assert subjects(busy, "--since", "1h", "--verdict", "pass") == ["src/a", "ls"]
    assert subjects(busy, "--since", "2999-01-01") == []
    assert "is not a time" in busy.steward("log", "--since", "lately", code=2).stderr


@pytest.mark.parametrize("command", ["log", "log --json", "release list", "release list --json"])
def test_an_agents_text_cannot_act_on_the_terminal(busy, command):
    printed = busy.steward(*command.split()).stdout
    assert "[bold]" in printed
    assert not {"\x1b", "\u202e"} & set(printed)


def test_follow(busy):
    follow = ["steward", "log", "--json", "--follow", "--verdict", "pass", "--limit", "1"]
    with subprocess.Popen(follow, cwd=busy.root, stdout=subprocess.PIPE) as process:
        try:
            assert json.loads(process.stdout.readline())["subject"] == "ls"
            busy.bash("pwd")
            assert json.loads(process.stdout.readline())["subject"] == "pwd"
        finally:
            process.kill()


def test_it_works_before_init_and_from_anywhere(project, tmp_path):
    assert project.steward("-C", project.root / "src", "log", cwd=tmp_path).stdout == ""
    assert project.json("log", "verify", "-C", project.root, cwd=tmp_path)["ok"]
    assert "not in a git repository" in project.steward("log", cwd=tmp_path, code=1).stderr
    assert not project.repo.state.exists()
