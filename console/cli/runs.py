"""`steward runs`: review pull requests, and keep evidence ledgers."""

import sys
from pathlib import Path
from typing import Any, get_args

import click

from ...core import clock, files
from ...core.errors import StewardError, UsageError
from ...core.repo import Repo
from ...core.runs import archive, bodies, markdown, relayed
from ...core.runs.model import Run, Trigger
from ...core.text import count
from . import output, run_view
lazy from ...core.runs import intake, pruning, publishing
lazy from ...core.runs import queue as queues
lazy from ...core.runs import review as reviewing

_trigger = click.option(
    "--trigger", type=click.Choice(get_args(Trigger)), default="manual", help="What set this run off."
)
_publish = click.option(
    "--publish", is_flag=True, help="Comment on the pull request, or keep a draft in the inbox."
)
_markdown = click.option("--markdown", "as_markdown", is_flag=True, help="Print Markdown.")


@click.group("runs")
@output.folder_option
def command() -> None:
    """Review pull requests, and keep evidence ledgers."""


@command.command("list")
@click.option("--producer", default="", help="Only this producer's runs.")
@click.option("-n", "--limit", type=click.IntRange(1, 10**9), help="Only the newest N.")
@output.common
def list_runs(producer: str, limit: int | None, as_json: bool) -> None:
    """List stored runs, newest first."""
    repo = _repo()
    rows = archive.rows(repo, producer, limit or -1)
    if as_json:
        output.print_json(_readable(repo, rows))
        return
    output.table(
        ("Run", "Decision", "Findings", "As of", "State"),
        [(row.key, _decision(row), row.tally, f"{row.as_of[:19]}Z", row.state) for row in rows],
        empty="No runs yet. Make one with `steward runs review`.",
    )


@command.command()
@click.argument("key")
@click.option("--evidence", metavar="ID", help="Print the output that was kept for this evidence.")
@_markdown
@output.common
def show(key: str, evidence: str | None, as_markdown: bool, as_json: bool) -> None:
    """Show a run. KEY may be any part of the key that only one run has."""
    repo = _repo()
    run = archive.get(repo, key)
    if evidence is None:
        _print(repo, run, as_json, as_markdown)
        return
    kept = next((bodies.output_of(repo, each) for each in run.evidence if each.id == evidence), None)
    if kept is None:
        raise StewardError(
            f"No output is kept for {evidence}.", f"`steward runs show {key}` lists the evidence."
        )
    if as_json:
        output.print_json({"id": evidence, "output": kept})
    else:
        output.say(kept.removesuffix("\n"))


@command.command()
@click.argument("file", type=click.Path(allow_dash=True))
@_publish
@output.common
def record(file: str, publish: bool, as_json: bool) -> None:
    """Store any producer's run from FILE, or from standard input with -."""
    repo = output.current_repo()
    run, is_new, notes = intake.record(repo, *_text_of(file))
    for note in notes if is_new else ["This key was stored before, and keeps its first run."]:
        output.warn(note)
    if publish:
        run = publishing.publish(repo, run.key)
    if as_json:
        output.print_json(run)
    else:
        output.say(f"{'Recorded' if is_new else 'Kept'} {run.key}: {run.decision}, {run.tally()}.")
    _report_publication(run)


@command.command()
@click.argument("number", type=click.IntRange(1, 10**12), required=False)
@click.option("--base", metavar="REF", help="What the local branch merges into.")
@click.option("--run-tests", is_flag=True, help="Run the pull request's code, without the forge's token.")
@click.option(
    "--wait",
    type=click.IntRange(0, 86400),
    default=0,
    metavar="SECONDS",
    help="Give running CI this long to end.",
)
@click.option("--recheck", is_flag=True, help="Review again although nothing has changed.")
@_publish
@_trigger
@_markdown
@output.common
def review(number: int | None, base: str | None, as_markdown: bool, as_json: bool, **asked: Any) -> None:
    """Review pull request NUMBER, or the local branch. Exits 1 unless it passes."""
    repo, options = output.current_repo(), reviewing.Options(**asked)
    if number and base:
        raise UsageError("A pull request names its own base.", "Leave out --base.")
    with output.progress("Reviewing"):
        run = (
            reviewing.pull_request(repo, number, options) if number else reviewing.local(repo, base, options)
        )
    _print(repo, run, as_json, as_markdown)
    sys.exit(0 if run.passed else 1)


