import json
import os
import re
import shutil
import time

import pytest

from steward.core import files
from steward.hooks.doctor import declared, pulse, trust
from steward.hooks.doctor.examination import examine
from steward.hooks.doctor.site import Site
from steward.hooks.install.hosts import HOSTS
from steward.hooks.install.setup import init
from support.installed import edit_json, fire
from support.project import Project

SETTINGS = ".claude/settings.json"


def said(project, status="fail", **site):
    found = [each for each in examine(Site(project.repo, **site)).checks if each.status == status]
    assert status == "ok" or all(each.mend for each in found)
    return "\n".join(f"{each.message} {each.mend}" for each in found)


@pytest.fixture
def claude(project):
    init(project.repo, ["claude"], ["src/"])
    return project


def test_a_fresh_install_of_every_host_passes_and_leaves_no_trace(project):
    init(project.repo, list(HOSTS))
    before = project.journal()
    report = project.json("doctor")
    assert report["ok"]
    assert [each["host"] for each in report["checks"] if "was denied" in each["message"]] == list(HOSTS)
    assert project.journal() == before
    assert project.json("release", "list") == []
    assert pulse.alarms(project.repo) == []


def test_before_init_it_says_to_run_init(project):
    assert "steward init" in project.steward("doctor", code=1).stdout
    assert (pulse.is_installed(project.repo), pulse.alarms(project.repo)) == (False, [])


def test_a_fresh_clone_passes_in_ci(claude, tmp_path):
    claude.commit()
    claude.git("clone", "-q", ".", tmp_path / "clone")
    report = Project(tmp_path / "clone").json("doctor", "--ci")
    assert {each["status"] for each in report["checks"]} == {"ok"}


@pytest.mark.parametrize("rule", ["write-set", "destructive", "secrets"])
def test_the_canary_fits_the_rules_that_are_on(project, rule):
    init(project.repo, ["claude"], rules=[rule])
    assert "was denied" in said(project, "ok")


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        (".steward/hook", "exit 0\n", "was not denied"),
        (".steward/hook", "echo hello\n", "not JSON"),
        (".steward/hook", None, "launcher .steward/hook is missing"),
        (".steward/config.yaml", "rulez: {}\n", "Did you mean 'rules'"),
        (".agent-context.yaml", None, "steward agent scope"),
        (".git/steward/python", "/gone/venv/bin/python\n", "install is broken"),
        (".git/steward/store.sqlite", "junk" * 30, "Move it away"),
        (SETTINGS, '{"hooks": ', "settings.json:1: not valid JSON"),
        (SETTINGS, "{}", "has none of steward's hooks"),
    ],
)
def test_a_damaged_install(claude, name, text, expected):
    claude.write({name: text}) if text else (claude.root / name).unlink()
    assert expected in said(claude)


@pytest.mark.parametrize(
    ("group", "handler", "expected"),
    [
        ({"matcher": "Bash"}, {}, "misses some calls"),
        ({}, {"if": "Bash(git *)"}, "misses some calls"),
        ({}, {"async": True}, "cannot block"),
        ({}, {"timeout": 5}, "timeout under 600 s"),
        ({}, {"command": "bash .steward/hook claude PreToolUse >/dev/null"}, "was not denied"),
        ({"hooks": []}, {}, "no hook for PreToolUse"),
    ],
)
def test_a_weakened_entry_is_found_and_init_mends_it(claude, group, handler, expected):
    def weaken(settings):
        settings["hooks"]["PreToolUse"][0]["hooks"][0].update(handler)
        settings["hooks"]["PreToolUse"][0].update(group)

    edit_json(claude.root / SETTINGS, weaken)
    assert expected in said(claude)
    init(claude.repo)
    assert pulse.alarms(claude.repo) == []


@pytest.mark.parametrize(
    ("host", "name", "setting", "expected"),
    [
        ("claude", ".claude/settings.local.json", {"disableAllHooks": True}, "disableAllHooks"),
        ("claude", "~/.claude/settings.json", {"disableAllHooks": True}, "~/.claude/settings.json"),
        ("claude", "~/.claude/settings.json", {"allowManagedHooksOnly": True}, "allowManagedHooksOnly"),
        ("claude", SETTINGS, {"env": {"STEWARD_OFF": "1"}}, "STEWARD_OFF"),
        ("qoder", ".qoder/settings.json", {"hooksConfig": {"enabled": False}}, "hooksConfig.enabled"),
        ("codex", ".codex/config.toml", "[features]\nhooks = false\n", "features.hooks"),
        ("gemini", "~/.gemini/settings.json", {"hooksConfig": {"disabled": ["steward"]}}, "lists steward"),
        ("gemini", "~/.gemini/trustedFolders.json", {"/": "DO_NOT_TRUST"}, "does not trust"),
        ("cursor", ".cursor/hooks.json", {"version": 2}, "version"),
        ("copilot", ".vscode/settings.json", {"chat.useHooks": False}, "chat.useHooks"),
        ("copilot", ".github/hooks/steward.json", {"disableAllHooks": True}, "disableAllHooks"),
        ("opencode", "opencode.json", {"plugins": ["-steward"]}, "lists -steward"),
        ("opencode", ".opencode/plugins/steward.js", "export default {", "may not load"),
    ],
)
def test_a_switch_raises_the_alarm(project, home, host, name, setting, expected):
    init(project.repo, [host])
    path = home / name[2:] if name.startswith("~") else project.root / name
    if isinstance(setting, str):
        files.write_atomic(path, setting)
    else:
        edit_json(path, lambda settings: settings.update(setting))
    (alarm,) = pulse.alarms(project.repo)
    assert expected in alarm


