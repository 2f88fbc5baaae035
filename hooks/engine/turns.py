"""Which events are being judged at this moment, across threads and processes."""

import threading
import time
import zlib

from ...core import locks
from ...core.repo import Repo
from ..call import Call
from .lines import Line


class Turns:
    def __init__(self, repo: Repo) -> None:
        self._repo = repo
        self._fd = -1
        self._opening = threading.Lock()
        self._taken: dict[int, Line] = {}
        self._leading: dict[tuple[str, str], Line] = {}

    def take(self, call: Call, key: str, line: Line) -> int:
        """Wait until no other delivery of this event is being judged. Returns what `give_back` needs."""
        slot = _slot(call.session, call.subagent, call.id, key)
        if self._fd < 0:
            with self._opening:
                if self._fd < 0:
                    self._fd = locks.open_lock(self._repo.ensure_state() / "turns.lock")
        while self._taken.setdefault(slot, line) is not line or not locks.try_acquire_slot(self._fd, slot):
            if not line.is_open:
                if self._taken.get(slot) is line:
                    del self._taken[slot]
                raise ConnectionError("The caller went away.")
            # The first may be held for the steward, and has a deadline of its own.
            line.allow(0)
            time.sleep(0.005)
        return slot

    def overlaps(self, call: Call, line: Line, *, resident: bool) -> bool:
        """Whether another call of the session is still being judged, and so is not in the journal yet."""
        if self._leading.setdefault((call.session, call.subagent), line) is not line:
            return True
        # A process that is not resident ends with its call, and the lock with it.
        return not resident and not locks.try_acquire_slot(self._fd, _slot(call.session, call.subagent))

    def give_back(self, slot: int, call: Call) -> None:
        locks.release_slot(self._fd, slot)
        line = self._taken.pop(slot)
        if self._leading.get((call.session, call.subagent)) is line:
            del self._leading[call.session, call.subagent]


def _slot(*names: str) -> int:
    return zlib.crc32("\n".join(names).encode()) >> 1
