"""Callers that wait for an answer. Each gets heartbeats, and an answer in time whatever happens."""

import threading
import time
from collections.abc import Callable

from ..hosts.adapter import Answer

HEARTBEAT_SECONDS = 1
# With the launcher's own start, this keeps every answer within ten seconds.
DEADLINE_SECONDS = 7

_SILENT = Answer()


class Line:
    """One launcher, waiting."""

    __slots__ = ("_send", "_sending", "deadline", "is_open", "on_timeout")

    def __init__(self, send: Callable[[bytes], object]) -> None:
        self._send = send
        self._sending = threading.Lock()
        self.is_open = True
        self.deadline = time.monotonic() + DEADLINE_SECONDS
        # Without it the line is dropped at the deadline, and the launcher gives its own denial.
        self.on_timeout: Callable[[], Answer] | None = None

    def allow(self, seconds: float) -> None:
        """The call is waiting on purpose, and is not hung."""
        self.deadline = time.monotonic() + seconds + DEADLINE_SECONDS

    def beat(self) -> None:
        self._write(b"\n", last=False)

    def answer(self, answer: Answer) -> None:
        """Only the first answer is sent."""
        if answer == _SILENT:
            self._write(b"-\n", last=True)
        else:
            stdout, stderr = (text.replace("\0", "\\0") for text in (answer.stdout, answer.stderr))
            self._write(f"{answer.code}\n{stdout}\0{stderr}\0".encode(errors="backslashreplace"), last=True)

    def _write(self, data: bytes, *, last: bool) -> None:
        with self._sending:
            if self.is_open:
                try:
                    self._send(data)
                except OSError:
                    last = True
                self.is_open = not last


class Switchboard:
    def __init__(self) -> None:
        self.lines: set[Line] = set()
        self.last_call = time.monotonic()
        threading.Thread(target=self._watch, name="heartbeat", daemon=True).start()

    def open(self, send: Callable[[bytes], object]) -> Line:
        line = Line(send)
        self.lines.add(line)
        return line

    def close(self, line: Line) -> None:
        line.is_open = False
        self.lines.discard(line)
        self.last_call = time.monotonic()

    def _watch(self) -> None:
        while True:
            time.sleep(HEARTBEAT_SECONDS)
            for line in tuple(self.lines):
                if time.monotonic() < line.deadline:
                    line.beat()
                elif line.is_open and (on_timeout := line.on_timeout):
                    line.on_timeout = None
                    threading.Thread(target=lambda a=line, b=on_timeout: a.answer(b()), daemon=True).start()
