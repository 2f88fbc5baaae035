"""Qoder's CLI and IDE, which share one settings file."""

from ..call import Event
from . import claude
from .adapter import Answer
from .standard import specific
from .tools import PATH, UNKNOWN, Delete, Edit, Read, Search, Shell, Tool, Write, inert

TOOLS: dict[str, Tool] = {
    **claude.TOOLS,
    **dict.fromkeys(("Write", "create_file"), Write()),
    **dict.fromkeys(("Edit", "MultiEdit", "SearchReplace", "search_replace", "edit_file"), Edit()),
    "NotebookEdit": Edit(("notebook_path", *PATH)),
    **dict.fromkeys(("DeleteFile", "delete_file"), Delete()),
    **dict.fromkeys(("Bash", "PowerShell", "run_in_terminal"), Shell()),
    "BashInput": UNKNOWN,
    **dict.fromkeys(("Read", "read_file"), Read()),
    **dict.fromkeys(("Grep", "grep_code"), Search()),
    **dict.fromkeys(("Glob", "LS", "search_file", "list_dir"), Search(names_only=True)),
    **inert("search_codebase search_symbol search_web fetch_content get_problems get_terminal_output"),
    **inert("todo_write add_tasks update_tasks search_memory update_memory fetch_rules"),
}


class QoderCli(claude.Claude):
    name = "qoder"
    loads_agents_md = True
    tools = TOOLS


class QoderIde(QoderCli):
    # Some versions stop a hook after 30 s whatever its entry says.
    max_hold_seconds = 25
    hears_after_failure = False

    def tell(self, event: Event, context: str) -> Answer:
        if event == "PostToolUse":
            return specific(event, additionalContext=context, feedback=context)
        return super().tell(event, context)
