import json
import subprocess

import pytest

from steward.core import context
from steward.core.agents import creation, worktrees
from support.agents import kill_during, new_agent, shell
from support.project import Project, Reply


def traces(project):
    return project.git("worktree", "list"), project.git("branch"), sorted(project.root.parent.iterdir())


def test_new_gives_a_clean_worktree_whose_hooks_are_live_before_any_commit(project):
    project.steward("init", "--host", "claude")
    made = project.json(
        "agent", "new", "订单", "--writable", "src", "api/", "--readable", "docs/**", cwd="docs"
    )
    agent = Project(made["path"])
    assert (
        agent.git("branch", "--show-current") == made["branch"] and agent.git("status", "--porcelain") == ""
    )
    given = context.load(agent.repo)
    assert (given.agent_id, given.writable_paths, given.readable_paths) == (
        "订单",
        ["src/", "api/"],
        ["docs/**"],
    )
    settings = json.loads(agent.read(".claude/settings.local.json"))
    payload = json.dumps(agent.tool_payload("Write", {"file_path": "docs/a", "content": ""}))
    command = settings["hooks"]["PreToolUse"][0]["hooks"][0]["command"]
    done = subprocess.run(["sh", "-c", command], input=payload.encode(), cwd=agent.root, capture_output=True)
    assert "outside 订单's write set" in Reply(done).reason


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (("../x", "--writable", "src"), "name"),
        (("x.lock", "--writable", "src"), "name"),
        (("x", "--writable", "../other"), "not a path"),
        (("x", "--writable", "src", "--base", "nowhere"), "nowhere"),
        (("x", "--writable", "src", "--path", "docs"), "not an empty folder"),
        (("x", "--writable", "src", "--path", "README.md/x"), "README.md"),
        (("taken", "--writable", "src"), "agent/taken"),
    ],
)
def test_a_refusal_leaves_nothing_behind(project, arguments, said):
    project.git("branch", "agent/taken")
    before = traces(project)
    assert said in project.steward("agent", "new", *arguments, code=1).stderr
    assert traces(project) == before


def test_a_failure_at_the_last_step_leaves_nothing_behind(project):
    before = traces(project)
    with pytest.raises(ZeroDivisionError):
        creation.create(project.repo, "x", ["src/"], equip=lambda made: 1 / 0)
    assert traces(project) == before


def test_after_a_kill_it_starts_over_unless_someone_has_worked_there(project):
    command = ("agent", "new", "x", "--writable", "src")
    kill_during(project, "post-checkout", *command)
    work = project.root.parent / "shop.agents/x/src/work"
    work.write_text("mine")
    assert "src/work" in project.steward(*command, code=1).stderr
    work.unlink()
    assert project.json(*command)["writable_paths"] == ["src/"]


@pytest.mark.parametrize("unwritten", [["index"], ["index", "commondir"], ["index", "commondir", "HEAD"]])
def test_it_starts_over_where_git_itself_was_killed(project, unwritten):
    first = new_agent(project, "x").repo
    worktrees.save(
        first, worktrees.Entry(str(first.root), "x", "steward", "agent/x", ready=False), "creating"
    )
    for name in unwritten:
        (first.git_dir / name).unlink()
    if "HEAD" in unwritten:
        shell(Project(first.root), "rm -r * .agent-context.yaml")
    assert new_agent(project, "x").git("status", "--porcelain") == ""


@pytest.mark.parametrize(
    ("theirs", "shared"),
    [
        ("src/order/x.py", ["src/order/x.py"]),
        ("src/", ["src/order/"]),
        ("**/*.py", ["src/order/"]),
        ("src/orders/", None),
        ("*.md", None),
    ],
)
def test_overlapping_write_sets_are_pointed_out(project, theirs, shared):
    new_agent(project, "first", theirs)
    overlaps = project.json("agent", "new", "second", "--writable", "src/order/")["overlaps"]
    assert overlaps == ([{"agent": "first", "paths": shared}] if shared else [])


def test_scope_mends_a_broken_context_but_not_for_an_agent(guarded):
    guarded.write({".agent-context.yaml": "{"})
    guarded.steward("agent", "scope", "--writable", "docs", code=1, env={"CLAUDECODE": "1"})
    guarded.steward("agent", "scope", "--writable", "docs")
    assert guarded.json("agent", "scope", "--add", "api/")["writable_paths"] == ["docs/", "api/"]
