import json
import shutil

import pytest

from steward.core.errors import StewardError
from steward.core.knowledge import answers, briefing, retrieval, updating
from support.knowledge import ENTRIES, join_hub, leaks, page

WIKI = {
    "glossary/refund.md": page("Refund", "Money back.", id="term-refund", kind="term", cn="退款"),
    "entities/refund.md": page(
        "Refund",
        "See [Orchid](../decisions/2.md) and [the module](../modules/billing.md).",
        id="entity-refund",
        kind="entity",
        related="[decision-0001, decision-orchid]",
    ),
    "modules/billing.md": page("Billing", "Charges cards.", id="module-billing", kind="module"),
    "decisions/1.md": page("Fourteen days", "No later.", id="decision-0001", kind="decision"),
    "decisions/2.md": page(
        "Orchid", "Refund 4417", id="decision-orchid", kind="decision", classification="secret"
    ),
    "modules/search.md": page("Search", "Finds things.", id="module-search", kind="module"),
}
GOOD = {
    "touches": {"answer": "Refunds", "entries": ["refund"]},
    "definitions": {"symbols": ["src/b.py#total"]},
    "decisions": "Only window, see src/b.py#total.",
    "terms": {"none": "No term yet."},
}


@pytest.fixture
def hub(project, tmp_path):
    return join_hub(project, tmp_path / "hub", WIKI)


def test_a_task_gets_the_hits_and_what_is_linked_to_them(project, hub):
    for text in ("支持部分退款", "support partial refunds"):
        found = project.json("knowledge", "task", text)
        listed = {each["id"] for each in found["entries"]}
        assert listed == {"term-refund", "entity-refund", "module-billing", "decision-0001"}
        assert (len(found["questions"]), leaks(found)) == (4, [])
    assert not leaks(retrieval.get(project.repo, "entity-refund"))


def test_a_task_pulls_the_hub_and_offline_states_the_clones_age(project, hub):
    hub.commit({"wiki/walrus.md": "# Walrus"})
    assert [hit.citation for hit in briefing.task(project.repo, "walrus").entries] == ["hub:wiki/walrus.md:1"]
    shutil.rmtree(hub.root)
    found = briefing.task(project.repo, "walrus")
    assert (found.hub.pulled, "s old" in found.hub.note, len(found.entries)) == (False, True, 1)


def test_the_clone_of_the_hub_is_never_updated(project, hub):
    revision = updating.revision(project.repo, "module-billing").revision
    with pytest.raises(StewardError, match="belongs to the hub"):
        updating.update(project.repo, "module-billing", revision, b"x")


@pytest.mark.parametrize("given", [GOOD, {"answers": GOOD}, list(GOOD.values())])
def test_answers_by_name_or_in_order(project, given):
    project.write(ENTRIES)
    assert answers.accept(project.repo, json.dumps(given), "stdin").entries == ["refund", "window"]
    assert project.journal("briefing")[-1]["status"] == "answered"


@pytest.mark.parametrize(
    "decisions", ["受window约束", ["window"], {"entries": "Refund window"}, ["docs/knowledge/window.md:9-13"]]
)
def test_an_entry_is_cited_by_id_title_or_citation(project, decisions):
    project.write(ENTRIES)
    given = json.dumps(GOOD | {"decisions": decisions})
    assert answers.accept(project.repo, given, "stdin").entries == ["refund", "window"]


@pytest.mark.parametrize(
    ("change", "said"),
    [
        ({"terms": None}, "terms: is missing|terms: expected|terms: must"),
        ({"touches": "I looked."}, "touches: cites no entry"),
        ({"touches": {"none": "Nothing."}}, "touches: cites no entry"),
        ({"decisions": {"entries": ["nope"]}}, "decisions.entries: there is no entry 'nope'"),
        ({"decisions": {"entries": ["merger"]}}, "decisions.entries: there is no entry 'merger'"),
        (
            {"definitions": {"symbols": ["src/b.py#ghost"]}},
            "definitions.symbols: src/b.py does not define ghost",
        ),
        ({"definitions": {"symbols": ["docs/knowledge/plans/fraud.md::halcyo"]}}, "under `entries`"),
        ({"definitions": {"symbol": "x"}}, "Did you mean 'symbols'"),
    ],
)
def test_answers_must_cite_what_exists(project, change, said):
    project.write(ENTRIES)
    with pytest.raises(StewardError, match=said) as refused:
        answers.accept(project.repo, json.dumps(GOOD | change), "stdin")
    assert (leaks(refused.value), project.journal("briefing")) == ([], [])
