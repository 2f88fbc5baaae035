"""`steward manifest`: draft, review and check Impact Manifests."""

import sys

import click
lazy import msgspec

from ...core.text import count
from . import output
lazy from ...core import documents
lazy from ...core.impact import archive as archiving
lazy from ...core.impact import audit as auditing
lazy from ...core.impact import dossier, gate, listing, review
lazy from ...core.impact import draft as drafting
lazy from ...core.impact import manifest as manifests
lazy from ...core.impact.audit import Merged
lazy from ...core.impact.listing import Summary
lazy from ...core.impact.manifest import Manifest, advice_of
lazy from ...core.impact.signatures import Verdict
lazy from ...core.runs.markdown import render
lazy from . import run_view

STATUSES = {"approved": "green", "rejected": "red", "invalid": "red", "pending": "yellow", "draft": "dim"}
_RISKS = {"breaking": "red", "data": "red", "irreversible": "red", "compatible": "dim"}
_RISKS_SHOWN = 40

base_option = click.option(
    "--base", metavar="REF", help="What the branch merges into. Default: the base branch."
)
branch_argument = click.argument("branch", required=False)
owner_option = click.option("--as", "owner", metavar="OWNER", required=True, help="The owner you sign for.")
push_option = click.option("--push", is_flag=True, help="Push the review commit.")


@click.group("manifest")
@output.folder_option
def command() -> None:
    """Draft, review and check Impact Manifests.

    A branch that changes an API or a database schema carries one, at docs/impact/BRANCH.yaml.
    """


@command.command()
@base_option
@click.option("--branch", help="The branch's name, when HEAD is detached.")
@output.common
def draft(base: str | None, branch: str | None, as_json: bool) -> None:
    """Write this branch's manifest from its diff, keeping what people wrote."""
    manifest, path, written = drafting.draft(output.current_repo(), base, branch)
    if as_json:
        output.print_json(manifest)
    elif written:
        _describe(manifest)
    if not written:
        output.say("No API or database asset changed, so no manifest is needed.", err=as_json)
        return
    left = len(list(manifests.unfinished(manifest)))
    step = f"Fill in its {count(left, 'TODO field')}, commit it, then" if left else "Commit it, then"
    output.say(f"Wrote {path}. {step} run `steward manifest check`.", style="green", err=as_json)


@command.command()
@base_option
@click.option("--branch", help="The branch's name, when HEAD is detached.")
@click.option("--markdown", is_flag=True, help="Print Markdown for the pull request.")
@output.common
def check(base: str | None, branch: str | None, markdown: bool, as_json: bool) -> None:
    """Run the merge gate on this checkout. Exits 1, with every reason, if it is shut."""
    repo = output.current_repo()
    with output.progress("Checking the manifest"):
        run = gate.run(repo, base, branch)
    if markdown and not as_json:
        click.echo(render(run, "Impact Manifest gate"))
    else:
        run_view.show(run, as_json, repo)
    sys.exit(0 if run.passed else 1)


@command.command("list")
@base_option
@click.option("--fetch", is_flag=True, help="Fetch the remotes first.")
@output.common
def list_(base: str | None, fetch: bool, as_json: bool) -> None:
    """List the manifests that are not merged yet, on every branch and worktree."""
    repo = output.current_repo()
    if fetch:
        listing.fetch(repo)
    found = listing.pending(repo, base)
    if as_json:
        output.print_json(found)
        return
    columns = ("Branch", "Status", "Assets", "Breaking", "Migration", "Waits for", "Where")
    output.table(
        columns, list(map(_row, found)), empty="No manifest is pending. `steward manifest draft` writes one."
    )


@command.command()
@branch_argument
@base_option
@click.option("--diff", "with_diff", is_flag=True, help="Print the assets' diff too.")
@output.common
def show(branch: str | None, base: str | None, with_diff: bool, as_json: bool) -> None:
    """Show a branch's manifest, and where it stands with its owners."""
    found = dossier.read(output.current_repo(), branch, base)
    summary = found.summary
    if as_json:
        more = {"digest": found.digest, "needs": found.needs} | ({"diff": found.diff} if with_diff else {})
        shown = {
            key: getattr(summary, key)
            for key in ("branch", "status", "path", "head", "approved_by", "missing", "rejections")
        }
        output.print_json(msgspec.to_builtins(found.manifest) | shown | more)
        return
    output.say(f"{summary.branch}: {summary.status}", style=STATUSES[summary.status])
    _describe(found.manifest, advice=True)
    for need in found.needs:
        unmet = "✗ voided by a later change" if need.voided else "◷ waiting"
        state = f"✓ approved by {', '.join(need.signed)}" if need.met else unmet
        output.say(f"{need.who}: {state}")
    for one in summary.rejections:
        output.say(f"✗ {one.owner} rejected it: {one.note}", style="red")
    if with_diff:
        output.say(found.diff)


@command.command()
@branch_argument
@owner_option
@click.option("--note", default="", help="A remark to keep with the approval.")
@push_option
@base_option
@output.common
def approve(branch: str | None, owner: str, note: str, push: bool, base: str | None, as_json: bool) -> None:
    """Approve a manifest and its assets as they are now."""
    output.require_person("manifest approve")
    _sign(branch, owner, "approved", note, push, base, as_json)


@command.command()
@branch_argument
@owner_option
@click.option("--note", required=True, help="What the author should change.")
@push_option
@base_option
@output.common
def reject(branch: str | None, owner: str, note: str, push: bool, base: str | None, as_json: bool) -> None:
    """Send a change back. The rejection stands until an asset changes or you approve."""
    output.require_person("manifest reject")
    _sign(branch, owner, "rejected", note, push, base, as_json)


