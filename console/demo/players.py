"""The process in which the agents go on working while the console is open."""

import os
import random
import shutil
import signal
import sys
import threading
import time
from pathlib import Path

from ...core.journal.writer import record
from ...core.releases import attendance, inbox
from . import build, script
from .stage import Actor, Stage

CALLS_BETWEEN_OVERREACHES = 6


def play(stage: Stage) -> None:
    while not attendance.console_is_open(stage.shop):
        time.sleep(0.02)
    overreaches = script.overreaches(stage)
    waiting, held = _begin(*overreaches.pop(0))
    for part in build.PARTS:
        try:
            part(stage)
        except Exception as error:
            record(stage.shop, "alert", source="demo", reason=f"{part.__module__} failed: {error!r}")
    calm = 0
    for actor, step in script.routine(stage):
        time.sleep(random.uniform(1, 3))
        if actor != waiting or not held.is_alive():
            step()
        calm = 0 if held.is_alive() else calm + 1
        if overreaches and calm == CALLS_BETWEEN_OVERREACHES:
            waiting, held = _begin(*overreaches.pop(0))


def _begin(actor: Actor, call: script.Step) -> tuple[Actor, threading.Thread]:
    thread = threading.Thread(target=_insist, args=(actor, call))
    thread.start()
    return actor, thread


def _insist(actor: Actor, call: script.Step) -> None:
    """As a real agent does, send the call again if it is approved after its hold has lapsed."""
    if not call() and (waiting := inbox.in_worktree(actor.repo, "pending", "call")):
        while (status := inbox.get(actor.repo, waiting[-1].id).status) == "pending":
            time.sleep(0.5)
        if status == "approved":
            call()


def _clear_up_if_orphaned(folder: Path) -> None:
    """A console that quits ends us. One that is killed only closes our standard input."""
    os.read(0, 1)
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    os.killpg(0, signal.SIGTERM)
    build.strike(folder)
    shutil.rmtree(folder, ignore_errors=True)


if __name__ == "__main__":
    demo = Stage(Path(sys.argv[1]))
    if sys.platform != "win32" and os.fork():
        _clear_up_if_orphaned(demo.folder)
    else:
        play(demo)
