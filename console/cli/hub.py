"""`steward hub`."""

import contextlib
import sys
from pathlib import Path
from typing import Any
lazy import select

import click
from msgspec.structs import asdict

from ...core import clock, files
from ...core.errors import RevisionConflict, StewardError, UsageError
from ...core.text import count
from . import output
lazy from ...core.knowledge.hub import change as changes
lazy from ...core.knowledge.hub import digest as digests
lazy from ...core.knowledge.hub import layout, service, staging, watching
lazy from ...core.knowledge.hub import status as statuses
lazy from ...core.knowledge.hub.digest import Digest
lazy from ...core.knowledge.hub.progress import Progress
lazy from ...core.knowledge.hub.status import Status
lazy from ...hooks.install import hub
lazy from ...hooks.install.hub import Report

_COLOURS = {"PENDING": "yellow", "COMMITTED": "cyan", "ACKED": "green"}
_OLD_ACKS_SHOWN = 10


@click.group("hub")
@output.folder_option
def command() -> None:
    """Share knowledge between services through a git repository, the hub."""


@command.command()
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
@click.option(
    "--ci", type=click.Choice(["github", "gitlab"]), help="Add jobs that digest and check its health."
)
@output.common
def init(folder: Path, ci: str | None, as_json: bool) -> None:
    """Make DIR a hub: a git repository with wiki/, signals/ and outputs/."""
    report = hub.init(folder, ci)
    _show_files(report, f"{report.hub} is a hub.", as_json)


@command.command()
@click.argument("address", metavar="HUB")
@click.option("--service", required=True, metavar="NAME", help="This repository's name in the hub.")
@output.common
def join(address: str, service: str, as_json: bool) -> None:
    """Make this repository a service of HUB, a path or a git URL."""
    report = hub.join(output.current_repo(), address, service)
    _show_files(report, f"Joined {report.hub} as {report.service}.", as_json)


@command.command()
@click.option("--offline", is_flag=True, help="Do not ask the hub; show what was last seen.")
@output.common
def status(offline: bool, as_json: bool) -> None:
    """Show how far each change has come, and clear those that the hub has acknowledged."""
    repo = output.current_repo()
    found = statuses.look(repo, fetch=not offline)
    if found.error:
        output.warn(f"{found.error} This is what was last seen.")
    if as_json:
        output.print_json({**asdict(found), "changes": list(map(_brief, found.changes))})
    else:
        _show_status(found)
    statuses.clear_acked(repo, found.changes)


@command.command()
@output.common
def pull(as_json: bool) -> None:
    """Bring steward's clone of the hub up to date, by fast-forward only."""
    pulled = service.pull(output.current_repo(), seen=True)
    if as_json:
        output.print_json(pulled)
    else:
        output.say(f"{'Updated to' if pulled.updated else 'Already at'} {pulled.head[:12]}.")


@command.command()
@click.argument("change", required=False)
@click.option("--file", "source", metavar="FILE", help="Read the change from FILE instead of stdin.")
@click.option("--replace", is_flag=True, help="Replace someone else's change of the same name.")
@output.common
def push(change: str | None, source: str | None, replace: bool, as_json: bool) -> None:
    """Send what you learned, as YAML, to the hub. With no CHANGE, send all that wait.

    \b
    schema_version: "1.0"
    service: billing
    change_name: add-refunds
    entities: [{name: Refund, summary: 退款单, fields: [{name: amount, type: decimal}]}]
    modules_updated: [{name: billing-module, changes: adds refund()}]
    architecture_decisions: [{title: Refund window, summary: Refunds close after 14 days}]
    glossary_terms: [{cn: 退款, en: Refund, definition: Money returned for an order}]
    """
    repo = output.current_repo()
    layout.membership(repo)
    name = None if change is None else changes.checked_name(change, "change_name")
    if name or source:
        data, source = _change_file(source)
    else:
        data, source = _piped_change(), "stdin"
    given = service.push(repo, name, data, source, replace=replace) if data.strip() else None
    if name:
        sent = [given or service.retry(repo, name, replace=replace)]
    elif replace and not given:
        raise UsageError("--replace goes with one change.", "Run `steward hub push CHANGE --replace`.")
    else:
        sent = service.send(repo)
    if as_json:
        output.print_json(_brief(sent[0]) if change else {"changes": list(map(_brief, sent))})
        _explain(sent)
    else:
        _table(sent, "Nothing waits to be sent.")
    refused = {each.held for each in sent if each.state == "PENDING"}
    if "conflict" in refused:
        sys.exit(RevisionConflict.exit_code)
    if "invalid" in refused:
        sys.exit(1)


@command.command()
@click.argument("change")
@output.common
def drop(change: str, as_json: bool) -> None:
    """Give up a staged change. What the hub already has stays there."""
    repo = output.current_repo()
    layout.membership(repo)
    staging.drop(repo, change)
    if as_json:
        output.print_json({"change": change, "dropped": True})
    else:
        output.say(f"Dropped {change}.")


