"""Trae's IDE."""

from typing import Any

from .standard import StandardAdapter
from .tools import Delete, Edit, Patch, Read, Search, Shell, Tool, Write, inert, is_patch

TOOLS: dict[str, Tool] = {
    "Write": Write(),
    **dict.fromkeys(("Edit", "MultiEdit", "SearchReplace"), Edit()),
    **dict.fromkeys(("DeleteFile", "Delete"), Delete()),
    **dict.fromkeys(("RunCommand", "Bash"), Shell()),
    "apply_patch": Patch(),
    "Read": Read(),
    "Grep": Search(),
    **dict.fromkeys(("Glob", "LS"), Search(names_only=True)),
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
