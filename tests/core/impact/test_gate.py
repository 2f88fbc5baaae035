import pytest
import yaml

from steward.core.impact import draft, gate, review
from steward.core.runs import tree as trees
from support.impact import (
    API,
    BRANCH,
    BREAKING_API,
    CHANGE,
    CONFIG,
    MANIFEST,
    REVIEW,
    SHOP,
    approve,
    clone,
    edit,
    finish_draft,
    propose,
    reasons,
)


@pytest.fixture
def branch(project):
    return propose(project)


def rewrite(project, **fields):
    project.commit({MANIFEST: yaml.safe_dump(yaml.safe_load(project.read(MANIFEST)) | fields)})


def test_a_branch_without_assets_passes(project):
    project.commit(SHOP)
    project.git("switch", "-q", "-c", "words")
    project.commit({"package.json": '{"dependencies": {"swagger": "2.0.1"}}', "q.sql": "SELECT 1;"})
    assert project.json("manifest", "check")["decision"] == "pass"


def test_no_manifest_even_for_uncommitted_work(project):
    project.commit(SHOP)
    project.git("switch", "-q", "-c", BRANCH)
    project.write(CHANGE)
    assert (
        "no manifest, and the branch changes api/billing.yaml"
        in project.steward("manifest", "check", code=1).stdout
    )


def test_every_reason_is_given_at_once(branch):
    edit(branch, MANIFEST, "description: Agreed with the callers", "description: TODO")
    branch.write({"broken": ""})
    found = reasons(branch)
    for cause in (
        "rollback_plan.description is still a TODO",
        "billing-owner is missing",
        "dba is missing",
        "contract-test failed",
    ):
        assert cause in found


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        (
            {"changed_assets": [{"type": "api", "path": "api/billing.yaml"}]},
            "leaves out the ddl asset db/migrations/002_memo.sql",
        ),
        (
            {"compatibility_risks": []},
            "does not admit this breaking risk: POST /invoices: request property currency",
        ),
        (
            {"compatibility_risks": [{"type": "compatible", "description": "POST /invoices: currency"}]},
            "plays down a breaking risk as compatible",
        ),
        (
            {
                "compatibility_risks": [
                    {"type": "breaking", "description": "A small tweak", "migration": "None"}
                ]
            },
            "does not admit",
        ),
        (
            {
                "compatibility_risks": [
                    {"type": "breaking", "description": "PUT /orders: currency", "migration": "None"}
                ]
            },
            "does not admit",
        ),
        ({"migration_risks": []}, "does not admit this data risk"),
        ({"required_approvers": ["billing-owner"]}, "required_approvers leaves out dba"),
        ({"required_tests": []}, "required_tests leaves out contract-test"),
        ({"required_tests": ["contract-test", "load-test"]}, "load-test has no command"),
    ],
)
def test_a_manifest_that_hides_something_fails_even_when_approved(branch, fields, cause):
    rewrite(branch, **fields)
    approve(branch, "billing-owner", "dba")
    assert cause in reasons(branch)


def test_risks_may_be_in_a_persons_own_words(branch):
    rewrite(
        branch,
        compatibility_risks=[
            {"type": "breaking", "description": "POST /invoices 的currency改为必填", "migration": "传入"}
        ],
        migration_risks=[
            {"type": "irreversible", "description": "The memo column goes", "rollback": "Restore"}
        ],
        required_approvers=["@Billing-Owner", "dba"],
    )
    approve(branch, "@billing-owner", "dba")
    assert reasons(branch) == ""


@pytest.mark.parametrize(
    "loosening",
    [
        {".github/CODEOWNERS": "* @me\n"},
        {".steward/config.yaml": "manifest: {ignore: [api/, db/]}\n"},
        {".steward/config.yaml": f"base_branch: {BRANCH}\n"},
        {".steward/config.yaml": CONFIG.replace("test ! -e broken", "'true'")},
    ],
)
def test_a_branch_cannot_loosen_its_own_gate(branch, loosening):
    branch.commit(loosening | {"broken": ""})
    said = branch.steward("manifest", "check", code=1).stdout
    assert f"edits {next(iter(loosening))}, which does not count" in said
    assert "dba is missing" in said
    assert "contract-test failed" in said


@pytest.mark.parametrize(
    ("path", "addition"),
    [
        (MANIFEST, "# one more thing\n"),
        ("api/billing.yaml", "# later\n"),
        ("db/migrations/002_memo.sql", "-- x\n"),
    ],
)
def test_a_change_after_approval_voids_it(branch, path, addition):
    approve(branch, "billing-owner", "dba")
    branch.write({path: branch.read(path) + addition})
    assert "approval of dba is void" in reasons(branch)


def test_a_rebase_a_redraft_and_other_work_keep_approvals(branch, tmp_path):
    approve(branch, "billing-owner", "dba")
    branch.git("switch", "-q", "main")
    branch.commit({"README.md": "More\n"})
    branch.git("switch", "-q", BRANCH)
    branch.git("rebase", "-q", "main")
    draft.draft(branch.repo)
    branch.commit({"src/a": "b\n", MANIFEST: "\ufeff" + branch.read(MANIFEST).replace("\n", "\r\n")})
    assert reasons(clone(branch.root, tmp_path / "ci")) == ""


def test_a_rebase_over_a_change_to_the_asset_voids_them(branch):
    approve(branch, "billing-owner", "dba")
    branch.git("switch", "-q", "main")
    edit(branch, "api/billing.yaml", "Billing", "Bills")
    branch.git("switch", "-q", BRANCH)
    branch.git("rebase", "-q", "main")
    assert "is void" in reasons(branch)


