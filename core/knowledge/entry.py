"""An entry: one Markdown page of a repository's docs/knowledge/ or of the hub's wiki/."""

import hashlib
import os
import posixpath
import re
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import unquote

from .. import files, yamlio
from ..errors import StewardError
from . import levels
from .filenames import SUFFIXES
lazy from . import markdown
lazy from .markdown import Outline

KINDS = ("entity", "module", "decision", "term", "rule", "note")

_OPENING = re.compile(r"\s*?^(---|\+\+\+)[ \t]*\n", re.M)
_CLOSING = re.compile(r"^(?:---|\.\.\.|\+\+\+)[ \t]*(?:\n|\Z)", re.M)
_FIRST_BLOCK = re.compile(r"^(?:#|```|~~~)", re.M)
_LATER_BLOCK = re.compile(r"\n(?:#|```|~~~)")
_UNDECODED = re.compile("[\udc80-\udcff]")
_UNSEEN = re.compile(r"<!--[^<>]*-->|\]\([^()\s]*\)")


class Problem(NamedTuple):
    line: int
    message: str  # quotes nothing of the page


class Entry:
    """Making one only finds where the front matter ends. Everything else is worked out when first asked for."""

    def __init__(self, name: str, text: str, unreadable: Problem | None = None) -> None:
        self.data = b""  # the file as it is saved, if it came from one
        self.name = name  # its path from the knowledge folder, with forward slashes
        self.text = text
        self._problem = unreadable
        self._unreadable = unreadable is not None
        self.header = ""  # the front matter, without its fences
        self.body = text
        self.header_line = self.body_line = 1
        if opening := _OPENING.match(text):
            self.header_line = opening[0].count("\n") + 1
            if closing := _CLOSING.search(text, opening.end()):
                self.header, self.body = text[opening.end() : closing.start()], text[closing.end() :]
                self.body_line = text.count("\n", 0, closing.end()) + 1
            else:
                self.header = text[opening.end() :]
                self._problem = Problem(self.header_line - 1, "the front matter has no closing ---.")

    @cached_property
    def meta(self) -> dict[str, Any]:
        """The front matter, every scalar as text. Empty if there is none, or if it is broken."""
        if self._problem or not self.header:
            return {}
        try:
            data = yamlio.parse(self.header, "", scalars_as_text=True)
        except StewardError as error:
            place = re.match(r":(\d+)", error.message)
            line = self.header_line + (int(place[1]) - 1 if place else 0)
            fault = "gives a key twice" if "given twice" in error.message else "is not valid YAML"
            self._problem = Problem(line, f"the front matter {fault}. {error.hint}".rstrip())
            return {}
        if data is not None and not isinstance(data, dict):
            self._problem = Problem(self.header_line, "the front matter is not a list of `key: value` lines.")
            return {}
        return data or {}

    @property
    def problem(self) -> Problem | None:
        """Why the file or its front matter cannot be read."""
        return None if self.meta else self._problem

    def field(self, key: str) -> str:
        value = self.meta.get(key)
        if self.problem:  # one slip, such as `owner: @team`, should not cost the page its id and title
            line = re.search(rf"^{key} *[:=] *(.*)", self.header, re.M)
            value = line and line[1].strip().strip("\"'")
        return value.strip() if isinstance(value, str) else ""

    def items(self, key: str) -> list[str]:
        """A list of texts. One text counts as a list of one."""
        if (value := self.meta.get(key)) is None:
            return []
        listed = value if isinstance(value, list) else [value]
        return [item.strip() for item in listed if isinstance(item, str) and item.strip()]

    def line_of(self, *location: str | int) -> int:
        """The line of a front matter key, or of an item below it."""
        return self.header_line - 1 + yamlio.line_of(self.header, location) if self.meta else 1

    @property
    def id(self) -> str:
        return self.field("id") or self.name.rpartition(".")[0]

    @property
    def kind(self) -> str:
        return self.field("kind").lower() or "note"

    @cached_property
    def title(self) -> str:
        title = self.field("title") or next((each.text for each in self.outline.headings if each.text), "")
        return " ".join(title.split()) or Path(self.name).stem

    @cached_property
    def aliases(self) -> list[str]:
        """Its other names, a term's `cn` and `en` among them."""
        names = (" ".join(name.split()) for key in ("aliases", "cn", "en") for name in self.items(key))
        return [name for name in dict.fromkeys(names) if name != self.title]

    @property
    def prose(self) -> str:
        """The body without comments and link addresses, line for line."""
        return _UNSEEN.sub(_seen_of, self.body)

    @cached_property
    def level(self) -> int:
        """An index into LEVELS. A page that is unclear about it gets the highest that it could mean."""
        if self._unreadable:
            return levels.SECRET
        if self.problem:
            return levels.worst_reading(self.header)
        if (stated := self.meta.get("classification")) is not None:
            return levels.rank(stated) if isinstance(stated, str) else levels.SECRET
        # A mistyped or indented key, or front matter whose opening fence is not the first line.
        lead = _FIRST_BLOCK.split(self.body[:2000], maxsplit=1)[0]
        stray = lead if re.search(r"^---", lead, re.M) else ""
        # Front matter below the title or with mangled fences, or a line like `**Classification:** secret`.
        top = _LATER_BLOCK.split(self.body[:2000].lstrip(), maxsplit=1)[0]
        return max(levels.claimed_in(f"{self.header}\n{stray}"), levels.marked_in(top))

    @property
    def classification(self) -> str:
        return levels.LEVELS[self.level]

    @property
    def quotable(self) -> bool:
        """Whether a report or a generated file may show its title or text."""
        return self.level <= levels.INTERNAL

    @property
    def digest(self) -> str:
        """Tells one saved content from another without starting git."""
        return "unreadable" if self._unreadable else hashlib.sha256(self.data).hexdigest()[:32]

    def linked_name(self, target: str) -> str | None:
        """The name of the page that a Markdown link here leads to, if it leads to one."""
        path = unquote(target.partition("#")[0])
        if "://" in path or not path.lower().endswith(SUFFIXES):
            return None
        return posixpath.normpath(posixpath.join(posixpath.dirname(self.name), path))

    @cached_property
    def outline(self) -> Outline:
        return markdown.outline(self.body, self.body_line)


