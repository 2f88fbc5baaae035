"""An engine process's life: answer the call that started it, then serve others if it may."""

import os
import sys
from contextlib import suppress
from pathlib import Path

from ...core import repo as repos
from ...core.errors import StewardError
from . import control, payloads
from .dispatch import Engine
from .lines import Line, Switchboard
from .server import Server

# The host of a process that is started with no call to judge.
NO_HOST = "none"


def serve(
    switchboard: Switchboard, line: Line, host: str, event: str, cause: str, root: str, *, for_user: bool
) -> None:
    repo = repos.for_user() if for_user else repos.require(repos.require(Path(root)).main)
    os.chdir(repo.main.anchor)
    engine = Engine(repo)
    payload = sys.stdin.buffer.read(payloads.LIMIT + 1)
    trouble = None
    if cause == "silent" and control.kill_if_hung(repo):
        trouble = StewardError(
            "Its engine hung, and was stopped.", "Send the call again; a new engine will start."
        )
    elif cause == "interrupted":
        trouble = StewardError("Its engine stopped in the middle of this call.", "Send the call again.")
    server = None
    if os.environ.get("STEWARD_RESIDENT") != "0" and sys.platform != "win32":
        # Where no port or lock can be had, every call is judged one-shot.
        with suppress(OSError):
            server = Server.claim(engine, switchboard)
    engine.resident = server is not None
    if host != NO_HOST:
        line.answer(engine.handle(line, host, event, payload, trouble))
    switchboard.close(line)
    del payload
    # A host waits for as long as anyone keeps the hook's output open.
    nowhere = os.open(os.devnull, os.O_RDWR)
    for stream in (0, 1, 2):
        os.dup2(nowhere, stream)
    if server:
        server.run_until_unwanted()
    os._exit(0)
