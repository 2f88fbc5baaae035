"""Small facts that outlive an engine, for features that need no table of their own."""

import json
from typing import Any

from . import store
from .repo import Repo


def get(repo: Repo, topic: str, key: str, default: Any = None) -> Any:
    query = "SELECT value FROM memos WHERE topic = ? AND key = ?"
    row = store.connect(repo).execute(query, (topic, key)).fetchone()
    return json.loads(row[0]) if row else default


def put(repo: Repo, topic: str, key: str, value: Any) -> None:
    with store.transaction(repo) as db:
        db.execute("INSERT OR REPLACE INTO memos VALUES (?, ?, ?)", (topic, key, json.dumps(value)))


def drop(repo: Repo, topic: str, key: str) -> None:
    with store.transaction(repo) as db:
        db.execute("DELETE FROM memos WHERE topic = ? AND key = ?", (topic, key))


def first_time(repo: Repo, topic: str, key: str) -> bool:
    """True for exactly one caller, however many ask."""
    if get(repo, topic, key):
        return False
    with store.transaction(repo) as db:
        return db.execute("INSERT OR IGNORE INTO memos VALUES (?, ?, 'true')", (topic, key)).rowcount == 1