def _seen_of(unseen: re.Match[str]) -> str:
    return "]" if unseen[0].startswith("]") else "\n" * unseen[0].count("\n")


def parse(name: str, data: bytes) -> Entry:
    try:
        page = Entry(name, files.decode(data, name))
    except StewardError:
        page = Entry(name, "", Problem(1, "the encoding is not UTF-8. Save it as UTF-8."))
    page.data = data
    return page


def read(folder: Path | str, name: str) -> Entry:
    """Never raises: a file that cannot be read is an empty, secret entry with a `problem`."""
    path = f"{folder}/{name}"
    try:
        return parse(name, files.read_bytes(path))
    except StewardError as error:
        return Entry(name, "", Problem(1, f"the file{error.message.removeprefix(path)}"))


def is_page(name: str) -> bool:
    """Whether a path from the knowledge folder is one that `names` would list."""
    return name.lower().endswith(SUFFIXES) and "/." not in f"/{name}" and not _UNDECODED.search(name)


def is_page_file(path: str) -> bool:
    """A link is a page only if it leads to one: a hub must not be able to serve up a reader's `.env`."""
    return os.path.isfile(path) and (
        not os.path.islink(path) or os.path.realpath(path).lower().endswith(SUFFIXES)
    )


def walk(folder: Path | str, prefix: str = "") -> Iterator[tuple[str, os.DirEntry[str]]]:
    """The pages below `folder`, in no order. Hidden names, and links to folders, are left out."""
    try:
        with os.scandir(folder) as listing:
            found = [item for item in listing if item.name[0] != "."]
    except OSError:
        return
    for item in found:
        if item.is_dir(follow_symlinks=False):
            yield from walk(item.path, f"{prefix}{item.name}/")
        elif is_page(prefix + item.name) and (not item.is_symlink() or is_page_file(item.path)):
            yield prefix + item.name, item


def names(folder: Path | str) -> list[str]:
    return sorted(name for name, _ in walk(folder))


def read_all(folder: Path | str) -> Iterator[Entry]:
    return (read(folder, name) for name in names(folder))
