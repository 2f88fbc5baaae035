import pytest

from support.impact import API, CHANGE, SHOP, finish_draft

DUE = "steward manifest draft"


@pytest.fixture
def agent(project):
    project.commit(
        SHOP
        | {
            "spec/api.yaml": "openapi: 3.0.0\npaths: {$ref: 'parts/paths.yaml'}\n",
            "spec/parts/paths.yaml": "{}",
        }
    )
    project.git("switch", "-q", "-c", "work")
    project.guard(".")
    yield project
    assert project.journal("alert") == []


def test_an_agent_is_told_once_at_its_first_write_to_an_asset(agent):
    assert DUE not in agent.write_tool("src/settings.yaml", "debug: true\n").context
    first = agent.write_tool("src/new.yaml", API)
    assert (first.decision, DUE in first.context, "src/new.yaml" in first.context) == ("pass", True, True)
    assert DUE not in agent.write_tool("api/billing.yaml", API).context


@pytest.mark.parametrize(
    "command",
    ["sed -i s/a/b/ api/billing.yaml", "rm db/migrations/001_start.sql", "echo >> spec/parts/paths.yaml"],
)
def test_shell_writes_and_referenced_files_count(agent, command):
    assert DUE in agent.bash(command).context


def test_a_push_without_a_manifest(agent):
    assert DUE not in agent.bash("git push origin work").context
    agent.commit(CHANGE)
    assert DUE in agent.bash("git push origin work").context
    finish_draft(agent)
    assert DUE not in agent.bash("git push origin work").context


def test_a_rejection_is_heard_once(agent):
    agent.write(CHANGE)
    finish_draft(agent)
    agent.event("SessionStart")
    agent.steward("manifest", "reject", "--as", "dba", "--note", "Keep the memo")
    heard = [agent.event("UserPromptSubmit", prompt="Go on").context for _ in range(2)]
    assert [text.count("Keep the memo") for text in heard] == [1, 0]
