"""Cursor's IDE and CLI."""

from typing import Any

from ..call import Event
from . import standard
from .adapter import Answer
from .standard import Payload, StandardAdapter, printed
from .tools import NEW, Tool, inert

EVENTS: dict[str, Event] = {
    "sessionStart": "SessionStart",
    "beforeSubmitPrompt": "UserPromptSubmit",
    "preToolUse": "PreToolUse",
    "postToolUse": "PostToolUse",
    "postToolUseFailure": "PostToolUse",
    "stop": "Stop",
    "sessionEnd": "SessionEnd",
}
# Besides the usual ones.
TOOLS = inert("Task TodoWrite WebSearch WebFetch SemanticSearch ReadLints AskQuestion SwitchMode")
# Under `failClosed`, silence counts as a hook that failed.
_GO_ON: dict[Event, Answer] = {
    "PreToolUse": printed({"permission": "allow"}),
    "UserPromptSubmit": printed({"continue": True}),
}


class Cursor(StandardAdapter):
    name = "cursor"
    hears_context = ("SessionStart", "PostToolUse")
    loads_agents_md = True
    events = {
        **standard.EVENTS,
        **EVENTS,
        "beforeShellExecution": "PreToolUse",
        "beforeReadFile": "PreToolUse",
    }
    session_keys = ("conversation_id", "session_id")
    tools = TOOLS

    def tool_call(self, payload: Payload) -> tuple[str, Any]:
        match payload.get("hook_event_name"):
            case "beforeShellExecution":
                return "Shell", {"command": payload.get("command")}
            case "beforeReadFile":
                return "Read", {"file_path": payload.get("file_path")}
        return super().tool_call(payload)

    def tool_for(self, name: str, args: Any) -> Tool:
        if name == "Write" and isinstance(args, dict) and any(key in args for key in (*NEW, "edits")):
            name = "Edit"
        return super().tool_for(name, args)

    def decide(self, decision: str, reason: str) -> Answer:
        return printed({"permission": decision, "user_message": reason, "agent_message": reason})

    def keep_working(self, event: Event, reason: str) -> Answer:
        return printed({"followup_message": reason})

    def tell(self, event: Event, context: str) -> Answer:
        return printed({"additional_context": context})

    def no_objection(self, event: Event) -> Answer:
        return _GO_ON.get(event, standard.SILENCE)
