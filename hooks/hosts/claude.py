"""Claude Code."""

from ..call import Call
from .standard import Payload, StandardAdapter
from .tools import Edit, Read, Search, Shell, Tool, Write, inert

TOOLS: dict[str, Tool] = {
    "Write": Write(("file_path",)),
    "Edit": Edit(("file_path",)),
    "MultiEdit": Edit(("file_path",)),
    "NotebookEdit": Edit(("notebook_path",)),
    "Bash": Shell(workdir=()),
    "PowerShell": Shell(workdir=()),
    "Monitor": Shell(workdir=(), optional=True, background=True),
    "Read": Read(("file_path",)),
    "NotebookRead": Read(("notebook_path",)),
    "Grep": Search(("path",)),
    "Glob": Search(("path",), names_only=True),
    "LS": Search(("path",), names_only=True),
    # A subagent's calls, like those made from a skill, fire hooks of their own.
    **inert("Agent Task Skill SendMessage AskUserQuestion EnterPlanMode ExitPlanMode ToolSearch"),
    **inert("TodoWrite TodoRead TaskCreate TaskGet TaskList TaskUpdate TaskOutput TaskStop"),
    **inert("BashOutput KillShell StructuredOutput ListAgents ReportFindings"),
    **inert("WebFetch WebSearch LSP ListMcpResourcesTool ReadMcpResourceTool EnterWorktree ExitWorktree"),
    **inert("CronCreate CronDelete CronList ScheduleWakeup PushNotification"),
}
# The field of each worktree tool's answer that says where the session now is.
_MOVES = {"EnterWorktree": "worktreePath", "ExitWorktree": "originalCwd"}


class Claude(StandardAdapter):
    name = "claude"
    enforces_ask = True
    hears_after_failure = True
    tools = TOOLS

    def read_result(self, call: Call, response: Payload) -> None:
        if call.action == "read":
            call.truncated = _cut_short(call, response.get("file"))
        elif call.tool in _MOVES and not call.failed:
            folder = response.get(_MOVES[call.tool])
            call.moved_to = folder if isinstance(folder, str) else call.cwd
        elif response.get("backgroundTaskId"):  # a command that outlasts its timeout is moved there
            call.background = True


def _cut_short(call: Call, file: object) -> bool:
    match file:
        case {"truncatedByTokenCap": True}:
            return True
        case {"startLine": int(start), "numLines": int(count), "totalLines": int(total)}:
            return max(start, 1) - 1 + count < total and count != call.input.get("limit")
    return False
