import pytest

from steward.hooks.agent_shell import host_of_shell

IDE = {"TERM_PROGRAM": "vscode", "CLAUDE_CODE_SSE_PORT": "1234", "CLAUDECODE": "1"}


@pytest.mark.parametrize(
    ("environment", "is_agent"),
    [
        ({"CLAUDECODE": "1"}, True),
        ({"QODER_AGENT": "true", "TERM_PROGRAM": "vscode"}, True),
        ({**IDE, "CLAUDE_CODE_CHILD_SESSION": "1"}, True),
        ({**IDE, "CLAUDE_CODE_ENTRYPOINT": "cli"}, True),
        (IDE, False),
        ({"CURSOR_TRACE_ID": "1", "COPILOT_MODEL": "m", "CODEX_HOME": "/c", "CLAUDECODE": ""}, False),
    ],
)
def test_a_persons_terminal_in_an_ide_is_not_an_agents_shell(environment, is_agent):
    assert bool(host_of_shell(environment)) == is_agent
