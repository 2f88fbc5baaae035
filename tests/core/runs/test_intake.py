import json

import jsonschema
import pytest
from hypothesis import given
from hypothesis import strategies as st

from steward.core.errors import StewardError
from steward.core.runs import archive, bodies, intake
from support.runs import evidence, finding, outside_run, record


def with_value(path, value):
    run = outside_run(findings=[finding()], next_run={"reason": "waiting", "after_minutes": 60})
    target = run
    for step in path[:-1]:
        target = target[step]
    target[path[-1]] = value
    return run


@pytest.mark.parametrize(
    ("path", "value", "named"),
    [
        (("run", "run_id"), "lint-skill:shop:42:9f8e7d6:full", "run.run_id"),
        (("run", "run_id"), "lint-skill:acme/shop:42:full", "run.run_id"),
        (("run", "run_id"), "a:acme/shop:42:9f8e7d6:full\n", "run.run_id"),
        (("run", "trigger"), "push", "run.trigger"),
        (("run", "as_of"), "yesterday", "run.as_of"),
        (("run", "as_of"), "2027-02-30T09:00:00Z", "run.as_of"),
        (("run", "started_at"), "2027-01-04T09:00:00", "run.started_at"),
        (("run", "started_at"), "2027-01-04T09:00:00+08:00", "run.started_at"),
        (("evidence", 0, "kind"), "hunch", "evidence[0].kind"),
        (("evidence", 0, "status"), "done", "evidence[0].status"),
        (("evidence", 0, "observed_at"), "2027-01-04", "evidence[0].observed_at"),
        (("evidence",), [evidence(), evidence()], "evidence[1].id"),
        (("findings", 0, "severity"), "fatal", "findings[0].severity"),
        (("findings", 0, "basis"), "felt", "findings[0].basis"),
        (("findings", 0, "evidence"), ["E-9"], "findings[0].evidence[0]"),
        (("next_run", "after_minutes"), -1, "next_run.after_minutes"),
        (("decision",), None, "decision"),
        (("finding",), [], "finding"),
    ],
)
def test_a_malformed_run_is_refused_with_its_field(project, path, value, named):
    with pytest.raises(StewardError) as refusal:
        record(project, with_value(path, value))
    assert f"run.json: {named}: " in str(refusal.value)
    assert archive.rows(project.repo) == []


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ('{"run": 1,\n"run": 2}', "given twice"),
        ('{\n"run": }', "run.json:2: not valid JSON"),
        ("[]", "one JSON object"),
        ("", "one JSON object"),
        ('{"a":' * 200 + "1" + "}" * 200, "limit of 100"),
        ("[" * 100_000, "limit of 100"),
    ],
    ids=range(6),
)
def test_what_is_no_run_is_refused(project, text, said):
    with pytest.raises(StewardError, match=said):
        intake.record(project.repo, text, "run.json")


@pytest.mark.parametrize(
    ("claim", "proof", "severity"),
    [
        ({}, {}, "blocking"),
        ({"evidence": ["file:src/a:3"]}, {}, "blocking"),
        ({"evidence": ["cmd:make test"]}, {}, "blocking"),
        ({}, {"status": "failed"}, "blocking"),
        ({"evidence": []}, {}, "candidate"),
        ({"evidence": None, "severity": "info"}, {}, "candidate"),
        ({"basis": "derived"}, {}, "warning"),
        ({"basis": "unknown"}, {}, "candidate"),
        ({}, {"status": "not_run"}, "warning"),
        ({}, {"status": "stale"}, "warning"),
        ({}, {"scope": "head:1234567"}, "warning"),
        ({}, {"scope": "head:9f8e7d6+dirty"}, "warning"),
    ],
)
def test_a_finding_claims_no_more_than_its_evidence(project, claim, proof, severity):
    run = record(
        project, outside_run(findings=[finding(**claim)], evidence=[evidence(**proof)], decision="needs_work")
    )
    assert run.findings[0].severity == severity
    assert bool(run.findings[0].note) == (severity != "blocking")
    assert run.decision == "needs_work"


def test_what_is_unknown_becomes_a_limitation(project):
    run = record(
        project,
        outside_run(findings=[finding(basis="unknown", severity="candidate", message="CI is silent")]),
    )
    assert run.limitations == ["F-1 is unknown: CI is silent"]


def test_ci_matched_by_branch_alone_is_partial(project):
    run = record(project, outside_run(evidence=[evidence(kind="ci", scope="branch:work")]))
    assert run.evidence[0].status == "partial"


def test_a_pass_that_its_own_ledger_contradicts_is_kept_with_limitations(project):
    run = record(project, outside_run(evidence=[evidence(status="failed")], findings=[finding()]))
    assert run.decision == "pass"
    assert run.limitations == [
        "The producer says pass, but E-1 failed.",
        "The producer says pass, but F-1 is blocking.",
    ]


def test_an_unknown_time_stays_unknown(project):
    run = record(project, outside_run(as_of="unknown", evidence=[evidence(observed_at="unknown")]))
    assert (run.run.as_of, run.evidence[0].observed_at) == ("unknown", "unknown")


def test_a_producers_own_fields_are_kept(project):
    run = record(project, outside_run(score=7, evidence=[evidence(seconds=3)]))
    assert run.data == {"extra": {"score": 7, "evidence[0].seconds": 3}}


def test_output_is_kept_masked_with_its_hash(project):
    secret = "ghp_" + "a1" * 18
    run = record(
        project, outside_run(evidence=[evidence(output=f"pushing with {secret}\n")], limitations=[secret])
    )
    assert bodies.output_of(project.repo, run.evidence[0]) == "pushing with [masked]\n"
    assert not any(
        secret.encode() in path.read_bytes() for path in project.repo.state.rglob("*") if path.is_file()
    )


def test_the_schema_agrees_with_the_reader():
    validator = jsonschema.Draft202012Validator(intake.schema())
    least = {name: outside_run()[name] for name in ("run", "scope", "evidence", "decision")}
    assert validator.is_valid(least) and validator.is_valid(outside_run(findings=[finding()]))
    for name in ("run_id", "trigger", "as_of"):
        assert not validator.is_valid(with_value(("run", name), "wrong"))


PLACES = [(name,) for name in outside_run()] + [("run", name) for name in outside_run()["run"]]
PLACES += [("evidence", 0, name) for name in evidence()] + [("findings", 0, name) for name in finding()]
ANYTHING = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=8),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.text(max_size=3), inner, max_size=2),
    max_leaves=3,
)


@given(st.sampled_from(PLACES), ANYTHING)
def test_any_value_is_stored_or_refused_by_name(project, place, value):
    try:
        run = intake.record(project.repo, json.dumps(with_value(place, value)), "run.json").run
    except StewardError as error:
        assert place[0] in str(error) or "evidence" in str(error)
    else:
        assert archive.has(project.repo, run.key)
