import json
import os

import jsonschema
import pytest
import yaml

from steward.core import config, documents
from steward.core.config import Config
from steward.core.errors import StewardError

CLEAN = "default_writable: [文档/, a b/]\nrules:\n  batching: off\nhold_seconds: 5\ntests:\n  no: 'true'\n"


def load(project, content):
    project.write({".steward/config.yaml": content})
    return config.load(project.repo)


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN,
        f"```yaml\n{CLEAN}```\n",
        CLEAN.replace(" ", "\u00a0"),
        CLEAN.replace("  ", "\t"),
        CLEAN.replace("batching: off", "Batching: ＯＦＦ"),
        "\ufeff" + CLEAN,
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        f"---\n{CLEAN}team_rules:\n...\n",
    ],
)
def test_however_it_is_saved_it_reads_the_same(project, saved):
    found = load(project, saved)
    assert found == Config(
        default_writable=["文档/", "a b/"], rules={"batching": "off"}, hold_seconds=5, tests={"no": "true"}
    )


@pytest.mark.parametrize(
    ("content", "said"),
    [
        ("hold_seconds: 1\nrule: {}", r"config.yaml:2: rule: unknown key. Did you mean 'rules'\?"),
        ("rules:\n  writeset: off", r":2: rules.writeset: .* Did you mean 'write-set'\?"),
        ("rules:\n  self: enforced", r"Did you mean 'enforce'\?"),
        ("rules:\n  self: off\n  Self: enforce", ":3: rules.Self: is given twice"),
        ("hold_seconds: soon", "hold_seconds: expected a number"),
        ("hold_seconds: -1", ">= 0"),
        ("version: 2", "version: '2' is not allowed"),
        (
            "team_rules:\n  - {name: a, message: b, command: '('}",
            r":2: team_rules\[0\]: command is not a regular",
        ),
        ("team_rules:\n  - {name: a, command: x}", r"team_rules\[0\].message: is missing"),
        ("team_rules:\n" + "  - {name: a, message: b, path: c}\n" * 2, "two of team_rules are named 'a'"),
        ("- a", "must be a mapping"),
        ("tests: {单元: x}".encode("gbk"), "not UTF-8"),
        ("tests: {}".encode("utf-16"), "not UTF-8"),
        (b"#" * (8 * 1024 * 1024 + 1), "limit of 8 MiB"),
    ],
    ids=range(14),
)
def test_a_mistake_names_its_line_and_field(project, content, said):
    with pytest.raises(StewardError, match=said):
        load(project, content)


def test_one_item_may_stand_for_a_list(project):
    assert load(project, "default_writable: src/").default_writable == ["src/"]


def test_json_with_an_escaped_emoji(project):
    assert load(project, json.dumps({"tests": {"a": "\U0001f600 \\ud83d"}}, indent="\t")).tests == {
        "a": "\U0001f600 \\ud83d"
    }


def test_a_pipe_is_refused_and_not_waited_for(project):
    (project.root / ".steward").mkdir()
    os.mkfifo(project.root / ".steward/config.yaml")
    with pytest.raises(StewardError, match="not a regular file"):
        config.load(project.repo)


def test_the_base_branch_keeps_its_own_config(project):
    project.commit({".steward/config.yaml": "hold_seconds: 1"})
    assert load(project, "hold_seconds: 2").hold_seconds == 2
    assert config.at_commit(project.repo, "main").hold_seconds == 1


def test_the_schema_agrees_with_the_reader():
    schema = documents.schema(Config)
    jsonschema.validate(yaml.safe_load("rules: {self: observe}\nhold_seconds: 5"), schema)
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate({"rule": {}}, schema)
