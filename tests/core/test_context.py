import pytest

from steward.core import context
from steward.core.errors import StewardError


def test_an_edit_keeps_comments(guarded):
    guarded.write(
        {
            ".agent-context.yaml": "\ufeff# 订单\r\nagent_id: no\r\nbase_commit: 1234e5\r\nwritable_paths: [src/]\r\n"
        }
    )
    context.update(guarded.repo, writable_paths=["docs/"])
    found = context.load(guarded.repo)
    assert (found.agent_id, found.base_commit, found.writable_paths) == ("no", "1234e5", ["docs/"])
    assert "# 订单" in guarded.read(".agent-context.yaml")


def test_git_ignores_it(guarded):
    assert ".agent-context.yaml" not in guarded.git("status", "--short")


def test_typed_paths_become_patterns_from_the_root(project):
    typed = ["src", "./docs/a", str(project.root / "new") + "/", "src/**/*.py", "."]
    assert context.from_user(project.repo, typed) == ["src/", "docs/a", "new/", "src/**/*.py", "."]
    assert context.from_user(project.repo, ["b.py", "docs/", "../docs/a"], project.root / "src") == [
        "src/b.py",
        "docs/",
        "docs/a",
    ]


@pytest.mark.parametrize("typed", ["../x", "/etc", ""])
def test_a_path_outside_is_refused(project, typed):
    with pytest.raises(StewardError, match="is not a path in"):
        context.from_user(project.repo, [typed])
