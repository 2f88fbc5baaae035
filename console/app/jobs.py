"""Work that is kept off the UI thread."""

import asyncio
import sqlite3
import threading
import time
import traceback
from collections.abc import Callable
from contextlib import suppress

from textual.dom import DOMNode

from ...core import masking
from ...core.errors import StewardError


async def in_thread[T](work: Callable[[], T], *, finish: bool = False) -> T:
    """Only work that must `finish` keeps the process alive after the console has closed."""
    loop = asyncio.get_running_loop()
    outcome: asyncio.Future[T] = loop.create_future()

    def run() -> None:
        try:
            setter, value = outcome.set_result, work()
        except Exception as error:
            setter, value = outcome.set_exception, error
        with suppress(RuntimeError):  # the loop has closed
            loop.call_soon_threadsafe(lambda: outcome.done() or setter(value))  # pyright: ignore[reportArgumentType]

    threading.Thread(target=run, daemon=not finish).start()
    return await outcome


def explain(error: Exception) -> str:
    """A failure in words for the screen. A bug is shown too, since the other tabs still work."""
    if isinstance(error, StewardError):
        return str(error)
    if isinstance(error, OSError):
        return f"{error.filename}: {error.strerror}." if error.filename else f"{error}."
    if type(error) in (sqlite3.DatabaseError, sqlite3.OperationalError):
        return f"The store cannot be used: {error}."
    where = traceback.extract_tb(error.__traceback__)[-1]
    return masking.mask(f"steward has a bug: {error!r} in {where.name}, {where.filename}:{where.lineno}.")


class Repeated[T]:
    """A job that runs once at a time. However often it is requested meanwhile, it then runs once more."""

    def __init__(
        self,
        node: DOMNode,
        work: Callable[[], T],
        done: Callable[[T], object],
        failed: Callable[[str], object] | None = None,
        *,
        rest: float = 0,
    ) -> None:
        self._node, self._work, self._done, self._rest = node, work, done, rest
        self._failed = failed or (lambda why: node.app.notify(why, severity="error"))
        self._wanted = self._running = False
        self._ended = self._after = 0.0

    def request(self, after: float = 0) -> None:
        self._wanted, self._after = True, after
        if not self._running:
            self._running = True
            self._node.run_worker(self._run, description="repeated")

    async def _run(self) -> None:
        try:
            while self._wanted:
                await asyncio.sleep(max(self._after, self._ended + self._rest - time.monotonic()))
                self._wanted = False
                try:
                    result = await in_thread(self._work)
                except Exception as error:
                    self._failed(explain(error))
                else:
                    self._done(result)
                self._ended = time.monotonic()
        finally:
            self._running = False
