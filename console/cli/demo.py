"""`steward demo`: a scratch shop with scripted agents."""

import contextlib
import os
import shutil
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

import click

from ...core.errors import StewardError, UsageError
from . import output
from .console import require_terminal
lazy from ..app import launch
lazy from ..demo import build, script
lazy from ..demo import history as past
lazy from ..demo.stage import Stage


@click.command("demo")
@click.option(
    "--headless",
    metavar="DIR",
    type=click.Path(file_okay=False, path_type=Path),
    help="Build it in DIR, print the repository's path and exit.",
)
@click.option(
    "--history", metavar="N", type=click.IntRange(0, 100_000_000), default=0, help="Add N past decisions."
)
@output.common
def command(headless: Path | None, history: int, as_json: bool) -> None:
    """Try steward on a scratch repository with scripted agents. It needs no network and no account."""
    if headless:
        root = _build_headless(headless.resolve(), history)
        output.say("The agents in it were scripted. Open it with `steward console` and this path.", err=True)
        output.print_json({"repository": root}) if as_json else click.echo(root)
    elif as_json:
        raise UsageError("--json goes with --headless DIR.")
    else:
        require_terminal("`steward demo --headless DIR` builds the demo without one.")
        sys.exit(_show(history))


def _build_headless(folder: Path, history: int) -> Path:
    # What is there already is never touched.
    if folder.exists() and any(folder.iterdir()):
        if (folder / "shop").exists() or (folder / "steward-demo").exists():
            raise StewardError(f"{folder} already holds a demo or a folder named shop.", "Give a new folder.")
        folder /= "steward-demo"
    try:
        stage = _set_stage(folder, history)
        build.play_through(stage)
    finally:
        build.strike(folder)
    return stage.shop.root


def _show(history: int) -> int:
    for number in launch.ENDING_SIGNALS:
        signal.signal(number, lambda number, _: sys.exit(128 + number))
    with contextlib.ExitStack() as cleanup:
        folder = Path(tempfile.mkdtemp(prefix="steward-demo-")).resolve()
        cleanup.callback(shutil.rmtree, folder, ignore_errors=True)
        cleanup.callback(build.strike, folder)
        stage = _set_stage(folder, history)
        with open(folder / "players.log", "wb") as log:
            module = [sys.executable, "-EP", "-m", "steward.console.demo.players", folder]
            players = subprocess.Popen(
                module, stdin=subprocess.PIPE, stdout=log, stderr=log, start_new_session=True
            )
        cleanup.callback(_dismiss, players)
        return launch.run([stage.shop], note="scripted demo")


def _set_stage(folder: Path, history: int) -> Stage:
    build.isolate(folder)
    stage = build.lay_out(folder)
    if history:
        with output.progress("Writing past decisions") as progress:
            past.add(stage, history, progress)
    build.install(stage)
    script.begin(stage)
    return stage


def _dismiss(players: subprocess.Popen[bytes]) -> None:
    if sys.platform == "win32":
        players.kill()
    else:
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(players.pid, signal.SIGKILL)
    players.wait()
