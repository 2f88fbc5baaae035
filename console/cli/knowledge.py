"""`steward knowledge`: search, read, update and check entries, and brief a task."""

import gc
import sys
from pathlib import Path

import click
lazy from rich.console import Console
lazy from rich.padding import Padding
lazy from rich.text import Text

from ...core import files
from ...core.errors import RevisionConflict, StewardError, UsageError
from ...core.knowledge.entry import KINDS
from . import output
lazy from ...core.knowledge import answers, briefing, gate, retrieval, updating
lazy from ...core.knowledge.hub import layout, service
lazy from ...core.knowledge.retrieval import Hit
lazy from ...core.repo import Repo
lazy from ...hooks.knowledge import mcp_server
lazy from ..text import visible
lazy from . import run_view


@click.group("knowledge")
@output.folder_option
def command() -> None:
    """Search, update and check the entries in docs/knowledge/ and in the hub's wiki."""


@command.command()
@click.argument("query", nargs=-1, required=True)
@click.option(
    "--limit", "-n", type=click.IntRange(1, 10_000), default=10, show_default=True, help="The most entries."
)
@click.option("--kind", type=click.Choice(KINDS), help="Only entries of this kind.")
@output.common
def search(query: tuple[str, ...], limit: int, kind: str | None, as_json: bool) -> None:
    """Find entries, best first. QUERY is Chinese, English or a name from the code."""
    repo = _repo_with_hub()
    with output.progress("Indexing") as progress:
        hits = retrieval.search(repo, " ".join(query), limit=limit, kind=kind, progress=progress)
    retrieval.mend_maps(repo)
    if as_json:
        output.print_json(hits)
    else:
        _list(hits)


@command.command()
@click.argument("entry_id", metavar="ID")
@output.common
def get(entry_id: str, as_json: bool) -> None:
    """Print an entry. ID may also be its path or its title."""
    entry = retrieval.get(_repo_with_hub(), entry_id)
    if as_json:
        output.print_json(entry)
        return
    if sys.stdout.isatty():
        output.say(entry.content.removesuffix("\n"))
    else:
        click.echo(entry.content, nl=False, color=True)  # as it is, so that it can be edited and written back
    output.say(f"{entry.citation} at revision {entry.revision}", style="dim", err=True)


@command.command()
@click.argument("entry_id", metavar="ID")
@output.common
def revision(entry_id: str, as_json: bool) -> None:
    """Print an entry's revision: the git blob hash of its file."""
    found = updating.revision(output.current_repo(), entry_id)
    if as_json:
        output.print_json(found)
    else:
        output.say(found.revision)


@command.command()
@click.argument("entry_id", metavar="ID")
@click.option(
    "--expected-revision", "expected", metavar="REV", required=True, help="The revision that you read."
)
@click.option("--file", type=click.Path(dir_okay=False, allow_dash=True), help="Read this and not stdin.")
@output.common
def update(entry_id: str, expected: str, file: str | None, as_json: bool) -> None:
    """Replace an entry with stdin, unless it has changed since REV, here or on the base branch (exit 2)."""
    repo = output.current_repo()
    try:
        written = updating.update(repo, entry_id, expected, _given(file, "the new content")[0])
    except RevisionConflict as conflict:
        if as_json:
            output.print_json({"id": entry_id, "conflict": conflict.message})
        raise
    retrieval.mend_maps(repo)
    if as_json:
        output.print_json(written)
    else:
        output.say(f"Updated {written.path}. Its revision is now {written.revision}.")


@command.command()
@click.argument("text", nargs=-1, required=True)
@output.common
def task(text: tuple[str, ...], as_json: bool) -> None:
    """Pull the hub, and list the entries that a task needs and four questions to answer."""
    with output.progress("Gathering") as progress:
        found = briefing.task(output.current_repo(), " ".join(text), progress)
    if found.hub and found.hub.note:
        output.warn(found.hub.note)
    if as_json:
        output.print_json(found)
        return
    _list(found.entries)
    output.say()
    for question in found.questions:
        output.say(f"{question.id:<12} {question.question}")
    output.say(f"\n{found.how_to_answer}", style="dim")


@command.command()
@click.option("--file", type=click.Path(dir_okay=False, allow_dash=True), help="Read this and not stdin.")
@output.common
def answer(file: str | None, as_json: bool) -> None:
    """Answer a task's four questions, as YAML or JSON on stdin. They count for this worktree and branch.

    \b
      touches:     {answer: TEXT, entries: [ID, ...]}
      definitions: {answer: TEXT, entries: [ID], symbols: [path#Class#method]}
      decisions:   {answer: TEXT, entries: [ID]}
      terms:       {none: WHY}
    """
    data, source = _given(file, "the answers")
    accepted = answers.accept(output.current_repo(), files.decode(data, source), source)
    if as_json:
        output.print_json(accepted)
    else:
        cited = ", ".join([*accepted.entries, *accepted.symbols])
        output.say(
            f"✓ {accepted.branch or 'This worktree'} is briefed. Cited: {cited or 'nothing'}.", style="green"
        )


@command.command()
@click.option("--rule-coverage", is_flag=True, help="Run each machine rule on its good and bad examples.")
@click.option("--base", metavar="REF", help="The branch whose config defines the commands.")
@click.option("--fix", is_flag=True, help="Write a stale _index.yaml again, even if git tracks it.")
@output.common
def check(rule_coverage: bool, base: str | None, fix: bool, as_json: bool) -> None:
    """Check front matter, references to code, and the four pieces of high-value entries."""
    repo = output.current_repo()
    run = gate.run(repo, rule_coverage=rule_coverage, fix=fix, base=base)
    run_view.show(run, as_json, repo)
    sys.exit(0 if run.passed else 1)


@command.command()
@output.common
def mcp(as_json: bool) -> None:
    """Serve search_knowledge and get_knowledge to an agent's host, over stdio."""
    repo = output.current_repo()
    # This first use imports the SDK, which builds hundreds of models, and none of them is garbage.
    gc.disable()
    serve = mcp_server.serve
    gc.freeze()
    gc.enable()
    serve(repo)


def _repo_with_hub() -> Repo:
    repo = output.current_repo()
    if layout.lacks_clone(repo):
        try:
            service.pull(repo)
        except StewardError as error:
            output.warn(f"The hub's entries are left out, since it has never been pulled. {error}")
    return repo


def _given(file: str | None, what: str) -> tuple[bytes, str]:
    if file and file != "-":
        return files.read_bytes(Path(file)), file
    if sys.stdin.isatty() and not file:
        raise UsageError(f"Give {what} on stdin, or with --file.")
    return files.read_stream(sys.stdin.buffer, "stdin"), "stdin"


def _list(hits: list[Hit]) -> None:
    empty = "No entry matches."
    if not (hits and sys.stdout.isatty()):
        rows = [(hit.id, hit.title, hit.citation, hit.excerpt) for hit in hits]
        output.table(("Id", "Title", "Citation", "Excerpt"), rows, empty=empty)
        return
    console = Console()
    for hit in hits:
        facts = " · ".join(filter(None, (hit.id, hit.kind, hit.status)))
        console.print(Text.assemble((visible(hit.title), "bold"), "  ", (visible(facts), "cyan")))
        console.print(
            Padding.indent(Text.assemble(visible(hit.excerpt), "\n", (visible(hit.citation), "dim")), 2)
        )
