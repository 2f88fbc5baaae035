"""Killing an action in the middle of its work."""

import contextlib
import multiprocessing
import os
import signal
import sys

from steward.core.errors import StewardError

# Whatever changes the world: starting git, replacing a file, removing one.
EFFECTS = ("subprocess.Popen", "os.rename", "os.remove")

# pytest has threads, so a fork of it could deadlock. The fork server has none, and imports steward only once.
_processes = multiprocessing.get_context("forkserver")
_processes.set_forkserver_preload(["__main__", __name__, "support.hub", "git"])


def killed_at(step, action):
    """Run `action` in a process that gets SIGKILL just before its `step`th effect. Says whether it finished."""
    process = _processes.Process(target=_run, args=(step, action, dict(os.environ)))
    process.start()
    process.join()
    assert process.exitcode in (0, -signal.SIGKILL)
    return process.exitcode == 0


def _run(step, action, environment):
    os.environ.clear()
    os.environ.update(environment)
    effects = 0

    def count(event, _):
        nonlocal effects
        if event in EFFECTS:
            effects += 1
            if effects == step:
                os.kill(os.getpid(), signal.SIGKILL)

    sys.addaudithook(count)
    with contextlib.suppress(StewardError):
        action()
