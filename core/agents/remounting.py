"""Changing a running agent's mount, so that what the steward releases can really be written."""

import contextlib
import functools
import os
import select
import subprocess
import sys
import threading
from collections.abc import Callable, Generator
from pathlib import Path

import msgspec
from msgspec import Struct

from .. import files, locks
from ..errors import StewardError
from ..repo import Repo
from . import worktrees
from .mount_plan import Plan
lazy from .. import inotify

_encode_lines = msgspec.json.Encoder().encode_lines


class Live(Struct):
    version: int
    pid: int  # of a process inside
    plan: Plan
    released: dict[str, list[str]] = {}  # by running call


@contextlib.contextmanager
def published(repo: Repo, pid: int, plan: Plan) -> Generator[None]:
    """Tell the engine of a mount for as long as it lasts, and keep its single files closed."""
    files.write_atomic(_path(repo), msgspec.json.encode(Live(1, pid, plan)))
    threading.Thread(
        target=_keep_files_closed, args=(repo, pid, plan), name="mount keeper", daemon=True
    ).start()
    try:
        yield
    finally:
        if last := take_leftover(repo):
            plan.made += last.made


def take_leftover(repo: Repo) -> Plan | None:
    """Withdraw a mount that has ended, and return its last plan."""
    try:
        return _load(repo).plan
    except FileNotFoundError:
        return None
    finally:
        _path(repo).unlink(missing_ok=True)


def _keep_files_closed(repo: Repo, pid: int, plan: Plan) -> None:
    """A file's mount is lost when the file is replaced from outside, as git's config is. It is put back at once."""
    folders = {str(repo.root), *(os.path.dirname(path) for path in plan.binds if os.path.isfile(path))}
    # Started ahead, and deaf to the terminal, so that the gap is a pipe's write long.
    helper = subprocess.Popen(
        _helper(pid), bufsize=0, stdin=subprocess.PIPE, stderr=subprocess.DEVNULL, start_new_session=True
    )
    with contextlib.suppress(OSError), helper:
        kernel = inotify.Inotify()
        watched = {kernel.add(folder, inotify.CREATE | inotify.MOVED_TO): folder for folder in folders}
        while helper.stdin and select.select([kernel], [], []):
            replaced = {f"{watched.get(number)}/{name}" for number, _, name in kernel.events()}
            binds = _load(repo).plan.binds
            helper.stdin.write(
                _encode_lines([("set", path, False) for path in replaced if binds.get(path) is False])
            )


def is_mounted(repo: Repo) -> bool:
    return os.access(_path(repo), os.F_OK)


def plan_of(repo: Repo) -> Plan | None:
    """The mount that an agent is at work in now, if any."""
    try:
        return _load(repo).plan if locks.is_held(worktrees.run_lock(repo)) else None
    except FileNotFoundError:
        return None


def follow(
    repo: Repo, own: list[str], call: str | None, released: list[str], plan_for: Callable[[list[str]], Plan]
) -> None:
    """Make the mount match the write set `own` and the paths that are released to calls now running.

    `released` replaces what `call` had. With no call, what every call had is taken back.
    """
    with locks.locked(_path(repo).with_suffix(".changing"), timeout=4):
        if not locks.is_held(worktrees.run_lock(repo)):  # `agent run` was killed, and the next one clears up
            return
        live = _load(repo)
        by_call = {} if call is None else live.released | {call: released}
        running = {name: paths for name, paths in by_call.items() if paths}
        extra = sorted({path for paths in running.values() for path in paths})
        if [*own, *extra] != live.plan.patterns:
            _apply(live, plan_for(extra))
        elif running == live.released:
            return
        live.released = running
        files.write_atomic(_path(repo), msgspec.json.encode(live))


def _apply(live: Live, new: Plan) -> None:
    old = live.plan
    steps: list[tuple[str, str, bool]] = []
    for path in old.binds.keys() - new.binds.keys():
        if os.path.isdir(path):
            new.binds[path] = new.is_writable(path)
        else:
            steps.append(("unmount", path, False))
    changed = [(path, writable) for path, writable in new.in_order() if old.binds.get(path) != writable]
    # Closing comes first, so that nothing is open for an instant that should not be.
    steps += [("set", path, writable) for path, writable in sorted(changed, key=lambda bind: bind[1])]
    done = subprocess.run(_helper(live.pid), input=_encode_lines(steps), capture_output=True, timeout=3)
    if done.returncode:
        said = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise StewardError(
            f"The mount cannot be changed ({said}).", "A person must restart `steward agent run`."
        )
    new.made += old.made
    live.plan = new


def _helper(pid: int) -> list[str]:
    return [sys.executable, "-IS", str(Path(__file__).with_name("namespace.py")), str(pid)]


def _load(repo: Repo) -> Live:
    return msgspec.json.decode(_path(repo).read_bytes(), type=Live)


@functools.lru_cache(maxsize=256)
def _path(repo: Repo) -> Path:
    return worktrees.run_lock(repo).with_suffix(".mount")
