"""Trae's IDE."""

from typing import Any

from .standard import StandardAdapter
from .tools import Tool, inert, is_patch

# Besides the usual ones.
TOOLS: dict[str, Tool] = {
    **inert("SearchCodebase WebSearch WebFetch TodoWrite Task Skill AskUserQuestion OpenPreview"),
    **inert("CheckCommandStatus StopCommand GetDiagnostics"),
}


class Trae(StandardAdapter):
    name = "trae"
    enforces_ask = True
    tools = TOOLS

    def tool_for(self, name: str, args: Any) -> Tool:
        # Trae reports tools by standard names, and has none for deleting or for a patch.
        if name in ("Edit", "Write"):
            if is_patch(args):
                name = "apply_patch"
            elif isinstance(args, dict) and "file_paths" in args:
                name = "DeleteFile"
        return super().tool_for(name, args)
