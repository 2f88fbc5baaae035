"""The index of one worktree's entries at one clearance. It follows the files, page by page.

It has two stages. The catalogue (front matter) is all that the hooks need. The texts are added by the first search.
"""

import atexit
import json
import os
import sqlite3
import threading
from collections.abc import Callable, Generator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from .. import files
from ..errors import StewardError
from ..repo import Repo
from . import cards, entry, index_file, shelves
from .changes import Changes
from .entry import Entry
from .shelves import Shelf

Progress = Callable[[float, float], None]

# Pages a transaction, so that a first build never keeps another process waiting for long.
_BATCH = 500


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
                for name in self._stamps("hub"):
                    with self._writing():
                        self._file("hub", name, None)
        for shelf, changes in self._changes.items():
            touched = changes.since_last()
            stale = self._compared(shelf) if touched is None else list(filter(entry.is_page, touched))
            self._catalogue(shelf, stale)

    def read_texts(self, progress: Progress | None = None) -> None:
        """Add the text of each page that is new or has changed."""
        unread = self.db.execute("SELECT key, source, name FROM pages WHERE unread").fetchall()
        for start in range(0, len(unread), _BATCH):
            batch = unread[start : start + _BATCH]
            texts = {key: cards.text(self.shelves[source].folder, name) for key, source, name in batch}
            with self._writing():
                for key, text in texts.items():
                    self._add_text(key, text)
            if progress and len(unread) > _BATCH:
                progress(start + len(batch), len(unread))

    def _add_text(self, key: int, text: cards.Text) -> None:
        # With another digest the page changed a moment ago, and the next refresh will see that.
        mark = "UPDATE pages SET unread = 0 WHERE key = ? AND digest = ? AND unread"
        if self.db.execute(mark, (key, text.digest)).rowcount:
            add = "INSERT INTO texts (rowid, names, headings, body) VALUES (?, ?, ?, ?)"
            self.db.execute(add, (key, *text.columns))
            self.db.executemany("INSERT INTO links VALUES (?, ?)", [(key, to) for to in text.targets])

    def _stamps(self, source: str) -> dict[str, str]:
        return dict(self.db.execute("SELECT name, stamp FROM pages WHERE source = ?", (source,)))

    def _compared(self, shelf: Shelf) -> list[str]:
        """The pages that are new, gone or changed."""
        known = self._stamps(shelf.source)
        new, touched = [], []
        for name, item in entry.walk(shelf.folder):
            if name not in known:
                new.append(name)
            elif known.pop(name) != cards.stamp(item.path):
                touched.append(name)
        return [*new, *self._restamped(shelf, touched), *known]

    def _restamped(self, shelf: Shelf, names: list[str]) -> list[str]:
        """A new worktree has new stamps for the same content. Returns the pages whose content did change."""
        seen = [
            (name, cards.settled_stamp(f"{shelf.folder}/{name}"), entry.read(shelf.folder, name).digest)
            for name in names
        ]
        if not seen:
            return []
        restamp = "UPDATE pages SET stamp = ?3 WHERE source = ?1 AND name = ?2 AND digest = ?4"
        with self._writing():
            return [row[0] for row in seen if not self.db.execute(restamp, (shelf.source, *row)).rowcount]

    def _catalogue(self, shelf: Shelf, names: list[str]) -> None:
        for start in range(0, len(names), _BATCH):
            batch = {
                name: cards.card(shelf.folder, name, self.clearance) for name in names[start : start + _BATCH]
            }
            with self._writing():
                for name, card in batch.items():
                    # Look again under the lock, so that an old reading never replaces a newer one.
                    if not card or card.stamp != cards.stamp(f"{shelf.folder}/{name}"):
                        card = cards.card(shelf.folder, name, self.clearance)
                    self._file(shelf.source, name, card)

    def _file(self, source: str, name: str, card: cards.Card | None) -> None:
        db = self.db
        old = db.execute(
            "SELECT key, digest FROM pages WHERE source = ? AND name = ?", (source, name)
        ).fetchone()
        if old and card and old[1] == card.digest:
            db.execute("UPDATE pages SET stamp = ?1 WHERE key = ?2 AND stamp != ?1", (card.stamp, old[0]))
            return
        if old:
            for table in ("pages", "titles", "texts"):
                db.execute(f"DELETE FROM {table} WHERE rowid = ?", old[:1])
            for table in ("names", "links"):
                db.execute(f"DELETE FROM {table} WHERE page = ?", old[:1])
        if card:
            *columns, names, phrases = card
            add = "INSERT INTO pages VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)"
            key = db.execute(add, (source, name, *columns, card.id is not None)).lastrowid
            if card.id is not None:
                db.execute("INSERT INTO titles (rowid, names) VALUES (?, ?)", (key, names))
                db.executemany("INSERT INTO names VALUES (?, ?, ?)", [(*each, key) for each in phrases])

    @contextmanager
    def _writing(self) -> Generator[None]:
        self.db.execute("BEGIN IMMEDIATE")
        with self.db:
            yield


_open: dict[Repo, Index] = {}
_locks: dict[Repo, threading.RLock] = {}
_MOST_KEPT_OPEN = 8


def consult[T](repo: Repo, question: Callable[[Index], T]) -> T:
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


def _ask[T](repo: Repo, clearance: int, question: Callable[[Index], T]) -> T:
    index = _open.pop(repo, None)
    if index and not (index.clearance == clearance and index.is_in_place()):
        index.close()
        index = None
    index = index or Index(repo, clearance)
    try:
        index.refresh()
        return question(index)
    except sqlite3.DatabaseError, OSError:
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


@atexit.register
def _close_all() -> None:
    """Closing folds the write-ahead log into the file, so that the next process need not replay it."""
    while _open:
        _open.popitem()[1].close()


def _inode(path: os.PathLike[str]) -> int | None:
    found = files.fingerprint(os.fspath(path))
    return found and found[0]
