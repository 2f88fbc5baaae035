"""The hook protocol that Claude Code began and most hosts follow. Each adapter states how its host differs."""

import json
import re
from typing import Any, ClassVar, get_args

from ...core.errors import StewardError
from ..call import Call, Event, Verdict
from . import usual
from .adapter import Adapter, Answer
from .tools import INERT, UNKNOWN, Keys, Tool

Payload = dict[str, Any]
SILENCE = Answer()
EVENTS: dict[str, Event] = {**{name: name for name in get_args(Event)}, "PostToolUseFailure": "PostToolUse"}

# The tools of steward's own MCP server, as the hosts spell them.
_OWN_TOOL = re.compile(r"((mcp_+)?steward[-_]+|MCP:)(search|get)_knowledge")


class StandardAdapter(Adapter):
    tools: ClassVar[dict[str, Tool]]
    events: ClassVar[dict[str, Event]] = EVENTS
    session_keys: ClassVar[Keys] = ("session_id",)
    # Whether context reaches the model from PostToolUse's failure twin too.
    hears_after_failure: ClassVar[bool] = False

    def __init__(self, after_failure: bool = False) -> None:
        self.after_failure = after_failure
        if after_failure and not self.hears_after_failure:
            self.hears_context = ()

    def read(self, payload: Payload, event: Event) -> Call:
        if named := field(payload, "hook_event_name"):
            # A name that is not known must not talk a tool call out of being judged.
            event = self.events.get(named) or (event if event == "PreToolUse" else "Other")
        call = Call(
            host=self.name,
            event=event,
            cwd=self.folder(payload),
            session=field(payload, *self.session_keys),
            subagent=field(payload, "agent_id"),
        )
        if event == "PreToolUse" or event == "PostToolUse":
            self.read_tool(call, payload)
        elif event == "UserPromptSubmit":
            call.prompt = field(payload, "prompt")
        else:
            call.path = field(payload, "worktree_path", "file_path")
            call.stop_repeated = bool(payload.get("stop_hook_active") or payload.get("loop_count"))
        return call

    def folder(self, payload: Payload) -> str:
        """The agent's folder. Empty if the payload has none: the engine then takes the hook's own."""
        if cwd := field(payload, "cwd"):
            return cwd
        roots = payload.get("workspace_roots")
        return roots[0] if isinstance(roots, list) and roots and isinstance(roots[0], str) else ""

    def read_tool(self, call: Call, payload: Payload) -> None:
        call.tool, call.input = self.tool_call(payload)
        if not call.tool:
            raise StewardError("The payload's tool_name is missing.")
        call.id = field(payload, "tool_use_id")
        tool = self.tool_for(call.tool, call.input)
        call.action = tool.action
        tool.fill(call, call.input)
        if call.event == "PostToolUse":
            call.failed = self.after_failure or bool(payload.get("error"))
            response = payload.get("tool_response")
            self.read_result(call, response if isinstance(response, dict) else {})

    def tool_call(self, payload: Payload) -> tuple[str, Any]:
        return field(payload, "tool_name"), payload.get("tool_input")

    def tool_for(self, name: str, args: Any) -> Tool:
        known = self.tools.get(name) or usual.TOOLS.get(name)
        return known or (INERT if _OWN_TOOL.fullmatch(name) else UNKNOWN)

    def read_result(self, call: Call, response: Payload) -> None:
        """Note what the tool's own answer says: that it failed, was cut short, or moved the session."""

    def answer(self, event: Event, verdict: Verdict) -> Answer:
        if event == "PreToolUse" and verdict.outcome in ("deny", "error", "ask"):
            asking = verdict.outcome == "ask" and self.enforces_ask
            return self.decide("ask" if asking else "deny", verdict.reason or "Blocked by steward.")
        if event in ("Stop", "SubagentStop") and verdict.outcome == "deny":
            return self.keep_working(event, verdict.reason)
        if verdict.context and event in self.hears_context:
            return self.tell(event, verdict.context)
        return self.no_objection(event)

    def decide(self, decision: str, reason: str) -> Answer:
        return specific("PreToolUse", permissionDecision=decision, permissionDecisionReason=reason)

    def keep_working(self, event: Event, reason: str) -> Answer:
        return printed({"decision": "block", "reason": reason})

    def tell(self, event: Event, context: str) -> Answer:
        # An answer that names another event than the one that fired is thrown away.
        return specific("PostToolUseFailure" if self.after_failure else event, additionalContext=context)

    def no_objection(self, event: Event) -> Answer:
        # Never `allow`, which would skip the host's own permission prompt.
        return SILENCE


def field(payload: Payload, *keys: str) -> str:
    """The first of these top-level fields that is set."""
    for key in keys:
        if (value := payload.get(key)) is not None:
            if not isinstance(value, str):
                raise StewardError(f"The payload's {key} must be text.")
            if value:
                return value
    return ""


def printed(value: Payload) -> Answer:
    return Answer(json.dumps(value))  # ASCII, which no locale can garble


def specific(event: str, **fields: str) -> Answer:
    return printed({"hookSpecificOutput": {"hookEventName": event, **fields}})
