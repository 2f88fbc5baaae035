import pytest

from steward.core import context
from steward.core.errors import RevisionConflict, StewardError
from steward.core.impact import archive, audit, dossier, listing, review
from steward.core.releases import notices
from support.impact import (
    BRANCH,
    CHANGE,
    MANIFEST,
    REVIEW,
    approve,
    clone,
    edit,
    finish_draft,
    propose,
    reasons,
)
from support.project import Project


@pytest.fixture
def desk(project):
    """On main, with the proposal on its branch."""
    propose(project).git("switch", "-q", "main")
    return project


def statuses(project):
    return {one.branch: one.status for one in listing.pending(project.repo)}


def test_the_review_file_is_committed_alone(project):
    propose(project).write({"staged": "x", "src/a": "dirty"})
    project.git("add", "staged")
    approve(project, "dba")
    assert project.git("show", "--name-only", "--format=") == REVIEW
    assert project.git("status", "--porcelain").split() == ["M", "src/a", "A", "staged"]
    assert "Steward <steward@example.com>" in project.read(REVIEW)


def test_reviewing_another_branch_leaves_the_checkout_alone(desk):
    assert approve(desk, "dba", branch=BRANCH)[0].missing == ["billing-owner"]
    assert (desk.repo.branch(), desk.git("status", "--porcelain"), statuses(desk)) == (
        "main",
        "",
        {BRANCH: "pending"},
    )
    approve(desk, "billing-owner", branch=BRANCH)
    assert statuses(desk) == {BRANCH: "approved"}
    assert dossier.check(desk.repo, BRANCH).passed


def test_an_agents_branch_waits_and_the_agent_hears(desk, tmp_path):
    desk.git("worktree", "add", "-q", str(tmp_path / "agent"), BRANCH)
    agent = Project(tmp_path / "agent")
    context.create(agent.repo, ["api/"])
    head = agent.git("rev-parse", "HEAD")
    assert review.sign(desk.repo, BRANCH, "dba", "rejected", "Keep the memo").commit is None
    assert (agent.git("rev-parse", "HEAD"), statuses(desk)) == (head, {BRANCH: "rejected"})
    assert "Keep the memo" in notices.take(agent.repo, "s")[0]
    assert review.commit_waiting(agent.repo) == agent.git("rev-parse", "HEAD")
    assert review.commit_waiting(agent.repo) is None
    agent.write({"db/migrations/002_memo.sql": "SELECT 1;"})
    assert statuses(desk) == {BRANCH: "pending"}


def test_two_owners_push_from_stale_clones(desk, tmp_path):
    remote = clone(desk.root, tmp_path / "shop.git", "--bare").root
    desks = {owner: clone(remote, tmp_path / owner) for owner in ("dba", "billing-owner")}
    for owner, own in desks.items():
        assert review.sign(own.repo, BRANCH, owner, "approved", push=True).pushed
    assert reasons(clone(remote, tmp_path / "ci", "-b", BRANCH)) == ""


def test_a_review_follows_a_branch_that_was_pushed_again(desk, tmp_path):
    far = clone(desk.root, tmp_path / "far")
    approve(far, "dba", branch=BRANCH)
    desk.git("switch", "-q", BRANCH)
    desk.commit({"src/a": "more"})
    listing.fetch(far.repo)
    approve(far, "billing-owner", branch=f"origin/{BRANCH}")
    far.git("switch", "-q", BRANCH)
    assert (far.read("src/a"), reasons(far)) == ("more", "")


def test_refusals(desk):
    with pytest.raises(StewardError, match="Did you mean 'billing-owner'"):
        approve(desk, "biling-owner", branch=BRANCH)
    with pytest.raises(StewardError, match="no branch 'nope'"):
        approve(desk, "dba", branch="nope")
    with pytest.raises(RevisionConflict):
        review.sign(desk.repo, BRANCH, "dba", "approved", seen="what was read before")
    assert (
        "agent's shell"
        in desk.steward("manifest", "approve", BRANCH, "--as", "dba", code=1, env={"CLAUDECODE": "1"}).stderr
    )
    assert desk.journal("manifest")[-1]["status"] == "drafted"


