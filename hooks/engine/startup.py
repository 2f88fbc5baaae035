"""An engine process's life: answer the call that started it, then serve others if it may."""

import os
import socket
import sys
import threading
from contextlib import suppress
from pathlib import Path

from ...core import endpoint, locks
from ...core import repo as repos
from ...core.errors import StewardError
from ...core.repo import Repo
from . import control
from .lines import Line, Switchboard
lazy from .. import launcher
lazy from . import payloads
lazy from .dispatch import Engine
lazy from .server import Server

# The host of a process that is started with no call to judge.
NO_HOST = "none"
QUEUE_SECONDS = 3
_TROUBLES = {
    "silent": StewardError(
        "Its engine hung, and was stopped.", "Send the call again; a new engine will start."
    ),
    "interrupted": StewardError("Its engine stopped in the middle of this call.", "Send the call again."),
    "late": StewardError(
        "It started too late for this call, which was denied.", "The machine may be overloaded."
    ),
}


def serve(
    switchboard: Switchboard, line: Line, host: str, event: str, cause: str, root: str, *, for_user: bool
) -> None:
    repo = repos.for_user() if for_user else repos.require(repos.require(Path(root)).main)
    os.chdir(repo.main.anchor)
    resident = os.environ.get("STEWARD_RESIDENT") != "0" and sys.platform != "win32"
    queue = _wait_for_other_starters(repo) if resident else None
    line.beat()
    if not line.is_open:  # the launcher has given its own denial, and the journal must not say otherwise
        cause = "late"
    if resident and cause == "absent" and host != NO_HOST and control.pid_of(repo):
        with (
            suppress(endpoint.EngineUnreachable),
            endpoint.connect(repo.state, host, event, timeout=1) as started,
        ):
            _leave(queue)
            switchboard.close(line)
            _pass_on(started)
            return

    with suppress(OSError):
        launcher.note_main(repo)
    engine = Engine(repo)
    payload = sys.stdin.buffer.read(payloads.LIMIT + 1)
    trouble = None if cause == "silent" and not control.kill_if_hung(repo) else _TROUBLES.get(cause)
    server = Server.claim(engine, switchboard) if resident else None
    _leave(queue)
    engine.resident = server is not None
    first_call = threading.Thread(
        target=_answer, args=(switchboard, line, engine, host, event, payload, trouble)
    )
    del payload
    first_call.start()
    if server:
        server.run_until_unwanted()
    else:
        first_call.join()


def _wait_for_other_starters(repo: Repo) -> int | None:
    """Calls often come in bursts. One of them loads the engine, and the others need not."""
    with suppress(OSError):
        path = repo.ensure_state() / "starting.lock"
        queue = locks.open_lock(path)
        with suppress(locks.LockTimeout):
            locks.acquire(queue, path, QUEUE_SECONDS)
        return queue
    return None


def _leave(queue: int | None) -> None:
    if queue is not None:
        os.close(queue)


def _pass_on(engine: socket.socket) -> None:
    """Stand between the launcher and the engine. If that fails, the launcher asks again."""
    engine.settimeout(None)
    with suppress(OSError):
        while piece := os.read(0, 1 << 20):
            engine.sendall(piece.replace(b"\0", b""))
        engine.sendall(b"\0")
        while piece := engine.recv(1 << 16):
            os.write(1, piece)


def _answer(
    switchboard: Switchboard,
    line: Line,
    engine: Engine,
    host: str,
    event: str,
    payload: bytes,
    trouble: Exception | None,
) -> None:
    try:
        if host != NO_HOST:
            line.answer(engine.handle(line, host, event, payload, trouble))
    finally:
        switchboard.close(line)
        # A host waits for as long as anyone keeps the hook's output open.
        nowhere = os.open(os.devnull, os.O_RDWR)
        for stream in (0, 1, 2):
            os.dup2(nowhere, stream)
