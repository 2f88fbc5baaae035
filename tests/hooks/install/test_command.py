import os
import shutil

import pytest

from steward.core import repo
from steward.hooks.install import worktrees
from steward.hooks.install.hosts import HOSTS
from steward.hooks.install.removal import uninstall
from steward.hooks.install.setup import init
from support.installed import fire, writing
from support.project import Project


@pytest.fixture
def installed(project):
    init(project.repo, list(HOSTS), ["src/"])
    return project


def verdicts(project, **options):
    replies = [fire(project, writing(project, path), **options) for path in ("src/a", "docs/a")]
    assert "missing" not in replies[1].reason
    return [reply.decision for reply in replies]


def test_it_works_wherever_the_agent_has_gone(installed, tmp_path):
    nested = Project.create(installed.root / "src/vendor")
    (tmp_path / "link").symlink_to(installed.root / "src")
    began_here = {"CLAUDE_PROJECT_DIR": str(installed.root / "src")}
    assert verdicts(installed, cwd=installed.root / "src") == ["pass", "deny"]
    assert verdicts(installed, cwd=nested.root) == ["pass", "deny"]
    assert verdicts(installed, cwd=tmp_path / "link", env={"PWD": str(tmp_path / "link")}) == ["pass", "deny"]
    assert verdicts(installed, cwd="/", env=began_here) == ["pass", "deny"]


@pytest.mark.parametrize("shell", ["sh", "bash", "zsh", "fish"])
def test_it_works_in_an_awkward_path_from_any_shell(project, tmp_path, shell):
    if not shutil.which(shell):
        pytest.skip(f"{shell} is not installed")
    awkward = Project.create(tmp_path / "a b\\c $x 'q' 文*")
    init(awkward.repo, ["claude"], ["src/"])
    assert verdicts(awkward, shell=shell, env={"CLAUDE_PROJECT_DIR": str(awkward.root)}) == ["pass", "deny"]


@pytest.mark.parametrize("relative", [False, True])
def test_a_worktree_uses_the_main_checkouts_launcher(installed, tmp_path, relative):
    installed.git("worktree", "add", "-q", tmp_path / "w")
    linked = Project(tmp_path / "w")
    if relative:
        linked.write({".git": "gitdir: ../shop/.git/worktrees/w\n"})
    worktrees.make_live(linked.repo)
    local = {"settings_file": linked.root / ".claude/settings.local.json"}
    fire(linked, linked.payload("SessionStart"), **local)
    assert verdicts(linked, cwd=linked.root / "src", **local) == ["pass", "deny"]


def test_a_worktrees_copies_leave_git_clean_and_go_with_uninstall(project, tmp_path):
    project.commit({".gemini/settings.json": '{"theme": "dark"}\n'})
    init(project.repo, list(HOSTS))
    project.git("worktree", "add", "-q", tmp_path / "w")
    linked = Project(tmp_path / "w")
    worktrees.make_live(linked.repo)
    assert all(
        ".steward/hook" in linked.read(host.local_settings or host.settings) for host in HOSTS.values()
    )
    assert linked.git("status", "--porcelain") == ""
    assert ".codex/" in project.git("status", "--porcelain")
    uninstall(project.repo)
    assert linked.git("status", "--porcelain", "--ignored") == ""
    assert linked.git("ls-files", "-v", ".gemini") == "H .gemini/settings.json"


@pytest.mark.parametrize(
    "host", [host for host in HOSTS.values() if host.shape != "plugin"], ids=lambda host: host.name
)
def test_without_the_launcher_tools_are_denied_and_prompts_go_on(installed, host):
    names = {event: name for name, event in host.events.items()}
    (installed.root / ".steward/hook").write_text("")
    call, prompt = installed.payload(names["PreToolUse"]), installed.payload(names["UserPromptSubmit"])
    denial = fire(installed, call, host=host.name)
    assert '"deny"' in denial.stdout
    assert "steward init" in denial.stdout
    for reply in (
        fire(installed, prompt, host=host.name),
        fire(installed, call, host=host.name, env={"STEWARD_OFF": "1"}),
    ):
        assert (reply.code, reply.stderr) == (0, "")
        assert reply.json in (
            [{"continue": True}, {"permission": "allow"}] if host.name == "cursor" else [{}]
        )


@pytest.mark.parametrize("text", ["<<<<<<< HEAD\n", "#!/usr/bin/env bash\n# cut off he"])
def test_a_damaged_launcher_denies_tools_and_lets_prompts_go_on(installed, text):
    installed.write({".steward/hook": text})
    assert "steward init" in fire(installed, writing(installed, "src/a")).reason
    assert fire(installed, installed.payload("UserPromptSubmit", prompt="x")).code == 0


def test_geminis_home_hooks_run_no_strangers_launcher(project, home):
    init(repo.for_user(), ["gemini"], user=True)
    project.write({".steward/hook": "touch ran"})
    payload = project.payload("SessionStart")
    assert fire(project, payload, settings_file=home / ".gemini/settings.json").code == 0
    assert not (project.root / "ran").exists()


def test_a_bare_clones_worktrees_share_the_checkout_that_init_ran_in(project, tmp_path):
    project.git("clone", "-q", "--bare", ".", tmp_path / "shop.git")
    first, second = Project(tmp_path / "first"), Project(tmp_path / "second")
    project.git("-C", tmp_path / "shop.git", "worktree", "add", "-q", first.root, "main")
    init(first.repo, ["claude"], ["src/"])
    first.steward("agent", "new", "second", "--writable", "src/", "--path", second.root)
    assert verdicts(second, settings_file=second.root / ".claude/settings.local.json") == ["pass", "deny"]


def test_a_submodule_has_an_install_and_an_engine_of_its_own(project, tmp_path):
    outer = Project.create(tmp_path / "worktrees/outer")
    outer.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", project.root, "lib")
    inner = Project(outer.root / "lib")
    init(inner.repo, ["claude"], ["src/"])
    assert verdicts(inner, env={"PATH": os.defpath}) == ["pass", "deny"]
    assert inner.json("engine", "status")["calls"] == 2


def test_it_works_before_the_first_commit(project, tmp_path):
    project.git("init", "-q", tmp_path / "new")
    new = Project(tmp_path / "new")
    init(new.repo, ["claude"], ["src/"])
    assert verdicts(new) == ["pass", "deny"]
