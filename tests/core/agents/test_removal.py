import shutil
from pathlib import Path

import pytest

from steward.core.agents import removal, worktrees
from steward.core.errors import StewardError
from support.agents import kill_during, new_agent, shell


@pytest.fixture
def order(project):
    project.commit({".gitignore": ".env\nbuild/\n"})
    return new_agent(project, "order", "src/")


@pytest.mark.parametrize(
    ("work", "said"),
    [
        ("echo x > src/a", "uncommitted"),
        ("echo x > src/new", "uncommitted"),
        ("echo x > src/a; git commit -qam x", "unmerged"),
        ("git switch -q --detach; echo x > src/a; git commit -qam x", "unmerged"),
        ("echo x > src/a; git commit -qam x; git switch -q --detach main", "unmerged"),
    ],
)
def test_work_is_never_dropped(project, order, work, said):
    shell(order, work)
    with pytest.raises(StewardError, match=said):
        removal.remove(project.repo, "order")
    assert order.root.exists()


@pytest.mark.parametrize(
    "later", ["true", "echo y > src/a; git commit -qam later", "git rm -q src/c; git commit -qm later"]
)
def test_a_squash_merge_counts_as_merged(project, order, later):
    order.commit({"src/a": "1\n"})
    order.commit({"src/a": "2\n", "src/c": "c\n"})
    shell(project, f"git merge -q --squash agent/order; git commit -qm squashed; {later}")
    assert project.json("agent", "remove", "order")["branch_deleted"]
    assert not order.root.parent.exists() and project.git("branch") == "* main"


def test_force_saves_the_work_in_a_ref(project, order):
    order.write({"src/a": "changed\n", "src/new": "new\n"})
    shell(order, "git init -q src/inner; echo mine > src/inner/x")
    shell(order, "echo staged > src/b.py; git add src/b.py; echo later > src/b.py")
    removed = project.json("agent", "remove", "order", "--force")
    saved = removed["saved"]
    assert Path(removed["copies"], "src/inner/x").read_text() == "mine\n"
    assert [project.git("show", f"{saved}:src/{name}") for name in ("a", "new")] == ["changed", "new"]
    assert [project.git("show", f"{commit}:src/b.py") for commit in (f"{saved}^", saved)] == [
        "staged",
        "later",
    ]


def test_ignored_files_that_no_build_makes_are_copied(project, order):
    order.write({".env": "A=1\n", "build/out": "x"})
    copies = Path(project.json("agent", "remove", "order")["copies"])
    assert [path.name for path in copies.iterdir()] == [".env"]


def test_a_worktree_deleted_by_hand_is_cleared_up_and_its_commits_stay(project, order):
    commit = order.commit({"src/a": "1\n"})
    shutil.rmtree(order.root)
    assert project.json("agent", "list")[1]["missing"]
    with pytest.raises(StewardError, match="is gone"):
        worktrees.named(project.repo, "order")
    project.steward("agent", "remove", "order")
    assert project.git("rev-parse", "agent/order") == commit and len(project.json("agent", "list")) == 1


def test_unknown_names_and_the_main_checkout_are_refused(project, order):
    assert "Did you mean 'order'" in project.steward("agent", "remove", "ordr", code=1).stderr
    assert "main checkout" in project.steward("agent", "remove", "main", code=1).stderr


def test_a_kill_half_way_leaves_the_commits_and_the_next_try_clears_up(project, order):
    project.git("merge", "-q", commit := order.commit({"src/a": "1\n"}))
    kill_during(project, "reference-transaction", "agent", "remove", "order")
    project.steward("agent", "remove", "order")
    assert project.git("rev-parse", "main") == commit and len(project.json("agent", "list")) == 1


def test_a_kill_while_files_are_deleted_leaves_no_half_worktree(project, order):
    removal.set_aside(order.root)
    next(order.root.parent.glob("*/src/a")).unlink()
    assert removal.remove(project.repo, "order").branch_deleted
    assert not order.root.parent.exists() and len(project.git("worktree", "list").splitlines()) == 1


def test_a_change_that_git_was_told_to_overlook_is_copied(project, order):
    shell(order, "git update-index --assume-unchanged src/a; echo mine > src/a")
    assert Path(project.json("agent", "remove", "order")["copies"], "src/a").read_text() == "mine\n"


def test_work_that_an_unfinished_rebase_holds_aside_is_not_dropped(project, order):
    project.commit({"docs/a": "theirs\n"})
    order.commit({"src/c": "c\n"})
    shell(order, "echo mine > src/a; ! git rebase -q --autostash --exec false main")
    assert "git rebase --abort" in project.steward("agent", "remove", "order", "--force", code=1).stderr


def test_a_half_deleted_worktree_is_cleared_up_and_its_detached_commit_saved(project, order):
    order.git("switch", "-q", "--detach")
    commit = order.commit({"src/a": "1\n"})
    (order.root / ".git").unlink()
    assert project.git("rev-parse", project.json("agent", "remove", "order")["saved"]) == commit
    assert len(project.git("worktree", "list").splitlines()) == 1
