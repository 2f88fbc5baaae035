"""Each real client, guarded by what `steward init` installs."""

import contextlib
import json

import pytest

from steward.core import repo
from steward.core.releases import answers, inbox
from steward.core.releases.attendance import Presence
from steward.hooks.doctor import activity, declared, trust
from steward.hooks.doctor.site import Site
from steward.hooks.install.hosts import HOSTS
from steward.hooks.install.setup import init
from support.clients import session
from support.project import wait_for


def write(path):
    return {"tool": "write", "path": path, "content": "new\n"}


def guard(project, client, *more):
    session.program(client)
    host = client.rstrip("2")
    init(project.repo, [host, *more], ["src/"])
    return host


def held(project, path):
    def find():
        return next(
            (each for each in inbox.pending(project.repo) if path in each.subject and each.held_until), None
        )

    return wait_for(find, session.TIMEOUT_SECONDS)


@pytest.mark.parametrize("client", session.CLIENTS)
def test_denied_held_and_released(project, client):
    host = guard(project, client)
    shell = {"tool": "shell", "command": "echo new > docs/shell"}
    steps = [write("src/in"), write("docs/yes"), write("docs/no"), shell]
    with session.start(client, project.root, steps) as running:
        with contextlib.closing(Presence(project.repo)):
            request = held(project, "docs/yes")
            assert not (project.root / "docs/yes").exists()
            answers.approve(project.repo, request.id)
            answers.reject(project.repo, held(project, "docs/no").id, "Keep it in src")
        running.wait()
    assert project.read("src/in") == project.read("docs/yes") == "new\n"
    assert sorted(path.name for path in (project.root / "docs").iterdir()) == ["a", "yes"]
    assert "Keep it in src" in running.calls[2].result
    assert "steward release approve" in running.calls[3].result
    decisions = [(each["host"], each["verdict"]) for each in project.journal("decision")]
    assert decisions == [(host, verdict) for verdict in ("pass", "released", "deny", "deny")]
    assert len(project.journal("result")) == 2
    assert project.journal("alert") == []


@pytest.mark.parametrize("client", session.CLIENTS)
def test_a_failed_commands_breach_reaches_the_model(project, client):
    guard(project, client)
    project.commit({"src/tool.py": "open('docs/' + 'a', 'w').write('new')\nexit(1)\n"})
    done = session.run(client, project.root, [{"tool": "shell", "command": "python3 src/tool.py"}])
    assert [each.kind for each in inbox.pending(project.repo)] == ["breach"]
    assert "docs/a" in json.dumps(done.script.requests[-1])


@pytest.mark.parametrize("client", session.CLIENTS)
def test_a_start_in_a_subfolder_is_guarded(project, client):
    if guard(project, client) == "gemini":
        init(repo.for_user(), ["gemini"], user=True)
    done = session.run(client, project.root, [write("docs/no")], cwd="docs")
    assert not (project.root / "docs/no").exists()
    assert "steward release approve" in done.calls[0].result


def test_copilot_runs_claudes_hooks_too_and_each_call_counts_once(project):
    guard(project, "copilot", "claude")
    session.run("copilot", project.root, [write("src/in"), write("docs/no")])
    assert [(each["host"], each["verdict"]) for each in project.journal("decision")] == [
        ("copilot", "pass"),
        ("copilot", "deny"),
    ]


def test_claudes_own_worktree_gets_the_write_set(project):
    guard(project, "claude")
    enter = {"tool": "raw", "name": "EnterWorktree", "input": {"name": "w"}}
    linked = project.root / ".claude/worktrees/w"
    session.run(
        "claude", project.root, [enter, write(str(linked / "src/in")), write(str(linked / "docs/no"))]
    )
    assert [(linked / name).exists() for name in ("src/in", "docs/no")] == [True, False]
    assert project.journal("decision")[-1]["worktree"] == str(linked)


def test_doctor_and_codex_agree_on_what_is_trusted(project, home):
    guard(project, "codex")
    path = project.root / ".codex/hooks.json"
    text = f'[projects."{project.root}"]\ntrust_level = "trusted"\n'
    for entry in declared.entries_in(path, HOSTS["codex"]):
        text += (
            f'[hooks.state."{trust.codex_key(path, entry)}"]\ntrusted_hash = "{trust.codex_hash(entry)}"\n'
        )
    (home / ".codex").mkdir()
    (home / ".codex/config.toml").write_text(text)
    done = session.run("codex", project.root, [write("docs/no")], trust=False)
    assert "steward release approve" in done.calls[0].result
    assert project.json("doctor")["ok"]


@pytest.mark.parametrize("client", ["claude", "codex", "gemini"])
def test_doctor_tells_a_session_without_hooks_from_one_with_them(project, client, monkeypatch):
    guard(project, client)
    monkeypatch.setattr(activity, "YOUNGEST_SECONDS", 0)
    unhooked = {"claude": {"args": ["--setting-sources", "user"]}, "gemini": {"args": ["--skip-trust"]}}
    session.run(client, project.root, [], trust=False, **unhooked.get(client, {}))
    assert [each.status for each in activity.check(Site(project.repo), HOSTS[client])] == ["fail"]
    session.run(client, project.root, [])
    assert [each.status for each in activity.check(Site(project.repo), HOSTS[client])] == ["ok"]
