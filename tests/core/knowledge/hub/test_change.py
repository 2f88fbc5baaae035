import pytest
from hypothesis import given
from hypothesis import strategies as st

from steward.core.errors import StewardError
from steward.core.knowledge.hub import change, service
from support.hub import REFUNDS, signal

HEAD = "schema_version: 1.0\nservice: billing\nchange_name: x\n"


def parse(text):
    return change.parse(text.encode(), "in.yaml", "billing", "x")


@pytest.mark.parametrize(
    ("text", "named"),
    [
        (HEAD.replace("1.0", "2"), "in.yaml:1: schema_version"),
        (HEAD.replace("billing", "order"), "in.yaml:2: service"),
        (HEAD.replace("billing", "../billing"), "service"),
        (HEAD.replace(": x", ": ../x"), "in.yaml:3: change_name"),
        (HEAD.replace(": x", ": y"), "change_name"),
        ("service: billing\nchange_name: x\n", "schema_version"),
        (HEAD + "entites: []\n", "Did you mean 'entities'"),
        (HEAD + "entities: Refund\n", "in.yaml:4: entities"),
        (HEAD + "entities: [{summary: a}]\n", "entities[0].name"),
        (HEAD + "entities: [{name: ../x}]\n", "entities[0]: name"),
        (HEAD + "entities: [{name: ' '}]\n", "name is empty"),
        (HEAD + "entities: [{name: A, fields: [{name: b}]}]\n", "entities[0].fields[0].type"),
        (
            HEAD + "entities: [{name: A, fields: [{name: b, type: c}, {name: b, type: d}]}]\n",
            "fields[1].type",
        ),
        (HEAD + 'modules_updated: [{name: a, changes: "\\e[2J"}]\n', "changes holds a control character"),
        (HEAD + "glossary_terms: [{definition: a}]\n", "glossary_terms[0]"),
        (HEAD + "entities: [\n", "not valid YAML"),
    ],
)
def test_a_fault_is_refused_by_name(text, named):
    with pytest.raises(StewardError) as refusal:
        parse(text)
    assert named in str(refusal.value)


def test_a_refused_change_stages_nothing(hub, billing):
    for name, text in (("../x", signal("billing", "../x")), ("x", signal("order", "x")), ("x", "{")):
        done = billing.steward("hub", "push", name, stdin=text, code=1)
        assert "Traceback" not in done.stderr
    assert billing.staged() == service.send(billing.repo) == []
    assert len(hub.history()) == 1


def test_formatting_does_not_change_the_hash():
    clean = parse(HEAD + "entities: [{name: Café, summary: one}]\n")
    messy = "\ufeff# note\r\nentities:\r\n- summary: |\r\n    one\r\n  name: 'Cafe\u0301'\r\n  fields: []\r\n"
    assert parse(messy + HEAD.replace("1.0", '"1.0"') + "glossary_terms:\n").hash() == clean.hash()
    assert parse(HEAD + "entities: [{name: Café, summary: two}]\n").hash() != clean.hash()


def test_the_hash_of_known_content_never_moves():
    content = change.parse(signal("billing", "add-refunds", **REFUNDS).encode(), "", "billing", "add-refunds")
    assert content.hash() == "da660f7706ae4a3ba259b5842ab58464fcb66faa19961dc6d8cab3cc657772ec"


@given(
    st.one_of(st.sampled_from(["no", "1.10", "null", "~", "2027-01-01", "a: b", "<<"]), st.text(max_size=30))
)
def test_what_is_accepted_is_written_and_read_back_the_same(text):
    try:
        first = parse(signal("billing", "x", entities=[{"name": "A", "summary": text}]))
    except StewardError:
        return
    assert parse(first.as_yaml()).hash() == first.hash()


@given(st.text("a./\\-_ :退\n", max_size=6))
def test_a_name_stays_in_its_folder(tmp_path, name):
    assert not change.is_name(name) or ((tmp_path / name).resolve().parent == tmp_path and name[0] != ".")