def test_an_unknown_event_voids_cursors_file(project):
    init(project.repo, ["cursor"])
    edit_json(
        project.root / ".cursor/hooks.json", lambda it: it["hooks"].update(preTool=[{"command": "true"}])
    )
    assert "'preTool'" in said(project)


def test_a_host_that_is_used_but_has_no_hooks(claude):
    claude.write({".cursor/hooks.json": "{}"})
    assert "steward init --host cursor" in said(claude, "warn")


def test_a_journal_that_cannot_be_written_fails_though_the_canary_passes(claude):
    shutil.rmtree(claude.repo.state / "journal")
    (claude.repo.state / "journal").touch()
    assert "cannot be written" in said(claude)


def test_a_recent_failure_of_a_hook_is_told(claude):
    claude.send(b"{broken")
    assert "payload is cut off" in said(claude, "warn")


@pytest.mark.parametrize(
    ("command", "status"),
    [("./hooks/gone.sh", "fail"), ("absent-linter", "warn"), ("~/bin/mine", "warn"), (".venv/bin/x", "warn")],
)
def test_in_ci_another_hook_fails_only_for_a_script_that_should_be_committed(claude, command, status):
    claude.write({".gitignore": ".venv/\n"})
    group = {"hooks": [{"type": "command", "command": command}]}
    edit_json(claude.root / SETTINGS, lambda settings: settings["hooks"]["Stop"].append(group))
    assert f"runs {command}" in said(claude, status, ci=True)


def test_opting_out_is_reported(claude, monkeypatch):
    monkeypatch.setenv("STEWARD_OFF", "1")
    assert said(claude).endswith("unset STEWARD_OFF")


def test_codex_needs_the_project_and_each_hook_trusted(project, home):
    init(project.repo, ["codex"])
    own, path = home / ".codex/config.toml", project.root / ".codex/hooks.json"
    files.write_atomic(own, "")
    assert "does not trust this project" in said(project)
    text = f'[projects."{project.root}"]\ntrust_level = "trusted"\n'
    for entry in declared.entries_in(path, HOSTS["codex"]):
        text += (
            f'[hooks.state."{trust.codex_key(path, entry)}"]\ntrusted_hash = "{trust.codex_hash(entry)}"\n'
        )
    own.write_text(text)
    assert said(project) == ""
    own.write_text(text.replace("sha256:", "sha256:0", 1))
    assert "have changed since they were trusted: SessionStart." in said(project)
    own.write_text(text + "enabled = false\n")
    assert "are disabled: SessionEnd." in said(project)


def test_ignored_settings_and_a_bare_worktree(claude, tmp_path):
    claude.commit({".gitignore": ".claude/\n"})
    claude.git("worktree", "add", "-q", tmp_path / "w")
    assert f"git ignores {SETTINGS}" in said(claude, "warn")
    assert f"{tmp_path / 'w'} has no hooks for claude" in said(claude)
    init(claude.repo)
    assert said(claude) == ""


def test_a_session_that_never_called_the_hooks_is_an_alarm(claude, home):
    session = "3f93117e-35c8-4fea-a10a-1c362505632c"
    transcript = (
        home / ".claude/projects" / re.sub(r"[^A-Za-z0-9]", "-", str(claude.root)) / f"{session}.jsonl"
    )
    files.write_atomic(transcript, json.dumps({"type": "user"}))
    for path, age in ((transcript, 60), (claude.root / SETTINGS, 120)):
        os.utime(path, (time.time() - age,) * 2)
    assert "--bare" in pulse.alarms(claude.repo)[0]
    fire(claude, claude.payload("SessionStart", session_id=session))
    assert pulse.alarms(claude.repo) == []
    assert "last called" in said(claude, "ok")


def test_hook_load_counts_other_hooks_too(claude):
    commands = ["true", 'python3 "$CLAUDE_PROJECT_DIR"/src/b.py', "cd x && y", "python3 gone.py", "./src/a"]
    group = {"hooks": [{"type": "command", "command": command} for command in commands]}
    edit_json(claude.root / SETTINGS, lambda settings: settings["hooks"]["Stop"].append(group))
    assert pulse.hook_load(claude.repo) == (13, 15)
    assert "runs gone.py" in said(claude)
    (claude.root / ".steward/hook").unlink()
    assert pulse.hook_load(claude.repo) == (3, 15)
