"""What a call will do to files. Tools and shell commands both become Effects, and rules read only those."""

from typing import Literal

from msgspec import Struct

# write: content is created or changed. delete: the name goes away. mkdir: a folder is made.
# meta: only the mode, owner or times change.
Change = Literal["write", "delete", "mkdir", "meta"]


class Read(Struct, frozen=True):
    path: str  # absolute, with `..` and links resolved
    by: str  # the tool or program, for messages
    tree: bool = False  # the files below it are read too
    names_only: bool = False  # listed or tested for, but not opened


class Write(Struct, frozen=True):
    path: str  # absolute, resolved as the operation would: `rm link` names the link, `> link` its target
    by: str
    change: Change = "write"
    tree: bool = False  # anything below it may change too
    content: str | None = None  # the text that is written, where the call spells it out


class Run(Struct, frozen=True):
    """One program that the command starts, with wrappers such as `env` and `xargs` taken off."""

    program: str  # its name without the folder
    args: tuple[str | None, ...]  # None where a word is only known at run time
    cwd: str | None
    env: tuple[tuple[str, str | None], ...] = ()  # variables that the command sets for it


class Effects(Struct):
    reads: list[Read] = []
    writes: list[Write] = []
    runs: list[Run] = []
    # Sure writes whose target cannot be worked out, each as the text that a person would recognise.
    unresolved: list[str] = []
    # Programs and tools that may change files in ways that the call's text does not show.
    opaque: list[str] = []
    # Why the command could not be parsed. Its effects are then unknown, never "none".
    error: str = ""
    # Whether it only looks: no write, and no program with any other effect, such as `git commit`.
    read_only: bool = False
    # Whether something may still be running when the call returns.
    background: bool = False
    # The (start, end) offsets of text in the command that is file content, which the journal leaves out.
    content_spans: list[tuple[int, int]] = []
