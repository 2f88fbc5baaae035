"""What the engine knows of the latest calls. It all derives from the journal, so a kill loses none of it."""

import itertools
import threading
import time
from typing import Any

from ...core.journal import reader
from ...core.journal.segments import Record
from ...core.journal.writer import journal_of
from ...core.repo import Repo
from ...core.sessions import Session
from ..call import PASS, Call, Verdict
from ..trail import Trail

RECORDS_READ_BACK = 1500
REMEMBERED = 2000
# How long a second delivery is taken for the same event. With no call id, only time tells it from a resend.
REPEAT_SECONDS = 900
REPEAT_SECONDS_WITHOUT_ID = 1.0

Who = tuple[str, str]
Pairing = tuple[str, str, str]


class Memory:
    def __init__(self, repo: Repo) -> None:
        self._repo = repo
        self._journal = journal_of(repo)
        self._lock = threading.Lock()
        self._seq = 0
        self._events: dict[tuple[str, ...], tuple[float, Verdict]] = {}
        self._trails: dict[Who, Trail] = {}
        # The request of each call that was left to the host's own prompt.
        self.asked: dict[Pairing, str] = {}
        # Copies of the store, dropped whenever the journal tells of anything but an agent's event.
        self.sessions: dict[Who, tuple[Session, Repo, float]] = {}
        self.from_store: dict[Any, Any] = {}

    def refresh(self) -> None:
        """Take in what other processes have journalled."""
        if self._journal.last_seq() != self._seq:
            with self._lock:
                self._read_back()

    def store(self, kind: str, fields: Record) -> None:
        """Journal one event, whose text is masked already."""
        record = self._journal.append(kind, fields)
        with self._lock:
            if record["seq"] == self._seq + 1:
                self._absorb(record)
            else:
                self._read_back()

    def trail(self, call: Call) -> Trail:
        return self._trails.get((call.session, call.subagent)) or Trail()

    def earlier(self, call: Call, kind: str, key: str) -> Verdict | None:
        """The verdict on this same event, if it has been delivered before."""
        found = self._events.get((kind, call.session, call.subagent, call.id, key))
        window = REPEAT_SECONDS if call.id else REPEAT_SECONDS_WITHOUT_ID
        return found[1] if found and 0 <= time.monotonic() - found[0] < window else None

    def _read_back(self) -> None:
        whole = (record for record in reader.newest(self._repo.state) if type(record.get("seq")) is int)
        newest = next(whole, None)
        if newest is None or newest["seq"] == self._seq:
            return
        known = self._seq if newest["seq"] > self._seq else 0
        unseen = itertools.takewhile(lambda record: record["seq"] > known, whole)
        records = [newest, *itertools.islice(unseen, RECORDS_READ_BACK)]
        if records[-1]["seq"] != self._seq + 1:
            self._forget_store(sessions_too=True)
        for record in reversed(records):
            self._absorb(record)

    def _absorb(self, record: Record) -> None:
        self._seq, kind = record["seq"], record["kind"]
        if "tick" not in record:
            self._forget_store(sessions_too=kind == "session")
            return
        who = record.get("session", ""), record.get("subagent", "")
        call, key = record.get("call", ""), record.get("key", "")
        keep(self._events, (kind, *who, call, key), (record["tick"], _verdict_of(record)))
        if record.get("verdict") == "ask":
            keep(self.asked, (*who, call or key), record["request"])
        elif not call and kind != "event":
            # A call that has ended is not delivered again, nor the result of one that has begun anew.
            self._events.pop(("decision" if kind == "result" else "result", *who, call, key), None)
        if (trail := self._trails.get(who)) is None:
            keep(self._trails, who, trail := Trail())
        trail.follow(record)

    def _forget_store(self, *, sessions_too: bool) -> None:
        # Replaced, not cleared: a thread that read the store before the change fills only the old ones.
        self.from_store = {}
        if sessions_too:
            self.sessions = {}


def pairing(call: Call, key: str) -> Pairing:
    """What a call and its result have in common. The key alone would miss a command that changes folder."""
    return call.session, call.subagent, call.id or key


def keep[T](entries: dict[Any, T], key: Any, value: T, most: int = REMEMBERED) -> None:
    """Add to a dict that forgets its older half when it is full."""
    if len(entries) >= most:
        for old in list(entries)[: most // 2]:
            entries.pop(old, None)
    entries[key] = value


def _verdict_of(record: Record) -> Verdict:
    if record.get("verdict", "pass") == "pass":
        return PASS
    reason = record.get("reason", "")
    context = reason if record["verdict"] == "remind" else ""
    return Verdict(record["verdict"], record.get("rule", ""), reason, context, record.get("request", ""))
