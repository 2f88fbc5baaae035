"""`steward log`: the journal."""

import sys
import time
from collections.abc import Iterable, Iterator
from pathlib import Path

import click
lazy import msgspec

from ...core.text import count
from . import installs, output
lazy from ...core import clock
lazy from ...core.journal import prune as pruning
lazy from ...core.journal import query, reader
lazy from ...core.journal import verify as chain
lazy from ...core.journal.query import Query
lazy from ...core.journal.reader import Position
lazy from ...core.journal.segments import Record

DEFAULT_LIMIT = 50
VERDICT_STYLES = {
    "pass": "green",
    "remind": "yellow",
    "ask": "yellow",
    "deny": "red",
    "released": "cyan",
    "error": "red",
}
_COLUMNS = ("Time", "Agent", "What", "Outcome", "Rule", "Subject")


@click.group("log", invoke_without_command=True)
@click.option("--follow", "-f", is_flag=True, help="Go on printing records as they come.")
@click.option("--since", metavar="TIME", help="A date, a time, or an age such as 2h.")
@click.option(
    "--limit", "-n", type=click.IntRange(0), help=f"The newest N. [default: {DEFAULT_LIMIT}; all with --json]"
)
@click.option("--session", metavar="ID")
@click.option("--agent", metavar="NAME")
@click.option("--verdict", type=click.Choice(list(VERDICT_STYLES)))
@click.option("--rule", metavar="NAME")
@click.option("--kind", metavar="KIND", help="decision, result, request, alert...")
@installs.common
@click.pass_context
def command(
    context: click.Context,
    follow: bool,
    since: str | None,
    limit: int | None,
    as_json: bool,
    **fields: str | None,
) -> None:
    """Show the journal, oldest first. With --json, one record a line."""
    context.obj = as_json
    if context.invoked_subcommand:
        return
    state = installs.chosen().state
    wanted = query.Query(clock.from_user(since) if since else "", {k: v for k, v in fields.items() if v})
    if limit is None and not as_json and not since:
        limit = DEFAULT_LIMIT
    end = reader.end(state)
    found = query.find(state, wanted, limit, end)
    if as_json:
        _print_lines(found)
    elif not follow:
        output.table(_COLUMNS, (_row(record) for _, record in found), empty="No records.")
    else:
        _print_rows(found)
    for arrived in _arrivals(state, wanted, end) if follow else ():
        (_print_lines if as_json else _print_rows)(arrived)


@command.command()
@installs.common
@click.pass_obj
def verify(json_before: bool, as_json: bool) -> None:
    """Check the hash chain, and name the first record that was changed, removed or moved."""
    with output.progress("Verifying") as advance:
        result = chain.verify(installs.chosen().state, advance)
    for warning in result.warnings:
        output.warn(warning)
    if as_json or json_before:
        output.print_json(result)
    elif result.ok:
        output.say(f"The chain of {count(result.records, 'record')} is whole.", style="green")
    if not result.ok:
        output.say(result.problem, style="red", err=True)
        sys.exit(1)


@command.command()
@click.option("--before", metavar="DATE", required=True, help="A date, a time, or an age such as 30d.")
@installs.common
@click.pass_obj
def prune(json_before: bool, before: str, as_json: bool) -> None:
    """Drop whole old segments, and the snapshots that only they used. The chain still verifies."""
    output.require_person("log prune")
    pruned = pruning.prune(installs.chosen(), clock.from_user(before))
    if as_json or json_before:
        output.print_json(pruned)
    else:
        dropped = f"{count(pruned.records, 'record')} in {count(pruned.segments, 'segment')}"
        output.say(f"Dropped {dropped} ({pruned.bytes / 1e6:.1f} MB).")


def _arrivals(state: Path, wanted: Query, start: Position) -> Iterator[list[tuple[bytes, Record]]]:
    tail = reader.Tail(state, start)
    while True:
        yield [(msgspec.json.encode(record), record) for _, record in tail.read() if wanted.matches(record)]
        time.sleep(0.1)


def _print_lines(found: Iterable[tuple[bytes, Record]]) -> None:
    for line, record in found:
        if record["kind"] == "corrupt":
            output.warn("A line of the journal is not a record. See `steward log verify`.")
        elif line.isascii():
            sys.stdout.write(f"{line.decode()}\n")
        else:
            output.print_json(record, one_line=True)
    sys.stdout.flush()


def _print_rows(found: Iterable[tuple[bytes, Record]]) -> None:
    for _, record in found:
        when, agent, what, (outcome, style), rule, subject = _row(record)
        output.say(
            output.visible(f"{when}  {agent:<10} {what:<12} {outcome:<8} {rule:<11} {subject}"), style=style
        )


def _row(record: Record) -> tuple[str, str, str, tuple[str, str], str, str]:
    def first(*names: str) -> str:
        return str(next(filter(None, map(record.get, names)), ""))

    kind, outcome = record["kind"], first("verdict", "status", "state", "decision")
    what = first("tool") if kind == "decision" else first("event") if kind == "event" else kind
    when = first("time")[:19].replace("T", " ")
    subject = first("subject", "reason", "query", "change", "run_id", "worktree")[:200]
    return when, first("agent"), what, (outcome, VERDICT_STYLES.get(outcome, "")), first("rule"), subject