@command.command()
@_trigger
@_markdown
@output.common
def queue(trigger: Trigger, as_markdown: bool, as_json: bool) -> None:
    """Save a snapshot of the open pull requests, and report what changed since the last."""
    repo = output.current_repo()
    with output.progress("Reading the queue"):
        run, is_new = queues.survey(repo, trigger)
    if is_new or as_json or as_markdown:
        _print(repo, run, as_json, as_markdown)
    if not is_new:
        output.say(
            f"Unchanged since {run.run.as_of}: {run.data['open']} open, so no new run.",
            err=as_json or as_markdown,
        )
    elif run.passed and not (as_json or as_markdown):
        output.say(queues.summary(run), style="bold")
    sys.exit(0 if run.passed else 1)


@command.command()
@output.common
def due(as_json: bool) -> None:
    """List the runs that are past their next_run."""
    repo = _repo()
    rows = archive.due(repo)
    if as_json:
        output.print_json(_readable(repo, rows))
        return
    reasons = {run.key: run.next_run.reason for run in _readable(repo, rows) if run.next_run}
    cells = [(row.key, _decision(row), row.due_at, reasons.get(row.key)) for row in rows]
    output.table(("Run", "Decision", "Due since", "Reason"), cells, empty="No run is due.")


@command.command()
@click.argument("key")
@click.option(
    "--file", type=click.Path(allow_dash=True), help="Take the text from here instead of an editor."
)
@output.common
def edit(key: str, file: str | None, as_json: bool) -> None:
    """Edit the draft of a blocked run, named by its key or its request's id."""
    output.require_person("runs edit")
    repo = output.current_repo()
    request = publishing.waiting_request(repo, key)
    text = _text_of(file)[0] if file else click.edit(request.detail, extension=".md")
    if text is not None:
        request = publishing.edit(repo, request.id, text)
    if as_json:
        output.print_json(request)
    else:
        done = "is unchanged" if text is None else "was saved"
        output.say(f"The draft {done}. Post it with `steward release approve {request.id}`.")


@command.command()
@click.option("--before", metavar="DATE", required=True, help="A date, a time, or an age such as 90d.")
@output.common
def prune(before: str, as_json: bool) -> None:
    """Drop old runs. Each job's last run stays, as do blocked and rejected ones."""
    output.require_person("runs prune")
    dropped = pruning.prune(_repo(), clock.from_user(before))
    if as_json:
        output.print_json({"dropped": dropped})
    else:
        output.say(f"Dropped {count(dropped, 'run')}.")


@command.command()
@output.common
def schema(as_json: bool) -> None:
    """Print the JSON Schema of what `record` takes."""
    output.print_json(intake.schema())


def _repo() -> Repo:
    repo = output.current_repo()
    relayed.adopt(repo)
    return repo


def _readable(repo: Repo, rows: list[archive.Row]) -> list[Run]:
    runs: list[Run] = []
    for row in rows:
        try:
            runs.append(archive.load(repo, row))
        except StewardError as error:
            output.warn(str(error))
    return runs


def _text_of(file: str) -> tuple[str, str]:
    if file == "-":
        return files.decode(files.read_stream(sys.stdin.buffer, "stdin"), "stdin"), "stdin"
    return files.read_text(Path(file)), file


def _decision(row: archive.Row) -> tuple[str, str]:
    mark, colour = run_view.DECISIONS.get(row.decision, ("•", ""))
    return f"{mark} {row.decision}", colour


def _print(repo: Repo, run: Run, as_json: bool, as_markdown: bool) -> None:
    if as_markdown and not as_json:
        click.echo(markdown.render(run), nl=False)
    else:
        run_view.show(run, as_json, repo)
    _report_publication(run)


def _report_publication(run: Run) -> None:
    if not (publication := run.publication):
        return
    if publication.status == "blocked":
        reasons = "".join(f"\n  {each}" for each in publication.failed_conditions)
        output.warn(f"Not published. It waits in the inbox as a blocked run:{reasons}")
        request = publication.request
        output.say(
            f"The steward can `steward runs edit {request}` and `steward release approve {request}`.",
            err=True,
        )
    elif publication.status == "published":
        output.say(f"Published once, at {publication.time}: {publication.url}", style="green", err=True)
    else:
        output.say(f"Its draft was {publication.status}.", err=True)
