from pathlib import Path

import pytest

from steward.core.errors import StewardError
from steward.core.releases import answers, inbox
from steward.core.runs import archive, conditions, marks, publishing
from support.runs import HEAD, evidence, finding, outside_run, record

SECURITY = {"severity": "warning", "category": "security", "risk": "high"}


def publish(project, forge, pull=None, **changes):
    forge.list(42, **{"head": HEAD, **(pull or {})})
    return publishing.publish(project.repo, record(project, outside_run(**changes)).key)


def test_a_run_that_meets_all_four_is_posted_once(project, forge):
    for _ in range(2):
        run = publish(project, forge, findings=[finding(**SECURITY, confirmed=True)])
    (comment,) = forge.comments
    assert run.publication.status == "published" and inbox.pending(project.repo) == []
    assert all(said in comment["body"] for said in ("acme/shop", "pull request 42", HEAD[:7], run.run.as_of))


def test_condition_1_a_key_that_another_clone_published_is_not_posted(project, github):
    github.comment(marks.marked("Earlier", record(project, outside_run())), "maintainer")
    assert publish(project, github).publication.status == "published"
    assert len(github.comments) == 1 and inbox.pending(project.repo) == []


@pytest.mark.parametrize(
    ("condition", "pull", "changes"),
    [
        (2, {"state": "closed"}, {}),
        (2, {"state": "merged"}, {}),
        (2, {"head": "b" * 40}, {}),
        *(
            (2, {}, {"evidence": [evidence(status=status)]})
            for status in ("partial", "failed", "not_run", "stale")
        ),
        (2, {}, {"evidence": []}),
        (2, {}, {"findings": [finding(basis="unknown")]}),
        (2, {}, {"as_of": "unknown"}),
        (2, {}, {"scope": {}}),
        (3, {}, {"findings": [finding()]}),
        (3, {}, {"findings": [finding(**SECURITY)]}),
        (4, {}, {"decision": "approve"}),
        (4, {}, {"findings": [finding(severity="info", message="LGTM, merging this")]}),
    ],
)
def test_each_other_condition_alone_blocks(project, github, condition, pull, changes):
    run = publish(project, github, pull, **changes)
    (request,) = inbox.pending(project.repo)
    (failed,) = run.publication.failed_conditions
    assert failed.startswith(f"Condition {condition}:") and (request.kind, request.reason) == ("run", failed)
    assert github.comments == []


@pytest.mark.parametrize("comment", ["Fine.\n/merge", "Ask @owner."])
def test_condition_4_holds_the_comment_itself_to_facts(project, comment):
    failed = conditions.failures(record(project, outside_run()), comment, None, already_published=False)
    assert failed[-1].startswith("Condition 4: the comment")


def test_an_author_cannot_silence_a_review_by_copying_its_mark(project, github):
    github.comment(marks.marked("Nothing to see", record(project, outside_run())), "author")
    publish(project, github)
    assert len(github.comments) == 2


def test_a_comment_whose_answer_was_lost_is_not_sent_again(project, github):
    github.intercept = lambda request: request.command == "POST" and github.route(request) and (502, b"", {})
    assert publish(project, github).publication.status == "published"
    assert len(github.comments) == 1


def test_of_two_machines_that_post_at_once_the_later_takes_its_comment_back(project, forge):
    def race(request):
        if request.command == "POST":
            forge.comment(request.body["body"], "other-machine")

    forge.intercept = race
    publish(project, forge)
    assert [each["user"]["login"] for each in forge.comments] == ["other-machine"]


def test_the_steward_edits_and_releases_a_blocked_run(project, forge):
    run = publish(project, forge, findings=[finding()])
    publishing.edit(project.repo, run.key, "Two tests fail; please look.")
    request = publish(project, forge).publication.request
    answers.approve(project.repo, request, note="Worth saying")
    publish(project, forge)
    (comment,) = forge.comments
    assert comment["body"].startswith("Two tests fail; please look.\n\n<!--")
    policy = archive.get(project.repo, run.key).evidence[-1]
    assert policy.kind == "human_policy" and "Edited and released by Steward" in policy.summary


def test_an_edit_may_not_command_the_forge(project, gitlab):
    run = publish(project, gitlab, findings=[finding()])
    with pytest.raises(StewardError, match="Line 2 starts with /merge"):
        publishing.edit(project.repo, run.key, "Fine.\n/merge")


def test_a_release_that_cannot_be_posted_goes_on_waiting(project, github):
    request = publish(project, github, findings=[finding()]).publication.request
    github.intercept = lambda request: (503, b"", {})
    with pytest.raises(StewardError, match="503"):
        answers.approve(project.repo, request)
    assert inbox.get(project.repo, request).status == "pending"


def test_a_rejected_run_is_never_posted(project, github):
    answers.reject(project.repo, publish(project, github, {"state": "closed"}).publication.request)
    assert publish(project, github, {"state": "open"}).publication.status == "rejected"
    assert github.comments == []


def test_with_no_forge_a_release_saves_the_comment(project):
    run = publishing.publish(project.repo, record(project, outside_run()).key)
    answers.approve(project.repo, run.publication.request)
    assert "acme/shop" in Path(archive.get(project.repo, run.key).publication.url).read_text()


def test_a_run_of_another_project_is_not_posted_here(project, github):
    run = outside_run()
    run["run"]["run_id"] = run["run"]["run_id"].replace("shop", "bank")
    with pytest.raises(StewardError, match="acme/bank"):
        publishing.publish(project.repo, record(project, run).key)
