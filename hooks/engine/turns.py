"""Makes two deliveries of one event take turns, across threads and processes, so that it counts once."""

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

    def take(self, call: Call, key: str, line: Line) -> int:
        """Wait until no other delivery of this event is being judged. Returns what `give_back` needs."""
        slot = zlib.crc32(f"{call.session}{call.subagent}{call.id}{key}".encode()) >> 1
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

    def give_back(self, slot: int) -> None:
        locks.release_slot(self._fd, slot)
        del self._taken[slot]
