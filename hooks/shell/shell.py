"""The imagined shell: its variables and folder, and the record of what it has done to files."""

import os
import re
from abc import ABC, abstractmethod
from collections.abc import Callable

from msgspec import Struct
from msgspec.structs import replace

from ..effects import Change, Effects, Read, Write
from .disk import MISSING, Disk, Entry
from .syntax.nodes import Node, Simple
from .values import MAX_TEXT, SOME_NAME, UNKNOWN, Budget, Input, Status, Text, concatenate, spelled_part

# A `dict` is an array, by index or key. None is a variable that is known to be unset.
type Value = str | dict[str, str] | None

MAX_PATH = 4096
_IMPOSSIBLE = re.compile("[\0\ud800-\udc7f\udd00-\udfff]")  # in a file's name
_NUMBERS = ("$", "!", "?", "RANDOM", "SECONDS", "PPID", "BASHPID", "UID", "EPOCHSECONDS")
_STREAMS = ("/dev/null", "/dev/stdin", "/dev/stdout", "/dev/stderr", "/dev/tty", "/dev/zero")
_DESCRIPTORS = ("/dev/fd/", "/proc/self/fd/", "/dev/tcp/", "/dev/udp/")


def is_stream(path: str) -> bool:
    return path in _STREAMS or (path.startswith(_DESCRIPTORS) and ".." not in path)


def temp_folder() -> str:
    return os.environ.get("TMPDIR") or "/tmp"


class State(Struct, frozen=True):
    """What a subshell copies. It is never changed in place, so keeping a reference is taking a snapshot."""

    cwd: str  # resolved; `$PWD` keeps the spelling
    variables: dict[str, Value]
    functions: dict[str, Node] = {}
    arguments: tuple[str, ...] = ("bash",)  # $0, $1...
    exported: tuple[str, ...] = ()
    options: frozenset[str] = frozenset()
    folders: tuple[str, ...] = ()  # the stack of `pushd`


class Jump(Exception):
    """`exit`, `return`, `break` or `continue`."""

    def __init__(self, kind: str, status: Status, levels: int = 1) -> None:
        self.kind = kind
        self.status: Status = status
        self.levels = levels


