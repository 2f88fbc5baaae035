import shutil

import pytest

from steward.core import clock
from steward.core.journal import prune, segments
from steward.core.metrics import figure, report, scanning
from steward.core.runs import checks, tree
from support.metrics import call, days_of_calls, journal


def figures(project, since="", hook_load=None):
    return report.measure(project.repo, since, hook_load).figures


def test_no_data_is_unknown(project):
    found = figures(project, hook_load=(0, 0))
    assert len(found) == 7
    assert {(each.value, each.sample_size, each.met, each.trend) for each in found.values()} == {
        ("unknown", 0, None, "unknown")
    }


def test_each_failed_hook_run_counts_once(project):
    alert = {"kind": "alert", "source": "engine"}
    journal(project, [call(), call(verdict="deny"), call(verdict="error"), alert | {"event": "PreToolUse"}])
    journal(project, [alert | {"event": "Stop"}, {"kind": "result", "ms": 1}, alert | {"source": "rule"}])
    found = figures(project)
    assert (found["hook_execution"].count, found["hook_execution"].sample_size) == (2, 5)
    assert (found["block_rate"].count, found["block_rate"].sample_size) == (1, 3)


def test_one_failure_in_a_million_is_not_rounded_away():
    found = figure.of([figure.Sample(clock.now(), 999_999, 1_000_000)], figure.Target("rising", 100), "")
    assert (found.value, found.met) == (99.9, False)


@pytest.mark.parametrize(
    ("hook_load", "more", "improvement"),
    [((9, 9), [], True), ((8, 9), [], False), (None, [], False), ((9, 9), [call(verdict="error")], False)],
)
def test_a_falling_block_rate_is_an_improvement_only_while_every_hook_works(
    project, hook_load, more, improvement
):
    journal(project, [*days_of_calls([10, 8, 2, 1]), *more])
    rate = figures(project, hook_load=hook_load)["block_rate"]
    assert (rate.trend, rate.details["improvement"], bool(rate.met)) == ("falling", improvement, improvement)


def test_batching_counts_whole_steps_and_what_became_of_denials(project):
    denied = call(verdict="deny", rule="batching", mark="A", step="new")
    journal(project, [call(step="new"), call(step="new", session="s2"), call(step="same"), call(step="same")])
    journal(project, [denied, call(step="new", resent="A"), denied, denied])
    batching = figures(project)["batching"]
    assert (batching.count, batching.sample_size) == (3, 8)
    assert batching.details["marks"] == {"A": {"denied": 3, "obeyed": 2, "resent": 1, "reminded": 0}}


def test_latency_and_the_noisiest_rules(project):
    journal(project, [call(ms=ms) for ms in range(1, 97)])
    journal(project, [call(verdict="deny", ms=99)] * 3 + [call(ms=99, observed=[{"rule": "team"}])])
    found = report.measure(project.repo)
    assert (found.latency.p50, found.latency.p95) == (50, 95)
    assert [(each.rule, each.verdicts) for each in found.rules] == [
        ("write-set", {"deny": 3}),
        ("team", {"observed": 1}),
    ]


@pytest.mark.parametrize("fine_records", [0, 1000])
def test_since_is_exact(project, monkeypatch, fine_records):
    monkeypatch.setattr(scanning, "FINE_RECORDS", fine_records)
    records = [call(age) for age in range(6000, 0, -10)]
    journal(project, records)
    assert figures(project, records[123]["time"])["block_rate"].sample_size == 600 - 123


def test_the_cache_follows_growth_pruning_and_damage(project, monkeypatch):
    def calls():
        cached = figures(project)
        shutil.rmtree(project.repo.state / "metrics")
        assert figures(project) == cached
        return cached["block_rate"].sample_size

    monkeypatch.setattr(scanning, "FINE_RECORDS", 0)
    monkeypatch.setattr(scanning, "BLOCK_RECORDS", 7)
    journal(project, [*days_of_calls([1, 2, 3]), call()])
    assert calls() == 61
    journal(project, [call(step="same")] * 9)
    assert calls() == 70
    prune.prune(project.repo, clock.from_user("1h")[:10])
    kept = calls()
    assert 10 <= kept < 70
    last = segments.segments(project.repo.state)[-1]
    last.write_bytes(
        last.read_bytes().replace(b'"kind":"decision"', b"\xff", 1)
        + b'{"kind":"decision","time":"soon"}\n{"torn'
    )
    assert calls() in (kept - 1, kept)
    (project.repo.state / "metrics/journal.v1").write_bytes(b"\xc1")
    assert calls() in (kept - 1, kept)


def test_first_pass_ci_takes_each_agent_branchs_first_result(guarded):
    def gate(branch, passes):
        guarded.git("checkout", "-qB", branch)
        check = {} if passes else {"a": lambda _, ledger: ledger.find("blocking", "no", path="src/a")}
        checks.execute(tree.of_worktree(guarded.repo), "steward-gate", check)

    for branch, passes in (("main", False), ("a", True), ("b", False), ("a", False)):
        gate(branch, passes)
    later = clock.now()
    gate("b", True)
    journal(guarded, [{"kind": "run", "producer": "steward-review", "branch": "a-persons", "ci": "failure"}])
    found = figures(guarded)["first_pass_ci"]
    assert (found.value, found.sample_size, found.met, found.details) == (50, 2, False, {"failed": ["b"]})
    assert figures(guarded, later)["first_pass_ci"].value == "unknown"
