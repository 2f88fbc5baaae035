import os

import pytest

from steward.core import clock
from steward.core.errors import StewardError
from steward.core.runs import archive, bodies, checks, pruning, publishing, relayed, tree
from support.runs import evidence, outside_run, record

HOURLY = {"reason": "waiting", "after_minutes": 60}


def test_a_key_keeps_its_first_run(project):
    record(project, outside_run())
    assert record(project, outside_run(decision="other")).decision == "pass"
    assert len(project.journal("run")) == 1


def test_a_new_head_makes_older_evidence_stale_in_whichever_order_they_come(project):
    newer = record(project, outside_run("b" * 40, as_of=clock.from_user("1h")))
    older = record(project, outside_run("a" * 40, as_of=clock.from_user("2h")))
    other = record(project, outside_run("c" * 40, number=7))
    statuses = [archive.get(project.repo, run.key).evidence[0].status for run in (older, newer, other)]
    assert statuses == ["stale", "complete", "complete"]


def test_due_runs_are_past_their_time_and_not_followed_by_another(project):
    record(project, outside_run("a" * 40, 1, clock.from_user("3h"), next_run=HOURLY))
    record(project, outside_run("b" * 40, 1, clock.from_user("5m"), next_run=HOURLY))
    record(project, outside_run("c" * 40, 2, clock.from_user("3h")))
    overdue = record(project, outside_run("d" * 40, 3, clock.from_user("61m"), next_run=HOURLY))
    assert [row.key for row in archive.due(project.repo)] == [overdue.key]


def test_a_run_is_found_by_any_part_that_only_it_has(project):
    record(project, outside_run("a" * 40, 1))
    wanted = record(project, outside_run("b" * 40, 2))
    assert archive.get(project.repo, "bbbb").key == wanted.key
    with pytest.raises(StewardError, match="Several"):
        archive.get(project.repo, "acme")


def test_a_run_made_where_the_state_is_read_only_is_stored_later(project, monkeypatch):
    project.repo.ensure_state()
    with monkeypatch.context() as mounted:
        mounted.setattr(os, "access", lambda *_: False)
        run = checks.execute(
            tree.of_worktree(project.repo), "job", {"a": lambda _, ledger: ledger.unknown("x")}
        )
    assert archive.rows(project.repo) == []
    relayed.adopt(project.repo)
    relayed.adopt(project.repo)
    assert [(row.key, row.decision) for row in archive.rows(project.repo)] == [(run.key, "incomplete")]


def test_pruning_keeps_the_last_run_a_waiting_draft_and_their_outputs(project):
    old, waiting, last = (
        record(project, outside_run(digit * 40, evidence=[evidence(digit * 40, output=digit)]))
        for digit in "abc"
    )
    publishing.publish(project.repo, waiting.key)
    assert pruning.prune(project.repo, "2020-01-01T00:00:00.000Z") == 0
    assert pruning.prune(project.repo, "2100-01-01T00:00:00.000Z") == 1
    assert [row.key for row in archive.rows(project.repo)] == [last.key, waiting.key]
    assert [bodies.output_of(project.repo, run.evidence[0]) for run in (old, waiting, last)] == [
        None,
        "b",
        "c",
    ]
    assert len(list(project.repo.state.glob("runs/*.json"))) == 2
