import msgspec
import pytest

from steward.core.knowledge import gate
from support.knowledge import FOLDER, leaks, page

PATH = f"{FOLDER}/rule.md"
PIECES = {"category": "security", "machine_rule": "no-eval", "examples": "{good: [ok one.py], bad: [bad.py]}"}
FILES = {
    ".steward/config.yaml": "knowledge:\n  rule_commands:\n    no-eval: '! grep -q eval {file}'\n",
    "CODEOWNERS": f"/{FOLDER}/ @security\n",
    "ok one.py": "class Order:\n    def refund(self): ...\n",
    "bad.py": "eval(x)\n",
    PATH: page("No eval", "It runs what users type.", **PIECES),
}


@pytest.fixture
def shop(project):
    project.commit(FILES)
    return project


def findings(project, **options):
    return [(each.severity, each.line, each.message) for each in gate.run(project.repo, **options).findings]


def test_a_rule_with_its_four_pieces_passes(shop):
    run = shop.json("knowledge", "check", "--rule-coverage")
    assert (run["decision"], run["findings"]) == ("pass", [])
    assert [each["summary"] for each in run["evidence"][1:]] == [
        "The good example ok one.py passed.",
        "The bad example bad.py failed.",
    ]


@pytest.mark.parametrize(
    ("files", "said"),
    [
        ({PATH: page("No eval", "", **PIECES)}, "an explanation"),
        ({PATH: page("No eval", "Why.", **PIECES | {"machine_rule": ""})}, "a machine rule"),
        ({PATH: page("No eval", "Why.", **PIECES | {"machine_rule": "other"})}, "has no command other"),
        ({PATH: page("No eval", "Why.", **PIECES | {"examples": "{bad: bad.py}"})}, "a passing example"),
        ({PATH: page("No eval", "Why.", **PIECES | {"examples": "{good: bad.py}"})}, "a failing example"),
        ({PATH: page("No eval", "Why.", **PIECES | {"examples": "{good: bad.py, bad: x}"})}, "x is not in"),
        ({"CODEOWNERS": "/src/ @web\n"}, "an owner"),
    ],
)
def test_each_missing_piece_blocks(shop, files, said):
    shop.write(files)
    [(severity, _, message)] = findings(shop)
    assert (severity, said in message) == ("blocking", True)


@pytest.mark.parametrize(
    ("files", "said"),
    [
        ({"bad.py": "fine\n"}, ["The bad example bad.py passed."]),
        ({"ok one.py": "eval(1)\n"}, ["The good example ok one.py failed."]),
        (
            {".steward/config.yaml": "tests: {no-eval: no-such-linter}"},
            [
                "The good example ok one.py could not be checked.",
                "The bad example bad.py could not be checked.",
            ],
        ),
    ],
)
def test_coverage_runs_the_examples(shop, files, said):
    shop.commit(files)
    assert findings(shop) == []
    assert [message for _, _, message in findings(shop, rule_coverage=True)] == said


def test_only_the_bases_commands_are_run(shop):
    shop.git("checkout", "-q", "-b", "work")
    new = page("No eval", "Why.", **PIECES | {"machine_rule": "new"})
    shop.commit({".steward/config.yaml": "tests: {new: touch ran}", PATH: new})
    assert gate.run(shop.repo).decision == "pass"
    assert gate.run(shop.repo, rule_coverage=True).decision == "incomplete"
    assert not (shop.root / "ran").exists()


@pytest.mark.parametrize(
    ("meta", "said"),
    [
        ({"kind": "entiti"}, "Did you mean 'entity'?"),
        ({"updated": "2027-13-01"}, "is not a date"),
        ({"id": "rule"}, "has it too"),
        ({"sources": "[bad.py#L25]"}, "lines move"),
        ({"sources": "[ok one.py#Order#pay]"}, "does not define Order#pay"),
        ({"required_tests": "[tests/test_x.py::test_x]"}, "does not exist"),
        ({"clasification": "secret"}, "Did you mean 'classification'?"),
        ({"classification": "", "owner": "me"}, "counts as secret"),
        ({"status": "a: b"}, "not valid YAML"),
    ],
)
def test_faults_name_their_line(shop, meta, said):
    shop.write({f"{FOLDER}/z.md": page("Z", "Scope: all.\n\n## 反例\nNone.", **meta)})
    [(severity, line, message)] = findings(shop)
    assert (severity, line, said in message) == ("blocking", 3, True)
    shop.steward("knowledge", "check", code=1)


def test_an_entry_with_no_machine_rule_should_state_its_limits(shop):
    shop.write({f"{FOLDER}/z.md": page("Be kind", kind="rule", sources="[ok one.py#Order#refund]")})
    assert [severity for severity, _, _ in findings(shop)] == ["warning"]
    shop.write({f"{FOLDER}/z.md": page("Be kind", kind="rule", scope="Reviews", counter_example="Shouting")})
    assert findings(shop) == []


def test_a_report_quotes_nothing_above_internal(shop):
    meta = {
        "kind": "Zephyr",
        "sources": "[bad.py#Halcyon]",
        "examples": "{good: [bad.py, 4417], bad: Orchid.py}",
    }
    shop.write({"Orchid.py": "", PATH: page("Orchid", "兰花", classification="secret", **PIECES | meta)})
    run = gate.run(shop.repo, rule_coverage=True)
    assert len(run.blocking) == 5
    assert not leaks(msgspec.json.encode(run).decode())


def test_a_link_to_a_more_classified_entry_is_a_warning(shop):
    links = "[Orchid](plan.md)\n\n[[orchid#price]]\n\n[[Zoo]]"
    shop.write(
        {f"{FOLDER}/plan.md": page("Orchid", classification="secret"), f"{FOLDER}/zoo.md": page("Zoo", links)}
    )
    warned = [(severity, line) for severity, line, message in findings(shop) if "more classified" in message]
    assert warned == [("warning", 6), ("warning", 8)]


def test_a_tracked_routing_map_is_rewritten_only_when_asked(shop):
    shop.commit({f"{FOLDER}/_index.yaml": "old"})
    assert "stale" in findings(shop)[0][2]
    assert shop.git("status", "--porcelain") == ""
    assert findings(shop, fix=True) == []
