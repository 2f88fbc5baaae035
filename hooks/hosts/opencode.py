"""OpenCode. It has no command hooks: steward's plugin (install/opencode.js) speaks the standard protocol for it."""

from ..call import Call
from .standard import Payload, StandardAdapter
from .tools import Edit, Patch, Read, Search, Shell, Tool, Write, inert

_PATH = ("filePath", "path")  # V1's name and V2's
TOOLS: dict[str, Tool] = {
    "write": Write(_PATH),
    **dict.fromkeys(("edit", "multiedit"), Edit(_PATH)),
    **dict.fromkeys(("apply_patch", "patch"), Patch()),
    **dict.fromkeys(("bash", "shell"), Shell(("workdir",))),
    "read": Read(_PATH),
    "grep": Search(("path",)),
    **dict.fromkeys(("glob", "list"), Search(("path",), names_only=True)),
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
        call.truncated = call.action == "read" and bool(response.get("truncated"))
