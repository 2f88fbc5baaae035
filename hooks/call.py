"""The one Call that every host's payload becomes, and the one Verdict that goes back."""

from typing import Any, Literal

from msgspec import Struct

Event = Literal[
    "SessionStart",
    "UserPromptSubmit",
    "PreToolUse",
    "PostToolUse",  # its failure twin too, with `failed` set
    "Stop",
    "SubagentStop",
    "SessionEnd",
    "ConfigChange",
    "WorktreeRemove",
    "Other",
]
# write: whole files. edit: parts of files, patches and deletions. search: grep, glob and list.
# inert: known to touch no file, like a to-do list. unknown: might do anything, so it is checked afterwards.
Action = Literal["write", "edit", "read", "search", "shell", "inert", "unknown"]
Outcome = Literal["pass", "remind", "ask", "deny", "released", "error"]


class FileChange(Struct, frozen=True):
    path: str  # as the host gave it: absolute, or from the call's cwd
    content: str | None = None  # the new text: all of the file, or what replaces `old`
    old: str | None = None  # None when the whole file is written
    delete: bool = False
    folder: bool = False


class FileLook(Struct, frozen=True):
    path: str
    names_only: bool = False  # glob and list, unlike read and grep, open no file


class Call(Struct, kw_only=True):
    host: str
    event: Event
    cwd: str  # the agent's folder, which paths are relative to
    session: str = ""
    subagent: str = ""
    id: str = ""  # the host's id for a tool call, the same before and after it

    tool: str = ""  # the host's own name for it
    action: Action = "inert"
    input: Any = None  # the tool's arguments as sent
    command: str = ""
    workdir: str = ""  # where the command runs, if not in cwd
    background: bool = False
    changes: list[FileChange] = []
    looks: list[FileLook] = []

    failed: bool = False  # after a call: the tool reported an error
    truncated: bool = False  # after a read: the host cut it short
    moved_to: str = ""  # after the host's own worktree tool: where the session works from now on
    prompt: str = ""
    path: str = ""  # the file of a ConfigChange, the folder of a WorktreeRemove
    stop_repeated: bool = False  # this Stop follows one that a hook refused


class Verdict(Struct, frozen=True):
    """On PreToolUse, `deny` and `error` block the call. On Stop, `deny` keeps the agent working."""

    outcome: Outcome = "pass"
    rule: str = ""
    reason: str = ""  # why it was blocked, or is asked about
    context: str = ""  # for the model to read, on a call that is not blocked
    request: str = ""


PASS = Verdict()
