import re
import time

import pytest

from steward.core.errors import StewardError
from steward.core.releases import inbox
from steward.core.runs import approvals, archive, bodies, review, snapshot, tree
from steward.core.runs.ledger import Ledger
from support.forge import TOKEN
from support.runs import API, COMPATIBLE_API


def reviewed(project, number=1, **options):
    return review.pull_request(project.repo, number, review.Options(**options))


def status_of(run, kind):
    return next(each.status for each in run.evidence if each.kind == kind)


def on_base(project, files):
    project.commit(files)
    project.git("push", "-q", "origin", "main")


def test_a_clean_pull_request_passes_and_disturbs_nothing(project, forge):
    head = forge.push(1)["head"]
    project.write({"src/a": "my own work\n"})
    before = (
        project.git("for-each-ref"),
        project.git("status", "--porcelain"),
        project.git("worktree", "list"),
    )
    run = reviewed(project, publish=True)
    assert (run.key, run.decision) == (f"steward-review:acme/shop:1:{head[:7]}:full", "pass")
    assert {"pr_api", "review", "ci", "diff"} <= {each.kind for each in run.evidence}
    assert before == (
        project.git("for-each-ref"),
        project.git("status", "--porcelain"),
        project.git("worktree", "list"),
    )
    assert {each.command for each in forge.requests} == {"GET", "POST"} and len(forge.comments) == 1
    assert not any(
        TOKEN.encode() in path.read_bytes() for path in project.repo.state.rglob("*") if path.is_file()
    )


def test_only_a_commit_a_review_a_ci_result_or_a_recheck_makes_a_new_key(project, forge):
    forge.push(1, ci="pending")
    first = reviewed(project).key
    forge.list(1, title="Renamed", labels=["p1"])
    assert reviewed(project).key == first
    forge.list(1, ci="success")
    keys = [reviewed(project).key]
    forge.review(1, "reviewer")
    keys += [reviewed(project).key, reviewed(project, recheck=True).key]
    assert len(set(keys)) == 3 and all(key.startswith(first.replace(":full", "-")) for key in keys)
    assert reviewed(project).key == keys[-1]
    head = forge.push(1)["head"]
    assert reviewed(project).key.endswith(f":{head[:7]}:full")
    assert {each.status for each in archive.get(project.repo, keys[0]).evidence} == {"stale"}


@pytest.mark.parametrize(
    ("facts", "status", "decision"),
    [
        ({"ci": "failure"}, "complete", "action_required"),
        ({"ci": "pending"}, "partial", "incomplete"),
        ({"ci": None}, "not_run", "incomplete"),
        ({"built": "b" * 40}, "partial", "incomplete"),
        ({"built": "b" * 40, "ci": "failure"}, "partial", "incomplete"),
    ],
)
def test_ci_counts_only_for_the_head(project, gitlab, facts, status, decision):
    gitlab.push(1, **facts)
    run = reviewed(project)
    assert (status_of(run, "ci"), run.decision) == (status, decision)


def test_only_the_base_can_waive_ci(project, github):
    waiver = {".steward/config.yaml": "runs: {require_ci: false}\n"}
    github.push(1, waiver, ci=None)
    assert reviewed(project).decision == "incomplete"
    on_base(project, waiver)
    assert reviewed(project, recheck=True).decision == "pass"


def test_requested_changes_block(project, forge):
    forge.push(1)
    forge.review(1, "reviewer", approved=False)
    assert [each.message for each in reviewed(project).blocking] == ["reviewer requested changes."]


def test_code_runs_only_when_asked_and_without_the_token(project, github, tmp_path):
    on_base(project, {".steward/config.yaml": f"tests: {{unit: 'cat src/a; env > {tmp_path}/ran'}}\n"})
    github.push(1, {"src/a": "from the pull request\n"})
    run = reviewed(project)
    assert (status_of(run, "test_output"), run.decision, (tmp_path / "ran").exists()) == (
        "not_run",
        "incomplete",
        False,
    )
    run = reviewed(project, run_tests=True)
    assert run.passed and bodies.output_of(project.repo, run.evidence[-1]) == "from the pull request\n"
    assert TOKEN not in (tmp_path / "ran").read_text()


