"""Copilot CLI and Copilot in VS Code. They read the same file, so each answer is in the forms of both."""

import json
from contextlib import suppress
from typing import Any

from ..call import Call, Event
from . import claude, standard
from .adapter import Answer
from .standard import Payload, StandardAdapter, field, printed
from .tools import (
    UNKNOWN,
    Delete,
    Edit,
    MakeFolder,
    Patch,
    Read,
    Search,
    Shell,
    Tool,
    Write,
    inert,
    is_patch,
    named,
)

CLI_TOOLS: dict[str, Tool] = {
    **named("create Write", Write()),
    **named("edit Edit str_replace_editor str_replace", Edit()),
    "apply_patch": Patch(),
    **named("bash powershell Bash", Shell()),
    **named("view Read", Read()),
    **named("grep rg Grep", Search(("path", "paths"))),
    **named("glob Glob", Search(("path", "paths"), names_only=True)),
    **inert(
        "report_intent update_todo ask_user task web_fetch web_search skill read_bash list_bash stop_bash"
    ),
    **inert("read_agent list_agents write_agent sql session_store_sql fetch_copilot_cli_documentation"),
}
EDITOR_TOOLS: dict[str, Tool] = {
    **named("create_file createFile", Write()),
    "editFiles": Edit(("files",)),
    "deleteFile": Delete(),
    **named("replace_string_in_file multi_replace_string_in_file", Edit()),
    **named("insert_edit_into_file edit_notebook_file", Edit()),
    "create_directory": MakeFolder(("dirPath",)),
    **named("run_in_terminal runTerminalCommand", Shell()),
    "send_to_terminal": Shell(optional=True),
    **named("run_notebook_cell create_and_run_task run_task", UNKNOWN),
    "read_file": Read(),
    "grep_search": Search(()),
    **named("file_search list_dir", Search(("path",), names_only=True)),
    **inert("semantic_search get_errors get_terminal_output manage_todo_list fetch_webpage runSubagent"),
}
# `str_replace_editor` is several tools in one, and is also reported as Edit.
_EDITOR_COMMANDS = {"view": "view", "create": "create"}


class Copilot(StandardAdapter):
    name = "copilot"
    enforces_ask = True
    loads_agents_md = True
    events = {**standard.EVENTS, "preToolUse": "PreToolUse", "postToolUse": "PostToolUse"}
    session_keys = ("session_id", "sessionId")
    tools = claude.TOOLS | CLI_TOOLS | EDITOR_TOOLS

    def tool_call(self, payload: Payload) -> tuple[str, Any]:
        args = payload.get("tool_input", payload.get("toolArgs"))
        if isinstance(args, str) and args.lstrip().startswith(("{", '"')):
            with suppress(ValueError, RecursionError):  # the tool then refuses it as no object
                args = json.loads(args)
        return field(payload, "tool_name", "toolName"), args

    def tool_for(self, name: str, args: Any) -> Tool:
        if name in ("Edit", "str_replace_editor"):
            if is_patch(args):
                name = "apply_patch"
            elif isinstance(args, dict):
                name = _EDITOR_COMMANDS.get(str(args.get("command")), name)
        return super().tool_for(name, args)

    def read_tool(self, call: Call, payload: Payload) -> None:
        super().read_tool(call, payload)
        result = payload.get("tool_result") or payload.get("toolResult")
        if isinstance(result, dict) and result.get("result_type", result.get("resultType")) == "failure":
            call.failed = True

    def decide(self, decision: str, reason: str) -> Answer:
        fields = {"permissionDecision": decision, "permissionDecisionReason": reason}
        if decision == "ask":
            return _flat_and_nested("PreToolUse", **fields)
        # Exit 2 is the one denial that every version of both obeys. With it the CLI takes its reason
        # from flat JSON, and only if nothing is nested in it; VS Code takes stderr.
        return Answer(printed(fields).stdout, reason, 2)

    def keep_working(self, event: Event, reason: str) -> Answer:
        return _flat_and_nested(event, decision="block", reason=reason)

    def tell(self, event: Event, context: str) -> Answer:
        return _flat_and_nested(event, additionalContext=context)


def _flat_and_nested(event: Event, **fields: str) -> Answer:
    return printed({**fields, "hookSpecificOutput": {"hookEventName": event, **fields}})
