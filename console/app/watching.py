"""The system's file events, as a hint that it is time to look."""

import os
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, Self

lazy from watchdog import events
lazy from watchdog.observers import Observer


class Watcher:
    def __init__(self, stirred: Callable[[], object]) -> None:
        class Handler(events.FileSystemEventHandler):
            def dispatch(self, event: events.FileSystemEvent) -> None:
                stirred()

        self._handler = Handler()
        # Without a filter, our own reads would stir us.
        self._kinds = [events.FileModifiedEvent, events.FileCreatedEvent, events.FileDeletedEvent]
        self._observer = Observer()
        self._watches: dict[Path, tuple[int, Any]] = {}

    def __enter__(self) -> Self:
        self._observer.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._observer.stop()

    def watch(self, folders: Iterable[Path]) -> bool:
        """Whether all are watched. Call it again to pick up a folder that was missing or was replaced."""
        outcomes = [self._watch(folder) for folder in folders]
        return all(outcomes)

    def _watch(self, folder: Path) -> bool:
        try:
            inode = os.stat(folder).st_ino
            if known := self._watches.get(folder):
                alive = any(each.watch == known[1] and each.is_alive() for each in self._observer.emitters)
                if known[0] == inode and alive:
                    return True
                self._observer.unschedule(self._watches.pop(folder)[1])
            self._watches[folder] = (
                inode,
                self._observer.schedule(self._handler, str(folder), event_filter=self._kinds),
            )
        except OSError:
            return False
        return True
