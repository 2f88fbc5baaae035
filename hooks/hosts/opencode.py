"""OpenCode. It has no command hooks: steward's plugin (install/opencode.js) speaks the standard protocol for it."""

from ..call import Call
from .standard import Payload, StandardAdapter
from .tools import Edit, Patch, Read, Search, Shell, Tool, Write, asked_for_few_lines, inert, named

_PATH = ("filePath", "path")  # V1's name and V2's
TOOLS: dict[str, Tool] = {
    "write": Write(_PATH),
    **named("edit multiedit", Edit(_PATH)),
    **named("apply_patch patch", Patch()),
    **named("bash shell", Shell(("workdir",))),
    "read": Read(_PATH),
    "grep": Search(("path",)),
    **named("glob list", Search(("path",), names_only=True)),
    **inert(
        "task subagent skill question todowrite todoread webfetch websearch codesearch lsp plan_exit invalid"
    ),
}


class OpenCode(StandardAdapter):
    name = "opencode"
    hears_context = ("UserPromptSubmit", "PostToolUse")
    loads_agents_md = True
    tools = TOOLS

    def read_result(self, call: Call, response: Payload) -> None:
        call.failed = call.failed or bool(response.get("exit"))
        if call.action == "read" and not asked_for_few_lines(call.input):
            call.truncated = bool(response.get("truncated"))
