"""Codex. Its reads and searches arrive as shell commands, and every edit as a patch."""

from .standard import StandardAdapter
from .tools import Patch, Read, Shell, Tool, inert

TOOLS: dict[str, Tool] = {
    "Bash": Shell(),
    "apply_patch": Patch(),
    "view_image": Read(("path",)),
    **inert("update_plan request_user_input web_search tool_search"),
    **inert("spawn_agent send_input wait_agent close_agent resume_agent"),
    **inert("list_mcp_resources list_mcp_resource_templates read_mcp_resource"),
}


class Codex(StandardAdapter):
    name = "codex"
    # After 30 s the model is told that its script is still running, and may end the turn without the call.
    max_hold_seconds = 25
    loads_agents_md = True
    tools = TOOLS