def test_a_review_file_that_steward_did_not_commit_fails(branch, tmp_path):
    elsewhere = clone(branch.root, tmp_path / "elsewhere")
    approve(elsewhere, "billing-owner", "dba")
    branch.write({REVIEW: elsewhere.read(REVIEW)})
    assert "review file was not written by steward" in reasons(branch)
    branch.commit()
    assert "review file was not written by steward" in reasons(branch)
    approve(branch, "dba")
    assert reasons(branch) == "The approval of billing-owner is missing."


def test_a_rejection_outlives_rewording_and_deleting_the_file(branch, tmp_path):
    approve(branch, "billing-owner")
    review.sign(branch.repo, None, "dba", "rejected", "Keep the memo")
    branch.git("rm", "-q", REVIEW)
    edit(branch, MANIFEST, "Agreed with", "Settled with")
    assert "dba rejected this change: Keep the memo" in reasons(clone(branch.root, tmp_path / "ci"))
    branch.git("rm", "-q", "db/migrations/002_memo.sql")
    finish_draft(branch)
    assert "rejected" not in reasons(branch)


def test_only_the_rejecting_owner_lifts_a_rejection(project):
    propose(project, base=SHOP | {".github/CODEOWNERS": "* @one @two\n"})
    review.sign(project.repo, None, "one", "rejected", "No")
    approve(project, "two")
    assert reasons(project) == "one rejected this change: No"
    approve(project, "one")
    assert reasons(project) == ""


def test_gitlab_counts_and_optional_sections(project):
    base = {name: text for name, text in SHOP.items() if "CODEOWNERS" not in name}
    propose(project, base=base | {".gitlab/CODEOWNERS": "[Data][2] @a @b @c\n/db/\n^[Docs] @d\n*.yaml\n"})
    approve(project, "a", "a", "d")
    assert reasons(project) == "The approval of 2 of a, b, c is missing (1 given)."
    approve(project, "c")
    assert reasons(project) == ""


def test_only_members_sign_here_or_on_the_forge(project):
    propose(
        project,
        base=SHOP | {".steward/config.yaml": CONFIG + "  members: {dba: [data@example.com, data-login]}\n"},
    )
    assert "is not a member of dba" in project.steward("manifest", "approve", "--as", "dba", code=1).stderr
    tree = trees.of_worktree(project.repo)
    tree.approvals = [trees.Approval(user, True, "2027-01-01T00:00:00Z") for user in ("billing-owner", "dba")]
    assert [one.message for one in gate.run_on(tree).blocking] == ["The approval of dba is missing."]
    tree.approvals.append(trees.Approval("data-login", True, "2027-01-01T00:00:00Z"))
    assert gate.run_on(tree).passed
    tree.may_run = False
    assert gate.run_on(tree).decision == "incomplete"


def test_a_manifest_of_an_earlier_branch_of_the_name_does_not_count(branch):
    approve(branch, "billing-owner", "dba")
    branch.git("branch", "-f", "main")
    branch.commit({"api/billing.yaml": BREAKING_API.replace("integer", "string")})
    assert "no manifest" in reasons(branch)
    finish_draft(branch)
    assert "memo" not in branch.read(MANIFEST)
    assert "not written by steward" not in reasons(branch)


def test_a_shallow_checkout_is_told_what_to_fetch(branch, tmp_path):
    ci = clone(f"file://{branch.root}", tmp_path / "ci", "--depth=1")
    assert "git fetch origin main" in ci.steward("manifest", "check", "--base", "main", code=1).stderr
    ci.git("fetch", "-q", "--depth=1", "origin", "main:refs/remotes/origin/main")
    assert "git fetch --unshallow" in ci.steward("manifest", "check", "--base", "main", code=1).stdout


def test_markdown_for_the_pull_request(branch):
    review.sign(branch.repo, None, "dba", "rejected", "Ask @everyone")
    text = branch.steward("manifest", "check", "--markdown", code=1).stdout
    assert text.startswith("### Impact Manifest gate: ✗ action required")
    assert "@everyone" not in text


def test_a_migration_in_code_must_be_described_in_any_words(project):
    propose(project, change={"shop/migrations/0002_auto.py": "operations = []"})
    rewrite(project, migration_risks=[])
    assert "0002_auto.py: is a migration in code" in reasons(project)
    rewrite(
        project, migration_risks=[{"type": "schema", "description": "Adds a column", "rollback": "Drop it"}]
    )
    assert reasons(project) == ""


def test_listing_another_file_lifts_no_rejection(project):
    propose(project, change=CHANGE | {"README.md": "More\n"})
    review.sign(project.repo, None, "dba", "rejected", "Keep the memo")
    edit(project, MANIFEST, "affected_services:", "  - {type: api, path: README.md}\naffected_services:")
    assert "dba rejected this change" in reasons(project)
    project.commit({"db/migrations/003_copy.sql": "CREATE TABLE memos (memo text);"})
    assert "rejected" not in reasons(project)


def test_a_line_of_codeowners_that_github_skips_is_named(project):
    propose(project, base=SHOP | {".github/CODEOWNERS": "/api/ @one, @two\n"})
    (warning,) = gate.run(project.repo).findings
    assert warning.message.endswith("and so does the gate: /api/ @one, @two")


def test_a_service_may_be_called_todo(project):
    propose(project, base={"services/todo/api.yaml": API}, change={"services/todo/api.yaml": BREAKING_API})
    assert reasons(project) == ""
