import pytest

from steward.core import git
from steward.core.errors import StewardError
from support.project import Project


@pytest.fixture
def clone(project, tmp_path):
    project.git("clone", "-q", ".", str(tmp_path / "clone"))
    return Project(tmp_path / "clone")


def test_the_base_is_whichever_of_the_local_and_the_remote_branch_is_ahead(project, clone):
    project.commit()
    clone.git("fetch", "-q")
    assert git.base_ref(clone.root) == "origin/main"
    clone.git("merge", "-q", "origin/main")
    clone.commit()
    assert git.base_ref(clone.root) == "main"


def test_a_base_that_is_missing_says_what_to_fetch(clone):
    with pytest.raises(StewardError, match="git fetch origin next:refs/remotes/origin/next"):
        git.base_ref(clone.root, "origin/next")


def test_with_no_remote_there_is_nothing_to_fetch(project):
    project.git("branch", "-m", "line")
    with pytest.raises(StewardError, match=r"No base branch was found\. Name yours"):
        git.base_ref(project.root)


def test_a_repository_with_no_commit_has_no_base(tmp_path):
    git.run(tmp_path, "init", "-q")
    with pytest.raises(StewardError, match="no commit yet"):
        git.base_ref(tmp_path)


def test_uncommitted_files_include_both_ends_of_a_rename(project):
    project.git("mv", "src/a", "src/新 a")
    project.write({"new/b": "", "README.md": "changed"})
    assert sorted(git.uncommitted(project.root)) == ["README.md", "new/b", "src/a", "src/新 a"]
    assert git.untracked(project.root) == ["new/b"]
