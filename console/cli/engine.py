"""`steward engine`: the resident process that answers hook calls."""

import click

from ...core.text import count
from . import installs, output
lazy from ...core import clock
lazy from ...hooks.engine import control


@click.group("engine")
def command() -> None:
    """Look at or stop the resident engine. The next hook call starts one."""


@command.command()
@installs.common
def status(as_json: bool) -> None:
    """Say whether an engine is running."""
    found = control.status(installs.chosen())
    if as_json:
        output.print_json(found)
    elif found.answering and found.started:
        calls = count(found.calls, "call")
        output.say(f"Running as process {found.pid}, for {clock.age(found.started)}; {calls} so far.")
    elif found.running:
        output.say(f"Process {found.pid} does not answer. Stop it with `steward engine stop`.", style="red")
    else:
        output.say("Not running. The next hook call starts it.")


@command.command()
@installs.common
def stop(as_json: bool) -> None:
    """Stop the engine. Nothing is lost."""
    output.require_person("engine stop")
    stopped = control.stop(installs.chosen())
    if as_json:
        output.print_json({"stopped": stopped})
    else:
        output.say("Stopped." if stopped else "No engine was running.")
