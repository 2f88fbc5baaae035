from concurrent.futures import ThreadPoolExecutor

import pytest

from steward.core import context
from steward.core.errors import RevisionConflict, StewardError
from steward.core.knowledge import updating
from support.knowledge import ENTRIES, FOLDER, blob_hash, page
from support.project import Project

PATH = f"{FOLDER}/window.md"


@pytest.fixture
def shop(project):
    project.commit(ENTRIES)
    return project


@pytest.fixture
def branch(shop, tmp_path):
    shop.git("worktree", "add", "-q", "-b", "work", tmp_path / "work")
    return Project(tmp_path / "work")


def text(days):
    return page("Refund window", f"{days} days", id="window")


def update(project, days, expected=None):
    return updating.update(project.repo, "window", expected or blob_hash(project, PATH), text(days).encode())


def test_the_commands(shop):
    old = shop.steward("knowledge", "revision", "window").stdout.strip()
    assert old == shop.git("rev-parse", f"HEAD:{PATH}")
    commit = shop.commit({PATH: text(20)})
    refused = shop.steward(
        "knowledge", "update", "window", "--expected-revision", old, stdin=text(30), code=2
    )
    assert commit in refused.stderr
    current = blob_hash(shop, PATH)
    assert current in refused.stderr
    assert shop.read(PATH) == text(20)
    written = shop.json("knowledge", "update", "window", "--expected-revision", current, stdin=text(30))
    assert (shop.read(PATH), written["revision"]) == (text(30), blob_hash(shop, PATH))


def test_the_revision_is_gits_with_its_line_ending_rules(shop):
    shop.commit({".gitattributes": "*.md text eol=crlf\n", PATH: text(1).replace("\n", "\r\n")})
    assert updating.revision(shop.repo, "window").revision == shop.git("rev-parse", f"HEAD:{PATH}")


def test_a_change_on_the_base_is_a_conflict_until_the_rebase(shop, branch):
    commit = shop.commit({PATH: text(20)})
    with pytest.raises(RevisionConflict, match=f"on main by commit {commit}.*{blob_hash(shop, PATH)}"):
        update(branch, 30)
    branch.git("rebase", "main")
    update(branch, 30)
    assert branch.read(PATH) == text(30)


def test_other_entries_and_our_own_changes_are_no_conflict(shop, branch):
    shop.commit({f"{FOLDER}/refund.md": "changed"})
    update(branch, 20)
    branch.commit()
    shop.git("merge", "--squash", "work")
    shop.commit()
    update(branch, 30)
    update(branch, 40)
    assert branch.read(PATH) == text(40)


def test_a_change_that_was_pushed_but_not_fetched_is_a_conflict(shop, tmp_path):
    shop.git("clone", "-q", shop.root, tmp_path / "clone")
    shop.commit({PATH: text(20)})
    with pytest.raises(RevisionConflict, match="on origin/main"):
        update(Project(tmp_path / "clone"), 30)


def test_of_racing_updates_exactly_one_wins(shop):
    arguments = ("knowledge", "update", "window", "--expected-revision", blob_hash(shop, PATH))
    with ThreadPoolExecutor(4) as pool:
        codes = list(
            pool.map(lambda days: shop.steward(*arguments, stdin=text(days), code=None).returncode, range(4))
        )
    assert sorted(codes) == [0, 2, 2, 2]
    assert shop.read(PATH) == text(codes.index(0))


@pytest.mark.parametrize(
    ("content", "said"),
    [
        (b" \n", "empty"),
        ("退款".encode("gbk"), "UTF-8"),
        (b"---\nclassification: secrit\n---\n", "stdin:2: classif"),
    ],
)
def test_bad_content_changes_nothing(shop, content, said):
    with pytest.raises(StewardError, match=said):
        updating.update(shop.repo, "window", blob_hash(shop, PATH), content)
    assert shop.read(PATH) == ENTRIES[PATH]


def test_an_update_cannot_drop_a_classification_by_leaving_it_out(project):
    project.commit(ENTRIES)
    context.create(project.repo, ["."])
    context.update(project.repo, clearance="secret")
    revision = updating.revision(project.repo, "merger").revision
    with pytest.raises(StewardError, match="states no classification"):
        updating.update(project.repo, "merger", revision, b"# Orchid\n")
