"""Telling an agent's shell from a person's."""

from collections.abc import Mapping

# Set by each host for the commands that its agent runs.
AGENT_VARIABLES = (
    "CLAUDECODE",
    "CLAUDE_CODE_SESSION_ID",
    "CLAUDE_CODE_CHILD_SESSION",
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
    found = [name for name in AGENT_VARIABLES if environment.get(name)]
    if found == ["CLAUDECODE"] and _is_ide_terminal(environment):
        return None
    return found[0] if found else None


def _is_ide_terminal(environment: Mapping[str, str]) -> bool:
    """Claude's IDE extensions set CLAUDECODE for a person too, but only the agent itself has an entry point."""
    in_ide = "CLAUDE_CODE_SSE_PORT" in environment or environment.get("TERM_PROGRAM") == "vscode"
    return in_ide and "CLAUDE_CODE_ENTRYPOINT" not in environment
