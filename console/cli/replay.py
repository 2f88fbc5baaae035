"""`steward replay`: try a write set or a config on past calls."""

from pathlib import Path

import click

from ...core.text import count
from . import installs, output
from .log import VERDICT_STYLES
lazy from ...core import clock, config, context, documents
lazy from ...hooks.replay.history import replay

ROWS_SHOWN = 200


@click.command("replay")
@click.option("--config", "config_file", type=click.Path(path_type=Path), help="Judge by this config file.")
@click.option("--writable", metavar="PATH", multiple=True, help="Judge by this write set. May be repeated.")
@click.option("--since", metavar="TIME", help="A date, a time, or an age such as 7d.")
@installs.common
def command(config_file: Path | None, writable: tuple[str, ...], since: str | None, as_json: bool) -> None:
    """Judge past calls again, and list the verdicts that would change. Nothing is run or recorded."""
    repo = installs.chosen()
    settings = documents.load(config_file, config.Config) if config_file else config.load(repo)
    write_set = context.from_user(repo, writable, Path.cwd()) if writable else None
    with output.progress("Replaying") as advance:
        result = replay(repo, settings, write_set, clock.from_user(since) if since else "", advance)
    if as_json:
        output.print_json(result)
        return
    changed = (
        (
            each.seq,
            each.agent,
            each.tool,
            each.was,
            (each.now, VERDICT_STYLES[each.now]),
            each.rule,
            each.subject[:200],
        )
        for each in result.changed[-ROWS_SHOWN:]
    )
    output.table(("Record", "Agent", "Tool", "Was", "Would be", "Rule", "Subject"), changed)
    unjudged = (
        (each.seq, each.tool, each.subject[:200], each.reason) for each in result.unjudged[-ROWS_SHOWN:]
    )
    output.table(("Record", "Tool", "Subject", "Not judged because"), unjudged)
    counts = f"{count(result.judged, 'call')} judged: {len(result.changed):,} would change"
    output.say(f"{counts}; {len(result.unjudged):,} cannot be judged.", style="bold")
    if max(len(result.changed), len(result.unjudged)) > ROWS_SHOWN:
        output.say(f"The newest {ROWS_SHOWN} are shown; --json lists all.", style="dim", err=True)
