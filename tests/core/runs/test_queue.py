import time

import pytest

from steward.core import clock
from steward.core.runs import archive, pruning, queue
from steward.core.runs.forges.forge import Pull


def test_a_queue_is_paged_through_and_compared(project, forge):
    for number in range(1, 251):
        forge.list(number)
    first, _ = queue.survey(project.repo)
    assert len(first.data["new"]) == 250
    assert queue.survey(project.repo) == (first, False)
    forge.list(1, state="merged")
    forge.list(2, labels=["priority::high", "security"])
    forge.list(3, created=clock.from_user("4d"))
    forge.list(251)
    run, is_new = queue.survey(project.repo)
    assert is_new and (run.data["new"], run.data["resolved"], run.data["unchanged"]) == ([251], [1], 247)
    changes = [(each["number"], each["field"], each["to"]) for each in run.data["changed"]]
    assert changes == [(2, "priority", "high"), (2, "risk", "high"), (3, "sla", "breached")]
    assert len(run.findings) == 5 and len(archive.rows(project.repo)) == 2


def test_half_a_listing_resolves_nothing(project, github):
    for number in range(1, 121):
        github.list(number)
    first, _ = queue.survey(project.repo)
    github.intercept = lambda request: request.query.get("page") == "2" and (502, b"", {})
    failed, _ = queue.survey(project.repo)
    assert failed.decision == "incomplete" and "resolved" not in failed.data
    pruning.prune(project.repo, "2100-01-01T00:00:00.000Z")
    github.intercept = lambda request: None
    assert queue.survey(project.repo) == (first, False)


def test_one_that_slips_between_two_pages_is_not_resolved(project, github):
    for number in range(1, 121):
        github.list(number)
    queue.survey(project.repo)

    def close_one(request):
        if request.query.get("page") == "2":
            github.list(1, state="closed")

    github.intercept = close_one
    assert queue.survey(project.repo)[0].data["resolved"] == []


@pytest.mark.parametrize(
    ("title", "labels", "age", "ranked"),
    [
        ("Fix a typo", [], "1h", ("normal", "low", "ok")),
        ("feat(cart)!: drop coupons", ["P0"], "60h", ("urgent", "high", "at_risk")),
        ("Change the API", ["Priority/Low"], "73h", ("low", "medium", "breached")),
        ("Reword the security page", ["risk: low"], "1h", ("normal", "low", "ok")),
        ("数据迁移", ["紧急"], "1h", ("urgent", "high", "ok")),
    ],
)
def test_ranking(title, labels, age, ranked):
    blank = dict.fromkeys(("author", "head", "branch", "base_branch", "updated_at", "url"), "")
    pull = Pull(
        number=1,
        title=title,
        labels=labels,
        created_at=clock.from_user(age),
        state="open",
        draft=False,
        **blank,
    )
    item = queue.rank(pull, 72, time.time())
    assert (item.priority, item.risk, item.sla) == ranked
