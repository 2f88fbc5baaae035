"""Gemini CLI, which has its own names for events and no id for a tool call."""

from ..call import Call, Event
from .adapter import Answer
from .standard import Payload, StandardAdapter, printed, specific
from .tools import Edit, Read, Search, Shell, Tool, Write, asked_for_few_lines, inert, named

EVENTS: dict[str, Event] = {
    "SessionStart": "SessionStart",
    "BeforeAgent": "UserPromptSubmit",
    "BeforeTool": "PreToolUse",
    "AfterTool": "PostToolUse",
    "AfterAgent": "Stop",
    "SessionEnd": "SessionEnd",
}
_OWN_NAMES = {event: name for name, event in EVENTS.items()}
TOOLS: dict[str, Tool] = {
    "write_file": Write(("file_path",)),
    "replace": Edit(("file_path",)),
    "run_shell_command": Shell(("dir_path", "directory")),
    "read_file": Read(("file_path", "absolute_path")),
    "read_many_files": Search(("include", "paths")),
    **named("grep_search search_file_content", Search(("dir_path", "path"))),
    **named("glob list_directory", Search(("dir_path", "path"), names_only=True)),
    **inert("google_web_search web_fetch write_todos ask_user activate_skill get_internal_docs update_topic"),
    **inert(
        "enter_plan_mode exit_plan_mode complete_task invoke_agent list_background_processes read_background_output"
    ),
}


class Gemini(StandardAdapter):
    name = "gemini"
    hears_context = ("SessionStart", "UserPromptSubmit", "PostToolUse")
    events = EVENTS
    tools = TOOLS

    def read_result(self, call: Call, response: Payload) -> None:
        told = response.get("llmContent")
        told = told if isinstance(told, str) else ""
        # A command's exit code is given only in the text, and only when it is not 0.
        call.failed = bool(response.get("error")) or (call.action == "shell" and "\nExit Code: " in told)
        if call.action == "read" and not asked_for_few_lines(call.input):
            call.truncated = "content has been truncated" in told[:200]

    def decide(self, decision: str, reason: str) -> Answer:
        return printed({"decision": decision, "reason": reason})

    def tell(self, event: Event, context: str) -> Answer:
        return specific(_OWN_NAMES[event], additionalContext=context)
