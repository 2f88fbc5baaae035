"""Trae's IDE."""

from .standard import StandardAdapter
from .tools import Delete, Edit, Read, Search, Shell, Tool, Write, inert

TOOLS: dict[str, Tool] = {
    "Write": Write(),
    **dict.fromkeys(("Edit", "MultiEdit", "SearchReplace"), Edit()),
    **dict.fromkeys(("DeleteFile", "Delete"), Delete()),
    **dict.fromkeys(("RunCommand", "Bash"), Shell()),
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


ADAPTER = Trae()
