"""Telling an agent's shell from a person's."""

from collections.abc import Mapping

# Set by each host for the commands that its agent runs, and not in a person's own terminal.
AGENT_VARIABLES = (
    "CLAUDECODE",
    "CLAUDE_CODE_SESSION_ID",
    "CODEX_THREAD_ID",
    "CODEX_SANDBOX",
    "CODEX_SANDBOX_NETWORK_DISABLED",
    "COPILOT_CLI",
    "COPILOT_AGENT",
    "COPILOT_AGENT_SESSION_ID",
    "CURSOR_AGENT",
    "GEMINI_CLI",
    "OPENCODE",
    "QODER_CLI",
    "QODERCN_CLI",
    "QODER_AGENT",
    "TRAE_AI_SHELL_ID",
    "STEWARD_AGENT",
)


def host_of_shell(environment: Mapping[str, str]) -> str | None:
    """The variable that shows this to be an agent's shell, if any."""
    return next((name for name in AGENT_VARIABLES if environment.get(name)), None)
