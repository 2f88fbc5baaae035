"""Starting the console in a terminal, quickly, and ending it cleanly."""

import asyncio
import gc
import os
import signal
import sys
from collections.abc import Sequence
from typing import Any

from ...core.repo import Repo
lazy from .application import StewardApp

ENDING_SIGNALS = () if sys.platform == "win32" else (signal.SIGTERM, signal.SIGHUP)


def run(repos: Sequence[Repo], *, mouse: bool | None = None, **options: Any) -> int:
    """Returns the exit code."""
    # Start-up makes many objects and frees none, so collecting meanwhile only costs time.
    gc.disable()
    # Textual waits for the next frame before it draws. Nothing is drawn while nothing changes.
    os.environ.setdefault("TEXTUAL_FPS", "250")
    # A search or a load in a thread must not keep keys waiting.
    sys.setswitchinterval(0.001)
    app = StewardApp(repos, **options)

    def started() -> None:
        gc.freeze()
        gc.enable()
        for number in ENDING_SIGNALS:
            asyncio.get_running_loop().add_signal_handler(number, app.exit)

    app.when_ready = started
    app.run(mouse=app.preferences.mouse if mouse is None else mouse)
    return app.return_code or 0
