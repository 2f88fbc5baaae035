"""The process in which the agents go on working while the console is open."""

import os
import random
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
    for part in build.parts():
        try:
            part.play(stage)
        except Exception as error:
            record(stage.shop, "alert", source="demo", reason=f"{part.__name__} failed: {error!r}")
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


def _end_with_console() -> None:
    """The console holds the other end of our standard input, so this returns even if it is killed."""
    os.read(0, 1)
    os.killpg(0, signal.SIGTERM)


if __name__ == "__main__":
    threading.Thread(target=_end_with_console, daemon=True).start()
    play(Stage(Path(sys.argv[1])))
