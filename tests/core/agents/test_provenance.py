"""Which changes are a call's own, and which git brought from another commit."""

import pytest

from steward.core.agents import pictures
from support.agents import shell

LINES = "".join(f"{number}\n" for number in range(20))


@pytest.fixture
def shop(project):
    """The branch `other` adds many files, deletes one, and changes the top of docs/long."""
    project.commit({"docs/long": LINES, "docs/gone": "gone\n"})
    shell(project, "git switch -qc other; rm docs/gone")
    project.commit(
        {f"docs/new{number}": f"{number}\n" for number in range(30)} | {"docs/long": f"top\n{LINES}"}
    )
    project.git("switch", "-q", "main")
    project.commit({"src/a": "ours\n"})
    return project


def own_changes(shop, earlier, script):
    shell(shop, earlier)
    before = pictures.scan(shop.repo, {})
    shell(shop, script)
    return [change.path for change in pictures.changes(shop.repo, before, pictures.scan(shop.repo, {}))]


@pytest.mark.parametrize(
    ("earlier", "script"),
    [
        ("", "git switch -q other"),
        ("", "git rebase -q other"),
        ("", "git cherry-pick other"),
        ("", "git merge -q --squash other; git commit -qm squashed"),
        ("", "git checkout other -- docs"),
        ("git checkout other -- docs/long", "git checkout HEAD -- docs/long"),
        ("echo end >> docs/long; git commit -qam end", "git merge -q --squash other"),
        (
            "echo end >> docs/long; git commit -qam end",
            "git merge -q --no-commit other; git commit -qm merged",
        ),
        ("echo end >> docs/long", "git commit -qam end; git rebase -q other"),
        ("echo end >> docs/long", "git rebase -q --autostash other"),
        ("echo end >> docs/long; git stash -q; git merge -q other", "git stash pop -q"),
        ("sed -i 1iclash docs/long; git stash -q; git merge -q other", "! git stash pop -q"),
        ("sed -i 1iclash docs/long; git commit -qam clash", "! git rebase -q other"),
        ("sed -i 1iclash docs/long; git commit -qam clash; ! git rebase -q other", "git rebase --abort"),
        ("touch docs/u; git stash -qu; echo 2 > src/a; git stash -q", "git stash pop -q stash@{1}"),
    ],
)
def test_what_git_brings_is_not_the_calls_own(shop, earlier, script):
    assert own_changes(shop, earlier, script) == []


@pytest.mark.parametrize(
    ("earlier", "script"),
    [
        ("", "echo x > docs/a; git commit -qam x; git rebase -q other"),
        ("", "echo x > docs/a; git commit -qam x; git merge -q other"),
        ("", "git merge -q --no-commit other; echo x > docs/a; git commit -qam x"),
        ("git merge -q --no-commit other", "echo x > docs/a; git add -A"),
        ("", "echo x > docs/a; git stash -q; git stash apply -q"),
        ("", "echo x > docs/a; git rebase -q --autostash other"),
        ("", "chmod +x docs/a; git add -A"),
        ("", "git rm -q docs/a; git commit -qm x"),
        ("echo mine > docs/a", "echo x >> docs/a; git commit -qam x"),
    ],
)
def test_git_commands_around_a_write_do_not_hide_it(shop, earlier, script):
    assert own_changes(shop, earlier, script) == ["docs/a"]