@command.command()
@click.option("--watch", is_flag=True, help="Keep running, and digest whenever something is pushed.")
@click.option(
    "--interval",
    type=click.FloatRange(0.1, 86400),
    default=2,
    show_default=True,
    metavar="SECONDS",
    help="With --watch, how often a remote is asked.",
)
@output.common
def digest(watch: bool, interval: float, as_json: bool) -> None:
    """In a checkout of the hub: merge pushed signals into the wiki, and acknowledge them."""
    repo = output.current_repo()
    if watch:
        with contextlib.suppress(KeyboardInterrupt):
            _watch(interval, as_json)
        return
    done = digests.run(repo)
    _show_digest(done, as_json)
    if done.error:
        raise StewardError(done.error)


def _watch(interval: float, as_json: bool) -> None:
    last_problem = None
    for done in watching.watch(output.current_repo(), interval):
        problem = str(done) if isinstance(done, StewardError) else done.error
        if problem and problem != last_problem:
            output.warn(problem)
        news = last_problem is None or (not isinstance(done, StewardError) and done.commit and not problem)
        if news and not isinstance(done, StewardError):
            _show_digest(done, as_json, one_line=True)
        if last_problem is None:
            output.say("Watching for signals. Ctrl+C stops.", style="dim", err=True)
        last_problem = problem


def _change_file(file: str | None) -> tuple[bytes, str]:
    if file and file != "-":
        return files.read_bytes(file), file
    is_given = file or not sys.stdin.isatty()
    return files.read_stream(sys.stdin.buffer, "stdin") if is_given else b"", "stdin"


def _piped_change() -> bytes:
    """With no name given, stdin may be open and silent, or hold what was meant for a git hook."""
    try:
        is_ready = bool(select.select([sys.stdin], [], [], 0)[0])
    except OSError:  # Windows can ask this only of a socket
        return b""
    data = _change_file(None)[0] if is_ready else b""
    return data if b"change_name" in data else b""


def _show_status(found: Status) -> None:
    current = [each for each in found.changes if each.state != "ACKED" or each.staged]
    old = [each for each in found.changes if each.state == "ACKED" and not each.staged]
    behind = f"{count(found.commits_behind, 'commit')} behind"
    if not found.behind:
        standing = "not reached" if found.error else "up to date"
    elif any(each.state == "ACKED" for each in current):
        standing = f"{behind}, and catching up now"
    else:
        standing = f"{behind}: run `steward hub {'pull' if found.service else 'digest'}`"
    who = f"{found.service} → " if found.service else ""
    output.say(f"{who}{found.hub}, {standing}", style="bold")
    _table(current + old[:_OLD_ACKS_SHOWN], "No change yet. Send one with `steward hub push CHANGE`.")
    if len(old) > _OLD_ACKS_SHOWN:
        output.say(f"… and {len(old) - _OLD_ACKS_SHOWN} older. --json prints them all.", style="dim")


def _show_digest(done: Digest, as_json: bool, *, one_line: bool = False) -> None:
    if as_json:
        output.print_json(done, one_line=one_line)
        return
    for each in done.digested:
        output.say(f"✓ {each.service}/{each.change}: {count(len(each.pages), 'page')}", style="green")
    for word, held in (("conflict", done.conflicts), ("invalid", done.invalid), ("rejected", done.rejected)):
        for each in held:
            output.say(f"✗ {each.service}/{each.change}, {word}: {each.reason}", style="yellow")
    if done.conflicts:
        output.say("Conflicts wait in the inbox: `steward release list`.", style="dim")
    for note in done.notes:
        output.say(f"• {note} is a loose note, for the steward-wiki skill")
    for path in done.uncommitted:
        output.say(f"• {path} is not committed, so it was left alone", style="yellow")
    if done.commit:
        output.say(f"Committed {done.commit[:12]}{' and pushed' if done.pushed else ''}.")
    else:
        output.say("Nothing new to digest.")


def _show_files(report: Report, headline: str, as_json: bool) -> None:
    if as_json:
        output.print_json(report)
        return
    output.say(headline, style="green")
    changed = [each for each in report.files if each.action != "keep"]
    # A skill is many files, and one line.
    names = {"/".join(each.path.split("/")[:3]): each.action for each in changed}
    for name, action in names.items():
        output.say(f"  {action:<7}{name}", style="dim")
    for step in report.steps:
        output.say(f"→ {step}")


def _table(changes: list[Progress], empty: str) -> None:
    rows = [
        (
            each.service,
            each.change,
            (each.state, _COLOURS[each.state]),
            each.since and clock.age(each.since),
            each.hash[:12],
        )
        for each in changes
    ]
    output.table(("Service", "Change", "State", "Age", "Hash"), rows, empty=empty)
    _explain(changes)


def _explain(changes: list[Progress]) -> None:
    for each in changes:
        if each.error:
            output.warn(f"{each.change} is {each.state}: {each.error}")


def _brief(progress: Progress) -> dict[str, Any]:
    return {key: value for key, value in asdict(progress).items() if key != "content"}
