import pytest

from steward.core import context
from steward.core.agents import finishing, removal, worktrees
from steward.core.errors import StewardError
from support.agents import kill_during, new_agent, shell
from support.project import Project, wait_for


@pytest.fixture
def order(project):
    project.commit({".steward/config.yaml": "tests: {unit: grep -q good src/a}\n"})
    agent = new_agent(project, "order", "src/")
    agent.commit({"src/a": "good\n"})
    return agent


def blocking(run):
    return [(each["check"], each.get("path")) for each in run["findings"] if each["severity"] == "blocking"]


def test_it_fetches_rebases_tests_and_records_but_never_merges(project, order, tmp_path):
    shell(project, f"git clone -q . {tmp_path}/origin; git remote add origin ../origin")
    project.git("remote", "add", "fork", str(tmp_path / "gone"))
    theirs, main = (
        Project(tmp_path / "origin").commit({"docs/a": "theirs\n"}),
        project.git("rev-parse", "main"),
    )
    run = project.json("agent", "finish", "order")
    assert run["decision"] == "pass" and project.json("runs", "list")[0]["run"] == run["run"]
    assert order.git("rev-parse", "HEAD^") == theirs == context.load(order.repo).base_commit
    assert project.git("rev-parse", "main") == main


def test_failing_tests_and_outside_changes_block(project, order):
    order.commit({"src/a": "bad\n", "docs/a": "x\n"})
    assert blocking(project.json("agent", "finish", "order", code=1)) == [
        ("check", "docs/a"),
        ("tests", None),
    ]


def test_a_changed_contract_needs_its_manifest(project, order):
    project.steward("agent", "scope", "order", "--add", "db/")
    order.commit({"db/migrations/1.sql": "CREATE TABLE t (id int);\n"})
    assert [check for check, _ in blocking(project.json("agent", "finish", "order", code=1))] == ["gate"]


def test_a_conflict_aborts_the_rebase_and_names_the_files(project, order):
    project.commit({"src/a": "theirs\n"})
    head = order.git("rev-parse", "HEAD")
    assert blocking(project.json("agent", "finish", "order", code=1)) == [("rebase", "src/a")]
    assert (order.git("rev-parse", "HEAD"), order.repo.branch(), order.git("status", "-s")) == (
        head,
        "agent/order",
        "",
    )


def test_uncommitted_and_ignored_files_are_never_overwritten(project, order):
    order.commit({"src/.gitignore": "local\n"})
    project.commit({"src/local": "theirs\n"})
    order.write({"src/a": "unsaved\n", "src/local": "mine\n"})
    assert "src/a" in project.steward("agent", "finish", "order", code=1).stderr
    order.commit()
    assert "src/local" in project.steward("agent", "finish", "order", code=1).stderr
    assert (order.read("src/a"), order.read("src/local")) == ("unsaved\n", "mine\n")


@pytest.mark.parametrize(
    "script",
    [
        "echo old > src/local; git add -f src; git commit -qm add; git rm -q src/local; git commit -qm drop",
        "cd ../../shop; mkdir src/local; touch src/local/x; git add -f src; git commit -qm folder",
    ],
)
def test_an_ignored_file_in_the_way_of_any_step_stops_the_rebase(project, order, script):
    project.commit({".gitignore": "local\n"})
    order.commit({".gitignore": "local\n"})
    shell(order, script)
    order.write({"src/local": "mine\n"})
    with pytest.raises(StewardError, match="overwrite ignored files: src/local"):
        finishing.finish(worktrees.agent_in(order.repo))


def test_a_base_that_cannot_be_fetched_is_no_pass(project, order):
    project.git("remote", "add", "origin", "/gone.git")
    run = finishing.finish(worktrees.agent_in(order.repo))
    assert run.decision == "incomplete"
    assert run.evidence[0].summary == "'/gone.git' does not appear to be a git repository"


def test_the_worktree_is_not_removed_or_finished_again_meanwhile(project, order):
    agent = worktrees.agent_in(order.repo)

    def interfere(step):
        with pytest.raises(StewardError, match="agent finish` is at work"):
            removal.remove(project.repo, "order", force=True)
        with pytest.raises(StewardError, match="agent finish` is at work"):
            finishing.finish(agent)

    assert finishing.finish(agent, interfere).passed


def test_a_kill_during_the_rebase_loses_nothing(project, order):
    project.commit({"docs/a": "theirs\n"})
    order.write({"src/untracked": "mine\n"})
    kill_during(project, "post-checkout", "agent", "finish", "order")
    wait_for(lambda: order.repo.branch() and not (order.repo.git_dir / "rebase-merge").exists())
    project.steward("agent", "finish", "order")
    assert (order.read("src/a"), order.read("src/untracked")) == ("good\n", "mine\n")


def test_work_after_a_squash_merge_is_checked_and_rebased_alone(project, order):
    order.commit({"src/a": "good, and better\n"})
    shell(project, "git merge -q --squash agent/order; git commit -qm squashed")
    order.commit({"src/a": "good, and best\n"})
    project.steward("agent", "check", "order")
    project.steward("agent", "finish", "order")
    assert order.git("rev-parse", "HEAD^") == project.git("rev-parse", "main")
    assert order.read("src/a") == "good, and best\n"
