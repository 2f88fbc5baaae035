"""The kinds of tool that hosts have. An adapter's table gives each of its tools one of these."""

from typing import Any, ClassVar

from ...core.errors import StewardError
from ..call import Action, Call, FileChange, FileLook
lazy from ..shell.apply_patch import parse_patch

# Where a host's documents leave a field's name open, every spelling that is present counts.
Keys = tuple[str, ...]
PATH: Keys = ("file_path", "filePath", "path", "target_file")
FOLDER: Keys = ("path", "dir_path", "dirPath", "target_directory", "relative_workspace_path", "file_path")
CONTENT: Keys = ("content", "file_text", "file_content", "contents")
OLD: Keys = ("old_string", "oldString", "old_str", "original_text")
NEW: Keys = ("new_string", "newString", "new_str", "new_text", "new_source", "code", "code_edit", "newCode")
PATCH: Keys = ("command", "patchText", "input", "patch")
WORKDIR: Keys = ("workdir", "dir_path", "working_directory", "cwd")
BACKGROUND: Keys = ("run_in_background", "is_background", "isBackground", "background", "detach")
_LINES_GIVEN_WHOLE = 2000


class Tool:
    """A tool that names no file: `inert`, or `unknown` if it could touch any."""

    def __init__(self, action: Action) -> None:
        self.action: Action = action

    def fill(self, call: Call, args: Any) -> None:
        """Put what the arguments say into the call."""


INERT = Tool("inert")
UNKNOWN = Tool("unknown")


class _FileTool(Tool):
    default_action: ClassVar[Action]

    def __init__(self, path: Keys = PATH) -> None:
        super().__init__(self.default_action)
        self.path = path


class Write(_FileTool):
    default_action = "write"

    def fill(self, call: Call, args: Any) -> None:
        paths = required(call, args, self.path)
        content = text(call, args, CONTENT)
        call.changes = [FileChange(path, content) for path in paths]


class Edit(_FileTool):
    """One replacement or a list of them, each of which may name its own file."""

    default_action = "edit"

    def fill(self, call: Call, args: Any) -> None:
        parts = mapping(call, args).get("edits") or args.get("replacements") or [args]
        if not isinstance(parts, list):
            raise wrong(call, "edits", "a list")
        whole = texts(call, args, self.path)
        call.changes = [
            FileChange(path, _new_text(call, part), text(call, part, OLD) or "")
            for part in parts
            for path in dict.fromkeys(whole + texts(call, part, self.path)) or required(call, part, self.path)
        ]


class Delete(_FileTool):
    default_action = "edit"

    def fill(self, call: Call, args: Any) -> None:
        paths = required(call, args, (*self.path, "file_paths"))
        call.changes = [FileChange(path, delete=True) for path in paths]


class MakeFolder(_FileTool):
    default_action = "edit"

    def fill(self, call: Call, args: Any) -> None:
        call.changes = [FileChange(path, folder=True) for path in required(call, args, self.path)]


class Read(_FileTool):
    default_action = "read"

    def fill(self, call: Call, args: Any) -> None:
        call.looks = [FileLook(path) for path in required(call, args, self.path)]


class Search(Tool):
    """grep, or with `names_only` glob and list. With no folder given it looks in the agent's own."""

    def __init__(self, folder: Keys = FOLDER, *, names_only: bool = False) -> None:
        super().__init__("search")
        self.folder = folder
        self.names_only = names_only

    def fill(self, call: Call, args: Any) -> None:
        call.looks = [FileLook(path, self.names_only) for path in texts(call, args, self.folder) or ["."]]


class Shell(Tool):
    def __init__(self, workdir: Keys = WORKDIR, *, optional: bool = False, background: bool = False) -> None:
        super().__init__("shell")
        self.workdir = workdir
        self.optional = optional
        self.background = background

    def fill(self, call: Call, args: Any) -> None:
        command = text(call, args, ("command", "cmd"))
        if command is None:
            if not self.optional:
                raise missing(call, "command")
            call.action = "unknown"
            return
        call.command = command
        call.workdir = text(call, args, self.workdir) or ""
        call.background = (
            self.background
            or any(map(args.get, BACKGROUND))
            or args.get("blocking") is False
            or args.get("mode") == "async"
        )


class Patch(Tool):
    """`*** Begin Patch` text, under one of several keys or as the whole input."""

    def __init__(self) -> None:
        super().__init__("edit")

    def fill(self, call: Call, args: Any) -> None:
        patches = [args] if isinstance(args, str) else required(call, args, PATCH)
        call.changes = [
            FileChange(file.path, delete=True)
            if file.change == "delete"
            else FileChange(file.path, file.added, "")
            for patch in patches
            for file in parse_patch(patch)
        ]
        if not call.changes:
            raise StewardError(f"The patch given to {call.tool} names no file.")


def named(names: str, tool: Tool) -> dict[str, Tool]:
    return dict.fromkeys(names.split(), tool)


def inert(names: str) -> dict[str, Tool]:
    return named(names, INERT)


def asked_for_few_lines(args: Any) -> bool:
    """Whether a read named a range that every host gives whole, so that it was not the host that cut it short."""
    match args:
        case {"limit": int(count)}:
            return 0 < count < _LINES_GIVEN_WHOLE
        case {"end_line": int(end)}:
            start = args.get("start_line")
            return end - (start if isinstance(start, int) else 1) + 1 < _LINES_GIVEN_WHOLE
    return False


def is_patch(args: Any) -> bool:
    given = map(args.get, PATCH) if isinstance(args, dict) else (args,)
    return any(isinstance(each, str) and "*** Begin Patch" in each for each in given)


def mapping(call: Call, args: Any) -> dict[str, Any]:
    if not isinstance(args, dict):
        raise StewardError(f"The payload's tool_input for {call.tool} must be an object.")
    return args


def text(call: Call, args: Any, keys: Keys) -> str | None:
    """The first of these fields that is there."""
    fields = mapping(call, args)
    for key in keys:
        if (value := fields.get(key)) is not None:
            if not isinstance(value, str):
                raise wrong(call, key, "text")
            return value
    return None


def texts(call: Call, args: Any, keys: Keys) -> list[str]:
    """Every distinct value of these fields, each of which is text or, if its name is plural, a list."""
    fields = mapping(call, args)
    found: dict[str, None] = {}
    for key in keys:
        if (value := fields.get(key)) is not None:
            plural = isinstance(value, list) and key.endswith(("s", "include"))
            for item in value if plural else (value,):
                if not isinstance(item, str) or "\0" in item:
                    raise wrong(call, key, "text with no NUL in it")
                if item:
                    found[item] = None
    return list(found)


def required(call: Call, args: Any, keys: Keys) -> list[str]:
    if found := texts(call, args, keys):
        return found
    raise missing(call, keys[0])


def missing(call: Call, key: str) -> StewardError:
    return StewardError(f"The payload's tool_input.{key} for {call.tool} is missing.")


def wrong(call: Call, key: str, expected: str) -> StewardError:
    return StewardError(f"The payload's tool_input.{key} for {call.tool} must be {expected}.")


def _new_text(call: Call, part: Any) -> str | None:
    lines = mapping(call, part).get("newCode")
    return "\n".join(map(str, lines)) if isinstance(lines, list) else text(call, part, NEW)
