"""Follows the journals, and hands over each new record once."""

import threading
from collections.abc import Callable, Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from ...core.journal import reader, segments
from ...core.journal.reader import Position
from ...core.journal.segments import Record
from ...core.repo import Repo
from .watching import Watcher

# The poll finds what the system's events miss, and is all there is where a folder cannot be watched.
BACKSTOP_SECONDS = 2
POLL_SECONDS = 0.25
# After one delivery, the next waits this long, so that a flood arrives in batches.
GATHER_SECONDS = 0.06
BATCH_LIMIT = 2000


class Entry(NamedTuple):
    repo: Repo
    position: Position
    end: Position
    record: Record


class Feed:
    def __init__(self, repos: Sequence[Repo], deliver: Callable[[list[Entry]], object]) -> None:
        self._tails = {repo: reader.Tail(repo.state) for repo in repos}
        self._deliver = deliver
        self._stirred = threading.Event()
        self._stopped = threading.Event()
        self._taken = threading.Event()
        self._thread = threading.Thread(target=self._follow, daemon=True)

    def positions(self) -> dict[Repo, Position]:
        return {repo: tail.position for repo, tail in self._tails.items()}

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        self._stopped.set()
        self._stirred.set()
        self._taken.set()

    def taken(self) -> None:
        """Nothing more is read until a delivery is taken, so none pile up while an editor has the terminal."""
        self._taken.set()

    def _follow(self) -> None:
        folders: list[Path] = [segments.folder_of(repo.state) for repo in self._tails]
        with Watcher(self._stirred.set) as watcher:
            watched = watcher.watch(folders)
            while not self._stopped.is_set():
                self._stirred.clear()
                if entries := self._read():
                    self._deliver(entries)
                    self._taken.wait()
                    self._taken.clear()
                    self._stopped.wait(GATHER_SECONDS)
                elif not self._stirred.wait(BACKSTOP_SECONDS if watched else POLL_SECONDS) or not watched:
                    watched = watcher.watch(folders)

    def _read(self) -> list[Entry]:
        entries: list[Entry] = []
        for repo, tail in self._tails.items():
            try:
                for position, record in islice(tail.read(), BATCH_LIMIT):
                    entries.append(Entry(repo, position, tail.position, record))
            except OSError:  # the status line reports a journal that cannot be read
                continue
        return entries
