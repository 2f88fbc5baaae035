"""The SQLite file behind an index. It is only a cache: any of it can be thrown away."""

import contextlib
import hashlib
import os
import sqlite3
from pathlib import Path

lazy from platformdirs import user_cache_path

from ..repo import Repo
from .levels import LEVELS

FORMAT_VERSION = 1
FOLDER = "knowledge"
BUSY_SECONDS = 5

# A page above the index's clearance has a row in `pages` with no id, and is in no other table. So neither a result
# nor the statistics that rank the results can tell of it.
_SCHEMA = """
CREATE TABLE IF NOT EXISTS pages (
    key INTEGER PRIMARY KEY, source TEXT, name TEXT, stamp TEXT, digest TEXT, level INTEGER, route TEXT,
    id TEXT, title TEXT, kind TEXT, status TEXT, aliases TEXT, unread INTEGER, UNIQUE (source, name)
);
CREATE INDEX IF NOT EXISTS pages_by_id ON pages (id COLLATE NOCASE);
CREATE INDEX IF NOT EXISTS pages_hidden ON pages (source, name) WHERE id IS NULL;
CREATE INDEX IF NOT EXISTS pages_unread ON pages (key) WHERE unread;
CREATE TABLE IF NOT EXISTS names (head TEXT, phrase TEXT, page INTEGER);
CREATE INDEX IF NOT EXISTS names_by_head ON names (head, phrase, page);
CREATE INDEX IF NOT EXISTS names_by_page ON names (page);
CREATE TABLE IF NOT EXISTS links (page INTEGER, target TEXT, PRIMARY KEY (page, target)) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS links_by_target ON links (target);
CREATE VIRTUAL TABLE IF NOT EXISTS titles USING fts5(names, tokenize='porter unicode61');
CREATE VIRTUAL TABLE IF NOT EXISTS texts USING fts5(names, headings, body, tokenize='porter unicode61');
INSERT INTO texts (texts, rank) VALUES ('hashsize', 8000000), ('automerge', 8);
"""


def path_for(repo: Repo, clearance: int) -> Path:
    """In the state folder, or in the user's cache where that is read-only, as it is inside `agent run`."""
    if os.access(repo.state if repo.state.exists() else repo.common_dir, os.W_OK):
        return repo.state / FOLDER / _name(repo, clearance)
    return user_cache_path("steward") / FOLDER / _name(repo, clearance)


def connect(repo: Repo, clearance: int, path: Path) -> sqlite3.Connection:
    """Open the file. Where it cannot be made, the index lives in memory."""
    try:
        for folder in (path.parent.parent, path.parent):
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        if not path.exists():
            _seed(repo, clearance, path)
        return _prepared(str(path))
    except OSError, sqlite3.OperationalError:
        return _prepared(":memory:")


def discard(path: Path) -> None:
    for suffix in ("", "-wal", "-shm"):
        with contextlib.suppress(OSError):
            os.unlink(f"{path}{suffix}")


def _prepared(location: str) -> sqlite3.Connection:
    db = sqlite3.connect(location, timeout=BUSY_SECONDS, isolation_level=None, check_same_thread=False)
    db.execute("PRAGMA synchronous = OFF")
    if not db.execute("SELECT 1 FROM sqlite_schema WHERE name = 'texts'").fetchone():
        db.execute("PRAGMA journal_mode = WAL")
        db.executescript(f"BEGIN IMMEDIATE; {_SCHEMA} COMMIT")
    return db


def _name(repo: Repo, clearance: int) -> str:
    worktree = hashlib.sha256(os.fsencode(repo.root)).hexdigest()[:12]
    return f"{worktree}-{LEVELS[clearance]}-v{FORMAT_VERSION}.sqlite"


def _seed(repo: Repo, clearance: int, path: Path) -> None:
    """Start from another worktree's index, which has nearly the same pages. Drop those of removed worktrees."""
    worktrees = repo.worktrees()
    living = {_name(worktree, level) for worktree in worktrees for level in range(len(LEVELS))}
    shared = repo.state / FOLDER
    for old in shared.glob("*.sqlite"):
        if old.name not in living:
            discard(old)
    siblings = (shared / _name(worktree, clearance) for worktree in (repo, *worktrees))
    if sibling := next(filter(Path.exists, siblings), None):
        draft = path.with_suffix(f".{os.urandom(4).hex()}")
        # With no log beside it nobody has it open, and a read-only folder would not let us make one.
        mode = "mode=ro" if os.path.exists(f"{sibling}-wal") else "immutable=1"
        with contextlib.suppress(sqlite3.Error, OSError):
            with (
                contextlib.closing(sqlite3.connect(f"{sibling.as_uri()}?{mode}", uri=True)) as source,
                contextlib.closing(sqlite3.connect(draft)) as copy,
            ):
                source.backup(copy)
            os.link(draft, path)  # fails, as it should, if another process was first
        discard(draft)
