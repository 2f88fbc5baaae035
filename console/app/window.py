"""The stretch of history that Live holds in memory."""

from collections.abc import Callable
from typing import NamedTuple

from ...core.journal.reader import BEGINNING
from . import history
from .feed import Entry
from .history import Cursors, Page, Search

MOST_ROWS = 1000
PAGE_ROWS = 150


class Growth(NamedTuple):
    """A page, and the very cursors that it was read from."""

    cursors: Cursors
    page: Page


class Window[T]:
    """Every match between `starts` and `stops`, oldest first. What is dropped at one end is read again if wanted."""

    def __init__(
        self, search: Search, heard: Cursors, to_row: Callable[[Entry], T], *, oldest: bool = False
    ) -> None:
        self.search = search
        self.heard = dict(heard)
        self.starts = dict.fromkeys(heard, BEGINNING) if oldest else dict(heard)
        self.stops = dict(self.starts)
        self.has_older = not oldest
        self.reached = ""
        self.rows: list[T] = []
        self._entries: list[Entry] = []
        self._to_row = to_row

    @property
    def has_newer(self) -> bool:
        return self.stops != self.heard

    def hear(self, entries: list[Entry], *, following: bool) -> int:
        """Take what was just journalled, and count its matches. Unless following, a full window stays where it is."""
        entries = [entry for entry in entries if entry.repo in self.heard]
        found = [entry for entry in entries if self.search.matches(entry.record)]
        joins = not self.has_newer and (following or len(self.rows) + len(found) <= MOST_ROWS)
        self.heard |= {entry.repo: entry.end for entry in entries}
        if joins:
            self._add_newer(Page(found, dict(self.heard), "", True))
        return len(found)

    def wants_more(self, cursor: int) -> bool:
        """Whether the row `cursor` lacks a page of rows on a side where there are more."""
        return self._wants_older(cursor) or (self.has_newer and len(self.rows) - cursor < PAGE_ROWS)

    def read(self, cursor: int, seconds: float) -> Growth | None:
        """Changes nothing, so it may run in a thread."""
        if not self.wants_more(cursor):
            return None
        cursors, ends = (self.starts, None) if self._wants_older(cursor) else (self.stops, dict(self.heard))
        return Growth(cursors, history.page(self.search, cursors, ends, PAGE_ROWS, seconds))

    def grow(self, growth: Growth | None) -> None:
        """A page is dropped if its end of the window has moved since it was read."""
        if growth and growth.cursors is self.starts:
            self._add_older(growth.page)
        elif growth and growth.cursors is self.stops:
            self._add_newer(growth.page)

    def around(self, index: int, search: Search) -> Window[T]:
        """A window for another search, which starts from one of this one's rows."""
        entry = self._entries[index]
        window = Window(search, self.heard, self._to_row)
        earlier = {each.repo: each.end for each in self._entries[:index]}
        window.starts = self.starts | earlier | {entry.repo: entry.position}
        window._add_newer(Page([entry], window.starts | {entry.repo: entry.end}, "", False))
        return window

    def _wants_older(self, cursor: int) -> bool:
        return self.has_older and cursor < PAGE_ROWS - 1

    def _add_newer(self, page: Page) -> None:
        self.stops, self.reached = page.cursors, page.reached
        self._entries += page.entries
        self.rows += map(self._to_row, page.entries)
        if (extra := len(self.rows) - MOST_ROWS) > 0:
            self.starts = self.starts | {entry.repo: entry.end for entry in self._entries[:extra]}
            self.has_older = True
            del self._entries[:extra], self.rows[:extra]

    def _add_older(self, page: Page) -> None:
        self.starts, self.reached, self.has_older = page.cursors, page.reached, not page.finished
        self._entries[:0] = reversed(page.entries)
        self.rows[:0] = map(self._to_row, reversed(page.entries))
        if dropped := self._entries[MOST_ROWS:]:
            self.stops = self.stops | {entry.repo: entry.position for entry in reversed(dropped)}
            del self._entries[MOST_ROWS:], self.rows[MOST_ROWS:]
