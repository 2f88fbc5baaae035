"""Calls whose effects are not known yet, with the picture of their worktree from before they ran.

A worktree's watch is a file that exists only while such a call is open. It outlives the engine, and an
ordinary call learns with one `stat` that there is nothing to settle.
"""

import contextlib
import functools
import hashlib
import json
import os
import time
from collections.abc import Generator, Iterable
from pathlib import Path

import msgspec
from msgspec import Struct

from .. import files, locks
from ..repo import Repo
from . import versions
from .pictures import Files, Picture
from .versions import Change

# Hosts start the calls of one step together, so a call from a later step shows that this one is over.
STEP_SECONDS = 1.5
# Hosts end a command that has run for this long, or move it to the background.
LONGEST_CALL_SECONDS = 600
# A session that died leaves its call open. What people do hours later is not that call's doing.
FORGET_SECONDS = 2 * 3600
_MAX_CALLS = 64


class OpenCall(Struct):
    id: str
    session: str
    subagent: str
    subject: str
    started: float
    background: bool = False
    # Presumed over, though no after-event came. What changes from then on is its doing only if one does.
    lapsed: bool = False
    missed: list[Change] = []


class Watch(Struct):
    version: int = 1
    calls: list[OpenCall] = []
    picture: Picture | None = None
    protected: Files = {}
    # What the steward released for calls that ran meanwhile. A folder ends in /.
    released: list[str] = []
    # Files that were put back since the picture was taken, which is no doing of a call that is running.
    put_back: Files = {}

    @property
    def running(self) -> list[OpenCall]:
        return [call for call in self.calls if not call.lapsed]

    def note_put_back(self, repo: Repo, paths: Iterable[str]) -> None:
        if self.calls:
            self.put_back |= {path: versions.capture(repo, path) for path in paths}

    def since_put_back(self, changes: list[Change]) -> list[Change]:
        rebased = (
            Change(each.path, self.put_back.get(each.path, each.before), each.after) for each in changes
        )
        return [change for change in rebased if not versions.same(change.before, change.after)]


def is_open(repo: Repo) -> bool:
    return os.access(_path(repo), os.F_OK)


def open_calls(repo: Repo) -> list[OpenCall]:
    return _load(_path(repo), whole=False).calls


@contextlib.contextmanager
def editing(repo: Repo) -> Generator[Watch]:
    """The worktree's watch, saved on leaving."""
    path = _path(repo)
    with locks.locked(repo.ensure_state() / "watches" / f"{path.stem}.lock", timeout=60):
        watch = _load(path)
        watch.calls = [call for call in watch.calls if time.time() - call.started < FORGET_SECONDS]
        if not watch.calls:
            watch = Watch()
        yield watch
        del watch.calls[:-_MAX_CALLS]
        if watch.calls:
            _save(path, watch)
        else:
            path.unlink(missing_ok=True)


def blobs_in_use(repo: Repo) -> set[str]:
    used: set[str] = set()
    for watch in map(_load, (repo.state / "watches").glob("*.watch")):
        used |= {version.id for version in watch.protected.values() if version}
        used |= watch.picture.blobs() if watch.picture else set()
    return used


def key_of(repo: Repo) -> str:
    """A name for files in the state folder that belong to one worktree."""
    return hashlib.sha256(os.fsencode(repo.root)).hexdigest()[:16]


@functools.lru_cache(maxsize=256)
def _path(repo: Repo) -> Path:
    return repo.state / "watches" / f"{key_of(repo)}.watch"


def _save(path: Path, watch: Watch) -> None:
    # Python's own json, which keeps file names that are not UTF-8. The pictures get a line of their own.
    fields = msgspec.to_builtins(watch)
    head = {name: fields.pop(name) for name in ("version", "calls")}
    files.write_atomic(path, f"{json.dumps(head)}\n{json.dumps(fields)}\n", 0o600)


def _load(path: Path, *, whole: bool = True) -> Watch:
    try:
        with open(path, "rb") as file:
            fields = json.loads(file.readline()) | (json.loads(file.readline()) if whole else {})
        return msgspec.convert(fields, Watch)
    except FileNotFoundError, ValueError:
        return Watch()
