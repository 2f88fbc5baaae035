from steward.core.agents import checking, worktrees
from support.agents import breaches, make, new_agent, shell


def check(agent):
    return checking.check(worktrees.named(agent.repo, None))


def test_changes_outside_are_found_committed_or_not(project):
    order = new_agent(project, "order", "src/")
    order.commit({"docs/a": "x\n", "src/a": "x\n", "docs/impact/agent/order.yaml": ""})
    shell(order, "git mv README.md src/; echo x > notes")
    assert project.json("agent", "check", "order", code=1)["outside"] == ["README.md", "docs/a", "notes"]


def test_what_the_steward_accepted_is_not_held_against_it(guarded):
    order = new_agent(guarded, "order", "src/")
    make(order, "echo x > docs/a")
    guarded.steward("release", "approve", breaches(guarded)[0].id)
    assert check(order).ok


def test_conflicts_with_the_base_agents_and_remote_branches_touch_nothing(project):
    order, billing, _ = (new_agent(project, name) for name in ("order", "billing", "idle"))
    shell(project, "git switch -qc theirs; echo t > docs/a; git commit -qam t; git switch -q main")
    shell(project, "git update-ref refs/remotes/origin/theirs theirs; git branch -D theirs")
    project.commit({"README.md": "base\n"})
    billing.write({"src/a": "billing\n"})
    order.commit({"README.md": "order\n", "docs/a": "order\n"})
    order.write({"src/a": "order\n", "src/b.py": "alone\n"})
    before = [each.git("status", "--porcelain") for each in (order, billing)], project.git("count-objects")
    assert [(each.kind, each.other, each.files) for each in check(order).conflicts] == [
        ("base", "main", ["README.md"]),
        ("agent", "billing", ["src/a"]),
        ("remote", "origin/theirs", ["docs/a"]),
    ]
    assert (
        [each.git("status", "--porcelain") for each in (order, billing)],
        project.git("count-objects"),
    ) == before


def test_an_agent_started_ahead_of_the_base_answers_only_for_its_own_changes(project):
    shell(
        project, "git switch -q --detach; echo t > docs/a; git commit -qam t; git tag v1; git switch -q main"
    )
    project.steward("agent", "new", "fix", "--writable", "src", "--base", "v1")
    project.steward("agent", "check", "fix")
    project.steward("agent", "remove", "fix")


def test_before_init_the_default_write_set_holds(project):
    project.write({"docs/a": "changed\n"})
    assert project.json("agent", "check")["changed"] == ["docs/a"]
    assert project.json("agent", "list")[0]["warnings"] == []