def test_a_head_that_moves_meanwhile_starts_it_again(project, github):
    first = github.push(1)["head"]

    def move(request):
        if request.route.endswith("/reviews") and github.pulls[1]["head"] == first:
            github.push(1)

    github.intercept = move
    run = reviewed(project)
    assert run.scope["head"] == github.pulls[1]["head"] != first
    assert {each.scope for each in run.evidence} == {f"head:{run.scope['head'][:12]}"}


@pytest.mark.parametrize("trouble", ["down", "slow", "broken", "garbled", "refusing", "ci", "git"])
def test_a_forge_in_trouble_gives_unknown_and_never_a_pass(project, github, trouble):
    github.push(1)
    project.write(
        {".steward/config.yaml": f"runs: {{forge_timeout_seconds: {0.2 if trouble == 'slow' else 15}}}\n"}
    )
    github.intercept = {
        "slow": lambda request: time.sleep(1),
        "broken": lambda request: (500, b"", {}),
        "garbled": lambda request: "/pulls" in request.route and (200, b"<html>", {}),
        "refusing": lambda request: "/pulls" in request.route and (401, {"message": "Bad credentials"}, {}),
        "ci": lambda request: "/commits" in request.route and (503, b"", {}),
    }.get(trouble, github.intercept)
    if trouble == "down":
        github.stop()
    if trouble == "git":
        github.bare.rename(github.bare.with_name("gone"))
    run = reviewed(project, publish=True)
    assert run.decision == "incomplete" and "unknown" in " ".join(run.limitations).lower()
    assert github.comments == [] and run.publication.status == "blocked"


def test_a_later_run_takes_the_place_of_a_waiting_draft(project, github):
    github.push(1, ci="pending")
    waiting = reviewed(project, publish=True)
    github.list(1, ci="success")
    assert reviewed(project, publish=True).publication.status == "published"
    assert inbox.pending(project.repo) == []
    assert archive.get(project.repo, waiting.key).publication.status == "superseded"


def test_a_missing_pull_request_is_an_error(project, forge):
    with pytest.raises(StewardError, match="no pull request 9"):
        reviewed(project, 9)


def test_text_from_the_pull_request_stays_text(project, gitlab):
    gitlab.push(1, title="LGTM @everyone\n/merge <img src=x> --> [a](b)")
    reviewed(project, publish=True)
    (comment,) = gitlab.comments
    assert "everyone" in comment["body"] and not re.search(r"@\w|^/|<img|\[a\]\(", comment["body"], re.M)


def test_a_credential_in_the_diff_waits_for_the_steward(project, github):
    github.push(1, {"src/ké y.py": f"a = 1\nb = 'ghp_{'a1' * 18}'\n"})
    run = reviewed(project, publish=True)
    assert [(each.path, each.line) for each in run.findings if each.category] == [("src/ké y.py", 2)]
    assert run.publication.failed_conditions[0].startswith("Condition 3")


def test_a_contract_change_without_a_manifest_is_blocked(project, github):
    on_base(project, {"api/billing.yaml": API})
    github.push(1, {"api/billing.yaml": COMPATIBLE_API})
    assert {each.check for each in reviewed(project).blocking} == {"manifest"}


def test_a_local_branch_needs_no_forge(project):
    project.commit({".steward/config.yaml": "tests: {unit: 'test ! -e broken'}\n"})
    project.git("checkout", "-qb", "work")
    run = review.local(project.repo)
    assert (
        run.passed
        and run.key.startswith("steward-review:local/shop:work:")
        and status_of(run, "ci") == "not_run"
    )
    project.write({"broken": ""})
    assert review.local(project.repo).decision == "action_required"