class Shell(ABC):
    def __init__(self, state: State, effects: Effects, budget: Budget) -> None:
        self.state = state
        self.effects = effects
        self.budget = budget
        self.disk = Disk(budget)
        self.stdin = self.terminal = Input(UNKNOWN)
        self.stdout: list[Text] = []
        self.inputs: dict[str, Input] = {}  # descriptors above 0 that are open for reading
        self.shadowed: list[dict[str, Value]] = []  # what each running function's `local` has hidden
        self.traps: dict[str, str] = {}  # by event
        self.testing = 0  # how many conditions are being evaluated
        self.guessed = False  # whether a value was assumed, so that the writes need checking afterwards
        # The git commands that have changed the index so far, each with its change to the files' status.
        self.git_history: list[tuple[str, Callable[[str, dict[str, str]], None]]] = []
        self.last_word = UNKNOWN  # `$_`
        self.stumbles = 0  # operations that will fail for want of a file, and so may fail their command
        self.loops = 0  # how many loops are in progress
        self.source: Simple | None = None  # the running command, for messages

    @abstractmethod
    def capture(self, body: Node) -> Text:
        """Follows the commands in a subshell, and returns what they print."""

    @abstractmethod
    def run(self, words: list[str], functions: bool = False) -> Status:
        """Follows one command whose words are already expanded."""

    @abstractmethod
    def evaluate(self, script: str) -> Status:
        """Follows the script in this shell, as `eval` does."""

    @abstractmethod
    def isolated(self, work: Callable[[], Status]) -> Status:
        """Does the work in a subshell."""

    @abstractmethod
    def note_run(self, program: str, args: list[str]) -> None: ...

    @abstractmethod
    def only_reads(self, words: list[str]) -> bool:
        """Whether the program can only read, whatever operands follow these words."""

    @abstractmethod
    def describe(self) -> str:
        """The running command, as a person would recognise it."""

    def get(self, name: str) -> Value:
        variables = self.state.variables
        if name in variables:
            return variables[name]
        if name == "_":
            return self.last_word
        if name in _NUMBERS:
            return SOME_NAME
        if name == "TMPDIR":
            return temp_folder()
        # The rest of the agent's environment may differ from this process's.
        return os.environ.get(name, UNKNOWN) if name in ("HOME", "USER") else UNKNOWN

    def scalar(self, name: str) -> str:
        value = self.get(name)
        return value.get("0", "") if isinstance(value, dict) else value or ""

    def set(self, name: str, value: Value) -> None:
        variables = self.state.variables
        self.budget.spend(1 + len(variables) // 50)
        if isinstance(value, str) and len(value) > MAX_TEXT:
            value = UNKNOWN
        self.state = replace(self.state, variables={**variables, name: value})

    def export(self, name: str) -> None:
        if name not in self.state.exported:
            self.state = replace(self.state, exported=(*self.state.exported, name))

    def enter(self, folder: str) -> None:
        cwd = self.resolve(folder)
        self.state = replace(self.state, cwd=cwd, variables={**self.state.variables, "PWD": cwd})

    def resolve(self, path: str, follow: bool = True) -> str:
        """The absolute path, which starts with UNKNOWN if not even its folder is known."""
        cwd = self.state.cwd
        if (
            path.startswith(UNKNOWN)
            or len(path) > MAX_PATH
            or (cwd[0] == UNKNOWN and not path.startswith("/"))
        ):
            return UNKNOWN
        if not path.isprintable() and _IMPOSSIBLE.search(path):
            return UNKNOWN
        return self.disk.resolve(cwd, path, follow)

    def text_of(self, path: str) -> str:
        if path in ("-", "/dev/stdin"):
            return self.stdin.rest()
        return self.text_at(path if is_stream(path) else self.resolve(path))

    def text_at(self, resolved: str) -> str:
        if resolved == "/dev/null":
            return ""
        return UNKNOWN if UNKNOWN in resolved else self.disk.text(resolved)

    def spelled_out(self, path: str) -> str:
        """The text of a script that the command itself has written. Scripts on disk stay opaque."""
        if path in ("-", "/dev/stdin"):
            return self.stdin.rest()
        entry = self.disk.entry(path if is_stream(path) else self.resolve(path))
        return self.disk.content(entry) if entry.kind == "file" and not entry.origin else ""

    def acts(self) -> None:
        self.effects.read_only = False

    def opaque(self, program: str) -> None:
        self.effects.read_only = False
        self.effects.opaque.append(program.replace(UNKNOWN, "…"))
        self.disk.stale = True

    def unresolved(self, what: str = "") -> None:
        self.effects.read_only = False
        self.effects.unresolved.append((what or self.describe()).replace(UNKNOWN, "…")[:200])
        self.disk.stale = True

    def read(self, path: str, by: str, tree: bool = False, names_only: bool = False) -> None:
        if not path or path == "-" or is_stream(path):
            return
        resolved = self.resolve(path)
        if UNKNOWN in resolved:
            return
        kind = self.disk.kind(resolved)
        self.stumbles += kind == "missing"
        self.effects.reads.append(Read(resolved, by, tree and kind == "folder", names_only))
        # A file that the command has renamed or linked to is still read under its old name.
        if (moved := self.disk.changed.get(resolved)) and (origin := moved.origin or moved.twin):
            self.effects.reads.append(Read(origin, by, tree and kind == "folder", names_only))

    def lacks(self, resolved: str) -> bool:
        """Whether something that an operation needs is surely not there. Its intent is still recorded."""
        missing = self.disk.kind(resolved) == "missing" and not self.disk.stale and UNKNOWN not in resolved
        self.stumbles += missing
        return missing

    def lacks_folder_for(self, resolved: str) -> bool:
        return self.lacks(resolved[: resolved.rfind("/")] or "/")

    def record(
        self, resolved: str, by: str, change: Change, tree: bool = False, content: str | None = None
    ) -> bool:
        """Notes a write. Returns whether its path is known in full."""
        self.effects.read_only = False
        if UNKNOWN not in resolved:
            self.effects.writes.append(Write(resolved, by, change, tree, content))
            return True
        if resolved.rfind("/", 0, resolved.index(UNKNOWN)) <= 0:
            self.unresolved()
        else:
            # An unknown name under a known folder is spelled `*`. It may stand for a deeper path too.
            tree = tree or resolved.endswith("/" + UNKNOWN)
            self.effects.writes.append(Write(resolved.replace(UNKNOWN, "*"), by, change, tree, content))
            self.guessed = True
        return False

    def write(
        self, path: str, by: str, text: Text = UNKNOWN, append: bool = False, follow: bool = True
    ) -> None:
        if path and not is_stream(path):
            self.write_at(self.resolve(path, follow), by, text, append)

    def write_at(self, resolved: str, by: str, text: Text = UNKNOWN, append: bool = False) -> None:
        if resolved in _STREAMS:
            return
        content = spelled_part(text)
        if not self.record(resolved, by, "write", False, content):
            return
        disk = self.disk
        old = disk.entry(resolved)
        if old.twin:
            self.record(old.twin, by, "write", False, content)
        if append and old.kind == "file":
            text = concatenate([lambda: disk.content(old), text])
        self.stumbles += old.kind == "folder"
        if old.kind != "folder" and not (old.kind == "missing" and self.lacks_folder_for(resolved)):
            disk.changed[resolved] = Entry("file", "", text, old.twin)

    def touch(self, path: str, by: str, tree: bool = False, follow: bool = True) -> None:
        """A change of mode, owner or times."""
        if path and not is_stream(path):
            resolved = self.resolve(path, follow)
            entry = self.disk.entry(resolved)
            self.stumbles += entry.kind == "missing"
            self.record(resolved, by, "meta", tree and entry.kind == "folder")
            if entry.twin:
                self.record(entry.twin, by, "meta")

    def remove(self, path: str, by: str, tree: bool = False, if_there: bool = False) -> None:
        if not path:
            return
        self.acts()
        resolved = self.resolve(path, follow=False)
        kind = self.disk.kind(resolved)
        if kind == "missing" and if_there and UNKNOWN not in resolved:
            return
        fails = kind == "missing" or (kind == "folder" and not tree and bool(self.disk.names(resolved)))
        self.stumbles += fails
        if self.record(resolved, by, "delete", tree and kind in ("folder", "missing")) and not fails:
            self.disk.put(resolved, MISSING)

    def make_folder(self, path: str, by: str) -> None:
        self.acts()
        resolved = self.resolve(path)
        if path and self.disk.kind(resolved) == "missing" and self.record(resolved, by, "mkdir"):
            self.disk.make_folders(resolved)

    def write_below(self, folder: str, by: str) -> None:
        """Some files under the folder change, and their names are not known."""
        self.record(self.resolve(f"{folder}/{UNKNOWN}"), by, "write", tree=True)
        self.disk.stale = True

    def kind(self, path: str, follow: bool = True) -> str:
        return self.disk.kind(self.resolve(path, follow)) if path else "missing"
