"""Looking at, starting and stopping a repository's engine from another process."""

import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Generator
from contextlib import contextmanager, suppress
lazy import subprocess

import msgspec

from ...core import endpoint, locks
from ...core import repo as repos
from ...core.endpoint import EngineUnreachable
from ...core.errors import StewardError
from ...core.repo import Repo

LOCK_FILE = "engine.lock"
COMMAND = (sys.executable, "-EP", "-m", "steward.hooks.entry")


class Status(msgspec.Struct):
    running: bool = False
    answering: bool = False
    pid: int | None = None
    started: str | None = None
    calls: int = 0


def pid_of(repo: Repo) -> int | None:
    """The engine's process id. Its lock proves that the id has not passed to another process."""
    lock = repo.state / LOCK_FILE
    with suppress(OSError, ValueError):
        if locks.is_held(lock):
            return int(lock.read_bytes())
    return None


def status(repo: Repo, timeout: float = 2) -> Status:
    if not (pid := pid_of(repo)):
        return Status()
    try:
        said = msgspec.json.decode(endpoint.ask(repo.state, "status", timeout=timeout))
    except EngineUnreachable:
        return Status(running=True, pid=pid)
    return Status(running=True, answering=True, **said)


def stop(repo: Repo) -> bool:
    """Stop the engine, and say whether there was one. The next hook call starts another."""
    if not (pid := pid_of(repo)):
        return False
    if not _signal(repo, pid, signal.SIGTERM):
        _signal(repo, pid, signal.SIGKILL)
    return True


def kill_if_hung(repo: Repo) -> bool:
    """After a launcher has heard nothing: whether an engine is there that still does not answer."""
    found = status(repo, timeout=0.5)
    if not found.pid or found.answering:
        return False
    _signal(repo, found.pid, signal.SIGKILL)
    return True


def ensure_running(repo: Repo) -> None:
    if status(repo).answering:
        return
    kill_if_hung(repo)
    arguments = ["none", "Other", str(repo.main), "user" if repo == repos.for_user() else "", "absent"]
    # Started through a shell that exits at once, so that the engine is nobody's child to wait for.
    subprocess.run(
        ["sh", "-c", '"$@" &', "sh", *COMMAND, *arguments],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        env=os.environ | {"STEWARD_RESIDENT": "1"},
        check=True,
    )
    if not _soon(lambda: status(repo).answering, seconds=10):
        raise StewardError(f"No engine could be started for {repo.main}.", "Run `steward doctor`.")


@contextmanager
def kept_alive(repo: Repo) -> Generator[None]:
    """Keep an engine running for callers that cannot start one, however idle it is or whoever kills it."""
    ensure_running(repo)
    done = threading.Event()

    def keep() -> None:
        while not done.wait(0.5):
            with suppress(StewardError):  # its callers are denied meanwhile, and told why
                ensure_running(repo)

    keeper = threading.Thread(target=keep, name="engine keeper", daemon=True)
    keeper.start()
    try:
        yield
    finally:
        done.set()
        keeper.join()


def _signal(repo: Repo, pid: int, number: int) -> bool:
    with suppress(ProcessLookupError):
        os.kill(pid, number)
    return _soon(lambda: pid_of(repo) != pid, seconds=2)


def _soon(condition: Callable[[], bool], seconds: float) -> bool:
    deadline = time.monotonic() + seconds
    while not (met := condition()) and time.monotonic() < deadline:
        time.sleep(0.01)
    return met
