"""Which adapter reads a payload. Each is imported when its host is first heard from."""

import functools
import importlib
from typing import Any

from ...core.errors import StewardError
from .adapter import Adapter

_CLASSES = {
    "claude": "Claude",
    "qoder": "QoderCli",
    "trae": "Trae",
    "codex": "Codex",
    "gemini": "Gemini",
    "cursor": "Cursor",
    "copilot": "Copilot",
    "opencode": "OpenCode",
}
HOSTS = tuple(_CLASSES)
_FAILURE_EVENTS = ("PostToolUseFailure", "postToolUseFailure")
# Several hosts also run the hooks in Claude's settings. Each is known by a field that Claude does not send.
_TELLS = {
    "cursor_version": "cursor",
    "conversation_id": "cursor",
    "llm_tool_name": "trae",
    "workspace_roots": "trae",
    "workspace_dirs": "qoder",
    "turn_id": "codex",
    "toolName": "copilot",
    "sessionId": "copilot",
    "timestamp": "copilot",
}
_GEMINI_EVENTS = ("BeforeTool", "AfterTool", "BeforeAgent", "AfterAgent")
# Tools whose names alone give away a host that says nothing else about itself.
_TOOL_TELLS = {
    **dict.fromkeys(("RunCommand", "SearchReplace", "DeleteFile"), "trae"),
    **dict.fromkeys(("run_in_terminal", "create_file", "search_replace", "delete_file"), "qoder"),
    "apply_patch": "codex",
}


def adapter_for(registered_host: str, payload: dict[str, Any] | None) -> Adapter:
    """The adapter of the host that really sent `payload`, which is None if it could not be read."""
    if payload is None:
        return _adapter(registered_host)
    host = _sender(payload) if registered_host == "claude" else registered_host
    in_ide = host == "qoder" and "permission_mode" not in payload and "workspace_dirs" not in payload
    return _adapter(host, "QoderIde" if in_ide else "", payload.get("hook_event_name") in _FAILURE_EVENTS)


def _sender(payload: dict[str, Any]) -> str:
    if payload.get("hook_event_name") in _GEMINI_EVENTS:
        return "gemini"
    for key, host in _TELLS.items():
        if key in payload:
            return host
    tool = payload.get("tool_name")
    return _TOOL_TELLS.get(tool, "claude") if isinstance(tool, str) else "claude"


@functools.cache
def _adapter(host: str, variant: str = "", after_failure: bool = False) -> Adapter:
    if host not in HOSTS:
        raise StewardError(f"{host!r} is not a host that steward knows.", "A person can run: steward init")
    return getattr(importlib.import_module(f".{host}", __package__), variant or _CLASSES[host])(after_failure)
