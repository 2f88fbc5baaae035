import pytest

from steward.core.agents import blobs, snapshots
from steward.core.agents.versions import FILE, Change, Version
from steward.core.metrics import rework
from support.project import Project


def lines(changed=0, word="person"):
    return "".join(f"{word if index < changed else 'agent'} {index}\n" for index in range(10))


def agent_writes(project, path, content):
    def kept(data):
        return Version(blobs.put(project.repo, data), FILE)

    before = kept((project.root / path).read_bytes()) if (project.root / path).exists() else None
    project.write({path: content})
    snapshots.record(
        project.repo, [Change(path, before, kept(content.encode()))], agent="a", session="s", call="c"
    )


def reworked(project):
    samples, paths = rework.samples(project.repo)
    assert len(samples) == 1
    return paths


@pytest.fixture
def worktree(project, tmp_path):
    project.git("worktree", "add", "-q", "-b", "work", str(tmp_path / "work"))
    return Project(tmp_path / "work")


@pytest.mark.parametrize(
    ("after", "paths"),
    [(lines(), []), (lines(3), []), (lines(4), ["src/a"]), (lines().replace("\n", "\r\n"), [])],
)
def test_more_than_three_lines_in_ten_is_rework(project, after, paths):
    agent_writes(project, "src/a", lines())
    project.write({"src/a": after})
    assert reworked(project) == paths


def test_an_agents_own_rewrite_is_none_but_hides_none(project):
    agent_writes(project, "src/a", lines())
    agent_writes(project, "src/a", lines(9, "again"))
    assert reworked(project) == []
    project.write({"src/a": lines(9)})
    agent_writes(project, "src/a", lines())
    assert reworked(project) == ["src/a"]


def test_a_file_is_followed_through_a_squash_merge(project, worktree):
    agent_writes(worktree, "src/a", lines())
    worktree.commit()
    assert reworked(project) == []
    project.git("merge", "-q", "--squash", "work")
    project.commit()
    project.git("worktree", "remove", str(worktree.root))
    project.git("branch", "-qD", "work")
    assert reworked(project) == []
    project.commit({"src/a": lines(5)})
    assert reworked(project) == ["src/a"]


def test_leaving_the_branch_or_moving_the_file_is_none(project):
    project.git("checkout", "-qb", "work")
    agent_writes(project, "src/new", lines())
    project.commit()
    project.git("checkout", "-q", "main")
    assert reworked(project) == []
    project.git("merge", "-q", "work")
    project.git("mv", "src/new", "src/moved")
    project.commit()
    assert reworked(project) == []
