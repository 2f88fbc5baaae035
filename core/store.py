"""The SQLite store of what is true now. Journal each change inside the transaction that makes it."""

import os
import sqlite3
import threading
from collections.abc import Generator
from contextlib import contextmanager
from pathlib import Path

from . import locks, reserve
from .errors import StewardError
from .repo import Repo

FORMAT_VERSION = 1
BUSY_SECONDS = 3
# Each thread has its own cache, and the system keeps the file in memory anyway.
CACHE_KIB = 128

Connection = sqlite3.Connection


class _Connections(dict[Path, tuple[Connection, str, int]]):
    """One thread's connections, each with its file's path and inode."""

    def __del__(self) -> None:
        # A connection refers to itself, so it would outlive its thread until a full collection.
        for connection, _, _ in self.values():
            connection.close()


class _Thread(threading.local):
    def __init__(self) -> None:
        self.connections = _Connections()


_thread = _Thread()


class StoreError(StewardError):
    """The store cannot be read or written."""


def connect(repo: Repo) -> Connection:
    """This thread's connection, whose rows are read by column name. The store is made on first use."""
    connections = _thread.connections
    if known := connections.get(repo.state):
        connection, path, inode = known
        try:
            if os.stat(path).st_ino == inode:
                return connection
        except OSError:
            pass
        connection.close()
    path = str(repo.ensure_state() / "store.sqlite")
    if not os.path.exists(f"{path}-shm"):
        reserve.spend(repo)  # even reading needs room for that file
    try:
        connection = _open(repo, path)
    except sqlite3.Error as error:
        raise explained(repo, error) from error
    connections[repo.state] = connection, path, os.stat(path).st_ino
    return connection


@contextmanager
def transaction(repo: Repo) -> Generator[Connection]:
    """The only writer until the block ends. It may nest; an exception undoes the outermost block."""
    connection = connect(repo)
    if connection.in_transaction:
        yield connection
        return
    try:
        connection.execute("BEGIN IMMEDIATE")
        yield connection
        connection.execute("COMMIT")
    except sqlite3.OperationalError as error:
        raise explained(repo, error) from error
    finally:
        if connection.in_transaction:
            connection.rollback()


def settle(repo: Repo) -> None:
    """Wait out a change in progress. A record is journalled an instant before its change commits."""
    with transaction(repo):
        pass


def explained(repo: Repo, error: sqlite3.Error) -> StoreError:
    damaged = type(error) is sqlite3.DatabaseError
    hint = "Move it away to start a new one." if damaged else "Check the disk's free space and permissions."
    return StoreError(f"{repo.state / 'store.sqlite'} cannot be used: {error}.", hint)


def _open(repo: Repo, path: str) -> Connection:
    connection = sqlite3.connect(path, timeout=BUSY_SECONDS, isolation_level=None, check_same_thread=False)
    connection.row_factory = sqlite3.Row
    connection.execute("PRAGMA synchronous = NORMAL")
    connection.execute(f"PRAGMA cache_size = -{CACHE_KIB}")
    if not _version(connection):
        with locks.locked(repo.state / "store.lock", BUSY_SECONDS):
            if not _version(connection):
                schemas = [
                    file.read_text("utf-8") for file in sorted(Path(__file__).parent.rglob("schema.sql"))
                ]
                connection.execute("PRAGMA journal_mode = WAL")
                connection.executescript(
                    f"BEGIN; {''.join(schemas)} PRAGMA user_version = {FORMAT_VERSION}; COMMIT"
                )
    if _version(connection) > FORMAT_VERSION:
        raise StoreError(f"{path} was written by a newer steward.", "Upgrade steward.")
    return connection


def _version(connection: Connection) -> int:
    return connection.execute("PRAGMA user_version").fetchone()[0]