@command.command()
@branch_argument
@base_option
@click.option("--all-tests", is_flag=True, help="Run every configured test, not only the required ones.")
@click.option("--commit", is_flag=True, help="Commit the move, rather than only stage it.")
@output.common
def archive(branch: str | None, base: str | None, all_tests: bool, commit: bool, as_json: bool) -> None:
    """Move merged manifests to docs/impact/archive/, and run their tests once more."""
    repo = output.current_repo()
    with output.progress("Running the tests"):
        run = archiving.archive(repo, branch, base, all_tests=all_tests, commit=commit)
    run_view.show(run, as_json, repo)
    if run.data.get("archived") and not commit:
        output.say("The move is staged. Commit it.", err=True)
    sys.exit(0 if run.passed else 1)


@command.command()
@click.argument("name", required=False)
@click.option(
    "--verdict",
    type=click.Choice(["complete", "incomplete"]),
    help="Whether NAME named all that was affected.",
)
@click.option("--note", default="", help="What it missed.")
@click.option(
    "--sample", "size", type=click.IntRange(1), default=5, show_default=True, help="How many to draw."
)
@click.option("--seed", type=int, help="Draw the same sample again.")
@base_option
@output.common
def audit(
    name: str | None,
    verdict: str | None,
    note: str,
    size: int,
    seed: int | None,
    base: str | None,
    as_json: bool,
) -> None:
    """Draw a sample of merged changes, or record your verdict on the one called NAME.

    On a terminal it asks for a verdict on each that it draws.
    """
    repo = output.current_repo()
    if bool(name) != bool(verdict):
        raise click.UsageError("NAME and --verdict go together.")
    if name:
        output.require_person("manifest audit")
        given = auditing.judge(repo, name, verdict == "complete", note, base)
        if as_json:
            output.print_json(given)
        output.say(f"Recorded {name} as {verdict}.", err=as_json)
        return
    drawn = auditing.sample(repo, size, seed, base)
    if as_json:
        output.print_json(drawn)
    elif drawn and sys.stdin.isatty() and sys.stdout.isatty():
        output.require_person("manifest audit")
        for one in drawn:
            if answer := _ask_verdict(one):
                auditing.judge(repo, one.path, *answer, base)
    else:
        rows = [
            (one.branch, one.stratum, ", ".join(one.manifest.affected_consumers), one.path) for one in drawn
        ]
        output.table(
            ("Branch", "Type", "Consumers", "Manifest"), rows, empty="No merged change waits for an audit."
        )
        if drawn:
            output.say(
                "Record each with `steward manifest audit BRANCH --verdict complete|incomplete`.", err=True
            )


@command.command()
@output.common
def schema(as_json: bool) -> None:
    """Print the manifest's JSON Schema."""
    output.print_json(documents.schema(Manifest))


def _row(summary: Summary) -> tuple:
    objections = [f"{one.owner}: {one.note}" for one in summary.rejections]
    return (
        summary.branch,
        (summary.status, STATUSES[summary.status]),
        len(summary.assets),
        (summary.breaking, "red" if summary.breaking else ""),
        summary.migration_risks,
        summary.problem or "; ".join(objections or summary.missing),
        summary.worktree or summary.remote or "local",
    )


def _sign(
    branch: str | None, owner: str, verdict: Verdict, note: str, push: bool, base: str | None, as_json: bool
) -> None:
    signed = review.sign(output.current_repo(), branch, owner, verdict, note, push=push, base=base)
    if as_json:
        output.print_json(signed)
    output.say(signed.message, err=as_json)
    if push and not signed.pushed:
        output.warn("Nothing was pushed: the review goes with the agent's next push after that.")
    if signed.missing and verdict == "approved":
        output.say(f"Still needed: {'; '.join(signed.missing)}.", err=as_json)


def _ask_verdict(merged: Merged) -> tuple[bool, str] | None:
    output.say(f"\n{merged.branch} ({merged.path})", style="bold")
    _describe(merged.manifest)
    answer = click.prompt("Did it name all that was affected?", type=click.Choice(["yes", "no", "skip"]))
    if answer == "skip":
        return None
    return (True, "") if answer == "yes" else (False, click.prompt("What did it miss?"))


def _describe(manifest: Manifest, *, advice: bool = False) -> None:
    facts = {
        "Assets": [f"{asset.path} ({asset.type})" for asset in manifest.changed_assets],
        "Services": manifest.affected_services,
        "Consumers": manifest.affected_consumers,
        "Tests": manifest.required_tests,
        "Approvers": manifest.required_approvers,
        "Rollback": [f"{manifest.rollback_plan.type}: {manifest.rollback_plan.description}"],
    }
    for label, values in facts.items():
        output.say(f"{label:<10} {', '.join(values) or 'none'}")
    risks = [*manifest.compatibility_risks, *manifest.migration_risks]
    shown = risks if advice else risks[:_RISKS_SHOWN]
    columns = ("Risk", "What changes", "What to do") if advice else ("Risk", "What changes")
    rows = [
        ((risk.type, _RISKS.get(risk.type, "yellow")), risk.description, advice_of(risk)) for risk in shown
    ]
    output.say()
    output.table(columns, [row[: len(columns)] for row in rows], empty="No risk was found.")
    output.say(f"… and {len(risks) - len(shown):,} more.\n" if len(shown) < len(risks) else "")