def test_the_list_has_drafts_and_broken_ones_but_nothing_merged(desk, tmp_path):
    text = desk.git("show", f"{BRANCH}:{MANIFEST}")
    for name, content in (("todo", text.replace("Agreed with the callers", "TODO")), ("broken", "a: [")):
        desk.git("worktree", "add", "-q", "-b", name, str(tmp_path / name), BRANCH)
        Project(tmp_path / name).write({f"docs/impact/{name}.yaml": content})
    desk.git("merge", "-q", "--squash", BRANCH)
    desk.commit()
    assert statuses(desk) == {"todo": "draft", "broken": "invalid"}
    archive.archive(desk.repo, commit=True)
    assert BRANCH not in statuses(desk)


def test_archive_refuses_the_unmerged_and_reports_a_regression(desk):
    with pytest.raises(StewardError, match="not merged"):
        archive.archive(desk.repo, BRANCH)
    desk.git("merge", "-q", BRANCH)
    desk.commit({"broken": "", f"docs/impact/archive/{BRANCH}.yaml": "earlier"})
    assert "contract-test failed" in desk.steward("manifest", "archive", code=1).stdout
    assert desk.git("ls-files", "docs/impact").split() == [
        f"docs/impact/archive/{BRANCH}{n}.yaml" for n in ("-2", "")
    ]


def test_archive_says_why_git_refused_its_commit(desk):
    desk.git("merge", "-q", BRANCH)
    desk.write({".git/hooks/pre-commit": "#!/bin/sh\necho Not today >&2; exit 1"})
    (desk.root / ".git/hooks/pre-commit").chmod(0o755)
    with pytest.raises(StewardError, match=r"git commit failed in .*: Not today$"):
        archive.archive(desk.repo, commit=True)


def test_the_list_shows_a_rejection_for_an_asset_left_out(project):
    edit(propose(project), MANIFEST, "  - type: ddl\n    path: db/migrations/002_memo.sql\n", "")
    review.sign(project.repo, None, "dba", "rejected", "The migration is missing")
    assert statuses(project) == {BRANCH: "rejected"}


def test_archive_takes_along_a_review_that_was_never_committed(desk, tmp_path):
    desk.git("worktree", "add", "-q", str(tmp_path / "agent"), BRANCH)
    context.create(Project(tmp_path / "agent").repo, ["api/"])
    approve(desk, "dba", branch=BRANCH)
    desk.git("merge", "-q", BRANCH)
    archive.archive(desk.repo, commit=True)
    assert "owner: dba" in desk.git("show", f"HEAD:docs/impact/archive/{BRANCH}.review.yaml")
    assert desk.git("status", "--porcelain") == ""


def test_an_audit_draws_from_each_type_and_keeps_verdicts(desk):
    changes = [{f"db/migrations/01{n}_t.sql": f"DROP TABLE t{n};"} for n in range(3)]
    for number, change in enumerate([*changes, {"api/billing.yaml": CHANGE["api/billing.yaml"]}]):
        desk.git("switch", "-q", "-C", f"b{number}")
        desk.write(change)
        finish_draft(desk)
        desk.git("branch", "-f", "main")
    desk.git("switch", "-q", "main")
    assert [one["stratum"] for one in desk.json("manifest", "audit", "--sample", 2)] == ["api", "ddl"]
    desk.steward("manifest", "audit", "b3", "--verdict", "incomplete", "--note", "The mobile app")
    archive.archive(desk.repo, commit=True)
    assert [(one.complete, one.note) for one in audit.verdicts(desk.repo)] == [(False, "The mobile app")]
    assert {one.branch for one in audit.sample(desk.repo)} == {"b0", "b1", "b2"}
