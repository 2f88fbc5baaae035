"""The index of one worktree's entries at one clearance. It follows the files, page by page.

It has two stages. The catalogue (front matter) is all that the hooks need. The texts are added by the first search.
"""

import hashlib
import json
import os
import re
import sqlite3
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple, TypeVar

from .. import files
from ..errors import StewardError
from ..repo import Repo
from . import entry, index_file, routing_map, shelves, words
from .changes import Changes
from .entry import Entry
from .shelves import Shelf

T = TypeVar("T")
Progress = Callable[[float, float], None]

# Pages a transaction, so that a first build never keeps another process waiting for long.
_BATCH = 250
# A file this young may change again within the same tick of the clock, and keep its stamp.
_SETTLING_NS = 50_000_000
_NAME_PARTS = re.compile(r"[()（）]| [/|] ")
_SCRIPT_CHANGE = re.compile(r"(?<=[^\x00-\u2fff]) +(?=[A-Za-z])|(?<=[A-Za-z]) +(?=[^\x00-\u2fff])")
_LINK_KEYS = ("related", "supersedes", "superseded_by")


class Page(NamedTuple):
    """What the catalogue knows of an entry within clearance."""

    key: int
    source: str
    name: str
    id: str
    title: str
    kind: str
    status: str
    aliases: str  # one a line


class Index:
    def __init__(self, repo: Repo, clearance: int) -> None:
        self.repo, self.clearance = repo, clearance
        self.shelves: dict[str, Shelf] = {}
        self.path = index_file.path_for(repo, clearance)
        self.db = index_file.connect(repo, clearance, self.path)
        self._inode = _inode(self.path)
        self._changes: dict[Shelf, Changes] = {}

    def is_in_place(self) -> bool:
        return _inode(self.path) == self._inode

    def close(self) -> None:
        self.db.close()
        for changes in self._changes.values():
            changes.close()

    def pages(self, condition: str, *values: object) -> list[Page]:
        query = f"SELECT {', '.join(Page._fields)} FROM pages WHERE id IS NOT NULL AND {condition}"
        return [Page(*row) for row in self.db.execute(query, values)]

    def by_keys(self, keys: Sequence[int]) -> list[Page]:
        found = {
            page.key: page for page in self.pages("key IN (SELECT value FROM json_each(?))", json.dumps(keys))
        }
        return [found[key] for key in keys if key in found]

    def count(self) -> int:
        return self.db.execute("SELECT count(id) FROM pages").fetchone()[0]

    def hidden(self, source: str) -> list[str]:
        """The names of the pages above the clearance."""
        query = "SELECT name FROM pages WHERE id IS NULL AND source = ?"
        return [name for (name,) in self.db.execute(query, (source,))]

    def open(self, page: Page) -> Entry | None:
        """The entry as it is on disk now, unless it has just risen above the clearance or gone."""
        found = entry.read(self.shelves[page.source].folder, page.name)
        return found if found.level <= self.clearance else None

    def refresh(self) -> None:
        """Bring the catalogue up to date."""
        current: dict[str, Shelf] = {shelf.source: shelf for shelf in shelves.of(self.repo)}
        if current != self.shelves:
            self.shelves = current
            for changes in self._changes.values():
                changes.close()
            self._changes = {shelf: Changes(shelf.folder) for shelf in current.values()}
            if "hub" not in current:
                self._catalogue(Shelf("hub", self.path, "", False), list(self._stamps("hub")))
        for shelf, changes in self._changes.items():
            touched = changes.since_last()
            stale = self._compared(shelf) if touched is None else [*filter(entry.is_page, touched)]
            self._catalogue(shelf, stale)

    def read_texts(self, progress: Progress | None = None) -> None:
        """Add the text of each page that is new or has changed."""
        query = "SELECT key, source, name, digest FROM pages WHERE unread"
        unread = self.db.execute(query).fetchall()
        for start in range(0, len(unread), _BATCH):
            rows = [self._text_of(*row) for row in unread[start : start + _BATCH]]
            with self._writing():
                for key, digest, columns, targets in filter(None, rows):
                    mark = "UPDATE pages SET unread = 0 WHERE key = ? AND digest = ? AND unread"
                    if self.db.execute(mark, (key, digest)).rowcount:
                        add = "INSERT INTO texts (rowid, names, headings, body) VALUES (?, ?, ?, ?)"
                        self.db.execute(add, (key, *columns))
                        self.db.executemany("INSERT INTO links VALUES (?, ?)", [(key, to) for to in targets])
            if progress and len(unread) > _BATCH:
                progress(start + _BATCH, len(unread))

    def _stamps(self, source: str) -> dict[str, str]:
        return dict(self.db.execute("SELECT name, stamp FROM pages WHERE source = ?", (source,)))

    def _compared(self, shelf: Shelf) -> list[str]:
        known = self._stamps(shelf.source)
        differing = [
            name for name, item in entry.walk(shelf.folder) if known.pop(name, None) != _stamp(item.path)
        ]
        return [*differing, *known]

    def _catalogue(self, shelf: Shelf, names: list[str]) -> None:
        for start in range(0, len(names), _BATCH):
            with self._writing():
                for name in names[start : start + _BATCH]:
                    self._catalogue_page(shelf, name)

    def _catalogue_page(self, shelf: Shelf, name: str) -> None:
        db, path = self.db, f"{shelf.folder}/{name}"
        stamp = _stamp(path, unless_young=True)
        page = entry.read(shelf.folder, name) if entry.is_page_file(path) else None
        digest = page and _digest(page)
        query = "SELECT key, digest FROM pages WHERE source = ? AND name = ?"
        if old := db.execute(query, (shelf.source, name)).fetchone():
            if old[1] == digest:
                db.execute("UPDATE pages SET stamp = ?1 WHERE key = ?2 AND stamp != ?1", (stamp, old[0]))
                return
            for table in ("pages", "titles", "texts"):
                db.execute(f"DELETE FROM {table} WHERE rowid = ?", old[:1])
            for table in ("names", "links"):
                db.execute(f"DELETE FROM {table} WHERE page = ?", old[:1])
        if page is None:
            return
        known = (shelf.source, name, stamp, digest, page.level, routing_map.route(page))
        add = "INSERT INTO pages VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)"
        if page.level > self.clearance:
            db.execute(add, (*known, None, None, None, None, None, 0))
            return
        aliases = "\n".join(page.aliases)
        key = db.execute(
            add, (*known, page.id, page.title, page.kind, page.field("status"), aliases, 1)
        ).lastrowid
        db.execute("INSERT INTO titles (rowid, names) VALUES (?, ?)", (key, _names_column(page)))
        db.executemany("INSERT INTO names VALUES (?, ?, ?)", [(*each, key) for each in _phrases(page)])

    def _text_of(self, key: int, source: str, name: str, digest: str) -> tuple[Any, ...] | None:
        page = entry.read(self.shelves[source].folder, name)
        if _digest(page) != digest:
            return None  # it changed a moment ago, and the next refresh will see that
        headings = "\n".join(heading.text for heading in page.outline.headings if heading.text != page.title)
        body = "\n".join([page.prose, page.id, *page.items("sources"), page.field("scope")])
        return (
            key,
            digest,
            (_names_column(page), words.indexed(headings), words.indexed(body)),
            _targets(page),
        )

    @contextmanager
    def _writing(self) -> Iterator[None]:
        self.db.execute("BEGIN IMMEDIATE")
        with self.db:
            yield


