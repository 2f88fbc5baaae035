"""The sessions on Live, each with its recent activity: a pane where there is room, else one line."""

import time
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress

from ...core import clock
from ...core.journal.segments import Record
from ...core.repo import Repo
from ...core.sessions import SILENT_AFTER_SECONDS, Session
from ..widgets import parts
from ..widgets.bars import Bar, Item, item_width
from ..widgets.columns import Column, clipped
from ..widgets.rows import Row, RowList

BUCKET_SECONDS = 10
BUCKETS = 6


class SessionList(RowList[Session]):
    def __init__(self) -> None:
        super().__init__(
            "Sessions",
            [Column("", 12), Column("", 8, minor=True), Column("", flex=True)],
            header=False,
            id="sessions",
        )
        self.empty = "None yet"
        self._sessions: list[tuple[Repo, Session]] = []
        self._held: set[str] = set()
        self._calls: Counter[tuple[str, str, int]] = Counter()

    @property
    def shows_cursor(self) -> bool:
        return self.has_focus

    def count(self, records: Iterable[Record]) -> None:
        first = _first_bucket()
        self._calls = Counter({key: calls for key, calls in self._calls.items() if key[2] >= first})
        for record in records:
            if record["kind"] == "decision":
                with suppress(ValueError):
                    bucket = int(clock.epoch(str(record["time"])) // BUCKET_SECONDS)
                    self._calls[str(record.get("session")), str(record.get("subagent", "")), bucket] += 1

    def know(self, sessions: list[tuple[Repo, Session]], held: set[str]) -> None:
        self._sessions, self._held = sorted(sessions, key=lambda each: not _is_live(each[1])), held
        self.bring_up_to_date()

    def bring_up_to_date(self) -> bool:
        """Whether anything has changed."""
        first = _first_bucket()
        rows = [
            Row((each.id, each.subagent), self._cells(each, first), each, repo)
            for repo, each in self._sessions
        ]
        if changed := rows != self.rows:
            self.show(rows)
        return changed

    def _cells(self, session: Session, first: int) -> list[tuple[str, str]]:
        calls = [self._calls[session.id, session.subagent, first + step] for step in range(BUCKETS)]
        if session.id in self._held:
            state = "◷ held", "bold warning"
        elif session.ended:
            state = "ended", "muted"
        elif any(calls):
            state = parts.sparkline(calls, full=BUCKET_SECONDS), "success"
        else:
            age = clock.age(session.seen)
            state = "idle" if age.endswith("s") else f"idle {age}", "muted"
        name = (session.agent or session.id[:8]) + ("+" if session.subagent else "")
        return [(name, "bold" if _is_live(session) else "muted"), (session.host, "muted"), state]


class SessionBar(Bar):
    def __init__(self, sessions: SessionList) -> None:
        super().__init__()
        self._sessions = sessions

    def items(self, width: int) -> tuple[list[Item], list[Item]]:
        rows = [row for row in self._sessions.rows if _is_live(row.value)]
        if not rows:
            return [([(" No session is at work.", "muted")], "")], []
        items: list[Item] = [
            ([" ", clipped(row.cells[0][0], 14), " ", row.cells[2], "  "], "") for row in rows[:20]
        ]
        while items and item_width(items) > width - 5:
            items.pop()
        hidden = len(rows) - len(items)
        return items, [([(f"+{hidden} ", "muted")], "")] if hidden else []


def _first_bucket() -> int:
    return int(time.time() // BUCKET_SECONDS) - BUCKETS + 1


def _is_live(session: Session) -> bool:
    return not session.ended and time.time() - clock.epoch(session.seen) < SILENT_AFTER_SECONDS