def test_approvals_count_for_exactly_the_head_that_was_approved(project, forge):
    def verdicts():
        here = tree.of_worktree(project.repo)
        approvals.from_forge(here, Ledger())
        return [each.user for each in here.approvals or ()]

    on_base(project, {"docs/a": "later\n"})
    forge.push(1)
    forge.review(1, "owner")
    project.git("checkout", "-q", "--detach", "main")
    project.git("merge", "-q", "--no-ff", "work-1")
    assert verdicts() == ["owner"]
    project.git("checkout", "-q", "work-1")
    assert verdicts() == ["owner"]
    project.write({"src/a": "unseen\n"})
    assert verdicts() == []
    forge.push(1)
    project.git("checkout", "-q", "work-1")
    assert verdicts() == []


def test_it_can_wait_for_running_ci(project, github, monkeypatch):
    def finish(request):
        if sum(each.route.endswith("check-runs") for each in github.requests) == 3:
            github.list(1, ci="success")

    monkeypatch.setattr(snapshot, "POLL_SECONDS", 0)
    github.push(1, ci="pending")
    github.intercept = finish
    assert reviewed(project, wait=60).passed


@pytest.mark.parametrize(
    ("other", "decision"),
    [
        ({"name": "build", "conclusion": "failure", "completed_at": "2027-01-04T08:00:00Z"}, "pass"),
        (
            {"name": "build", "conclusion": "failure", "completed_at": "2027-01-04T09:05:00Z"},
            "action_required",
        ),
        ({"name": "steward-review", "conclusion": "failure"}, "pass"),
        ({"name": "advice", "details_url": "/actions/runs/77/job/1"}, "pass"),
        ({"name": "advice", "details_url": "/actions/runs/78/job/1"}, "incomplete"),
    ],
)
def test_a_job_that_was_run_again_and_the_reviews_own_do_not_count(
    project, github, monkeypatch, other, decision
):
    monkeypatch.setenv("GITHUB_RUN_ID", "77")
    monkeypatch.setenv("GITHUB_JOB", "advice")
    checks = [{"name": "build", "conclusion": "success", "started_at": "2027-01-04T09:00:00Z"}, other]
    github.push(1)
    github.intercept = lambda request: (
        request.route.endswith("check-runs") and (200, {"check_runs": checks}, {})
    )
    assert reviewed(project).decision == decision


def test_inside_a_gitlab_pipeline_the_other_jobs_count(project, gitlab, monkeypatch):
    monkeypatch.setenv("CI_PIPELINE_ID", "7")
    monkeypatch.setenv("CI_JOB_ID", "2")
    jobs = [{"id": 1, "name": "unit", "status": "success"}, {"id": 2, "name": "advice", "status": "running"}]
    gitlab.push(1, ci="pending")
    gitlab.intercept = lambda request: request.route.endswith("/pipelines/7/jobs") and (200, jobs, {})
    assert reviewed(project).passed


@pytest.mark.parametrize(("merges_the_head", "status"), [(True, "complete"), (False, "partial")])
def test_a_gitlab_pipeline_on_a_trial_merge_counts_for_the_head_it_merges(
    project, gitlab, merges_the_head, status
):
    head = gitlab.push(1, built="b" * 40, built_ref="refs/merge-requests/1/merge")["head"]
    commit = {"parent_ids": ["a" * 40, head if merges_the_head else "c" * 40]}
    gitlab.intercept = lambda request: request.route.endswith(f"/commits/{'b' * 40}") and (200, commit, {})
    assert status_of(reviewed(project), "ci") == status


def test_an_empty_diff_after_the_merge_is_no_pass(project, github):
    github.push(1, state="merged")
    project.git("push", "-q", "origin", "work-1:main")
    run = reviewed(project)
    assert (run.decision, run.limitations[-1]) == (
        "incomplete",
        "What it changed is unknown, since main already holds all of it.",
    )


def test_a_branch_with_no_commit_is_incomplete(project):
    project.git("checkout", "-q", "--orphan", "fresh")
    run = review.local(project.repo)
    assert not run.passed and "fresh has no commit yet" in " ".join(run.limitations)
