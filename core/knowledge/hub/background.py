"""Pulling the hub and retrying backflow in a process of its own, so that no hook waits for the network."""

import contextlib
import subprocess
import sys
import threading
from pathlib import Path

from ... import locks
from ... import repo as repos
from ...errors import StewardError
from ...repo import Repo
from . import layout
lazy from .. import routing
lazy from . import service


def start(repo: Repo) -> None:
    """Return at once. Nothing is started in a repository that has joined no hub."""
    if not layout.joined(repo):
        return
    process = subprocess.Popen(
        # -P: a folder named steward in the repository must not be imported.
        [sys.executable, "-EP", "-m", __name__, str(repo.main)],
        cwd=repo.main,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )
    threading.Thread(target=process.wait, daemon=True).start()


def _sync(repo: Repo) -> None:
    folder = layout.folder(repo)
    # One runs and one waits. The one that waits will see whatever a third was started for.
    with contextlib.ExitStack() as queue:
        queue.enter_context(locks.locked(folder / "waiting.lock", timeout=0))
        with locks.locked(folder / "background.lock", timeout=600):
            queue.close()
            service.sync(repo)
            routing.prepare(repo)


if __name__ == "__main__":
    # Each change keeps its own last error, which `hub status` and the console show.
    with contextlib.suppress(StewardError):
        _sync(repos.require(Path(sys.argv[1])))
