"""Qoder's CLI and IDE, which share one settings file."""

from ..call import Event
from . import claude, usual
from .adapter import Answer
from .standard import specific
from .tools import Tool, inert

TOOLS: dict[str, Tool] = {
    **claude.TOOLS,
    # Only some of its arguments are documented, so every usual spelling counts.
    **usual.TOOLS,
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
