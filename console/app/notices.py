"""Makes a new request or a failed hook noticed, from any tab and from outside the terminal."""

import time

from textual.cache import LRUCache

from ...core.journal.segments import Record
from ..widgets.columns import clipped
from . import outside
from .feed import Entry
lazy from .application import StewardApp

# However many arrive, the person is disturbed at most this often.
QUIET_SECONDS = 2
_WHAT = {"call": "is blocked", "breach": "wrote outside its write set"}


class Notices:
    def __init__(self, app: StewardApp) -> None:
        self._app = app
        self._told: LRUCache[tuple[str, str], bool] = LRUCache(1000)
        self._untold: list[Record] = []
        self._quiet_until = 0.0

    def hear(self, entries: list[Entry]) -> None:
        for record in (entry.record for entry in entries):
            if record["kind"] == "alert" or (record["kind"], record.get("status")) == ("request", "pending"):
                thing = str(record.get("request") or record.get("reason"))
                # A request is saved again when its hold ends, which is no news. A new hold is.
                news = thing, str(record.get("held_until", ""))
                if news not in self._told:
                    self._told[news] = self._told[thing, ""] = True
                    self._untold.append(record)
        self.tell()

    def tell(self) -> None:
        if not self._untold or time.monotonic() < self._quiet_until:
            return
        app, records, self._untold = self._app, self._untold, []
        self._quiet_until = time.monotonic() + QUIET_SECONDS
        first = next((record for record in records if record.get("held_until")), records[0])
        message = _sentence(first) + (f" (and {len(records) - 1:,} more)" if len(records) > 1 else "")
        hint = "" if app.tab_name in ("live", "inbox") or first["kind"] == "alert" else "\n2 opens the Inbox."
        app.notify(message + hint, severity="error" if first["kind"] == "alert" else "warning")
        if app.preferences.bell:
            app.bell()
        if app.preferences.notify:
            app.write_to_terminal(outside.notification(message))


def _sentence(record: Record) -> str:
    if record["kind"] == "alert":
        return f"A hook failed: {str(record.get('reason', ''))[:200]}"
    kind, subject = (
        str(record.get("request_kind")),
        clipped(" ".join(str(record.get("subject", ""))[:200].split()), 60),
    )
    what = "is held" if record.get("held_until") else _WHAT.get(kind)
    return f"{record.get('agent') or 'An agent'} {what}: {subject}" if what else f"A {kind} waits: {subject}"