_open: dict[Repo, Index] = {}
_locks: dict[Repo, threading.RLock] = {}
_MOST_KEPT_OPEN = 8


def consult(repo: Repo, question: Callable[[Index], T]) -> T:
    """Ask the worktree's index, brought up to date, at its agent's clearance. A damaged one is built again."""
    clearance = shelves.clearance(repo)
    with _locks.setdefault(repo, threading.RLock()):
        try:
            return _ask(repo, clearance, question)
        except sqlite3.DatabaseError as error:
            if "locked" not in str(error):
                index_file.discard(index_file.path_for(repo, clearance))
        try:
            return _ask(repo, clearance, question)
        except sqlite3.DatabaseError as error:
            hint = "Check the disk's free space, and try again."
            raise StewardError(f"The knowledge index cannot be used: {error}.", hint) from error


def _ask(repo: Repo, clearance: int, question: Callable[[Index], T]) -> T:
    index = _open.pop(repo, None)
    if index and not (index.clearance == clearance and index.is_in_place()):
        index.close()
        index = None
    index = index or Index(repo, clearance)
    try:
        index.refresh()
        return question(index)
    except (sqlite3.DatabaseError, OSError):
        index.close()  # it may have drained changes that it never stored
        index = None
        raise
    finally:
        if index:
            _keep(index)


def _keep(index: Index) -> None:
    _open[index.repo] = index
    for repo in list(_open)[:-_MOST_KEPT_OPEN]:
        if idle := _open.pop(repo, None):
            idle.close()


def _inode(path: os.PathLike[str]) -> int | None:
    found = files.fingerprint(os.fspath(path))
    return found and found[0]


def _stamp(path: str, *, unless_young: bool = False) -> str:
    found = files.fingerprint(path)
    return "" if not found or (unless_young and 0 <= time.time_ns() - found[3] < _SETTLING_NS) else str(found)


def _digest(page: Entry) -> str:
    return hashlib.sha256(page.text.encode()).hexdigest()[:32]


def _names_column(page: Entry) -> str:
    return words.indexed("\n".join([page.title, *page.aliases, *page.items("keywords"), *page.items("tags")]))


def _phrases(page: Entry) -> set[tuple[str, str]]:
    """The ways to name a page, each after its first two units. `退款 (Refund)` is named by either half."""
    names = [page.title, *page.aliases]
    names += [part for name in names for part in _NAME_PARTS.split(name)]
    if page.kind in ("term", "entity"):
        names += _SCRIPT_CHANGE.split(page.title)
    spellings = filter(words.is_name, map(words.units, set(names)))
    return {(" ".join(units[:2]), " ".join(units)) for units in spellings}


def _targets(page: Entry) -> set[str]:
    """The ids, and the paths from the folder, that a page points at."""
    found = {target for key in _LINK_KEYS for target in page.items(key)}
    for link in page.outline.links:
        found.add(
            link.target.partition("#")[0] if link.kind == "wiki" else page.linked_name(link.target) or ""
        )
    return found - {""}
