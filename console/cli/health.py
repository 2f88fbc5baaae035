"""`steward health`."""

import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from ...core.text import count
from . import output
lazy from ...core import repo
lazy from ...core.errors import StewardError
lazy from ...core.health import loops, report, subject
lazy from ...core.health import schedule as schedules
lazy from ...core.health.results import Loop
lazy from ...core.health.subject import Subject
lazy from ...core.runs.model import Run
lazy from ...hooks.doctor import pulse
lazy from . import run_view

_path_option = click.option(
    "--path",
    "folder",
    metavar="DIR",
    type=click.Path(path_type=Path),
    help="Check this folder of Markdown, not the repository's wiki.",
)


def _loop_options[F: Callable[..., Any]](function: F) -> F:
    scheduled = click.option("--scheduled", is_flag=True, help="Record that a schedule started the run.")
    commit = click.option("--commit", is_flag=True, help="In a hub: commit and push the report.")
    return _path_option(scheduled(commit(output.common(function))))


@click.group("health")
@output.folder_option
def command() -> None:
    """Check a hub's wiki, a repository's docs/knowledge/ or any folder of Markdown."""


@command.command()
@_loop_options
def daily(**options: Any) -> None:
    """Find broken links, clashing terms, stale pages, contradictions and stuck backflow."""
    _run("daily", **options)


@command.command()
@click.option("--days", type=click.IntRange(1, 3650), default=7, show_default=True, help="The period.")
@_loop_options
def weekly(**options: Any) -> None:
    """Report backflow patterns, gaps, entities that services could share, and the metrics."""
    _run("weekly", hook_load=pulse.hook_load, **options)


@command.command()
@click.option("--cron", is_flag=True, help="Use this user's crontab (the default).")
@click.option("--ci", "forge", type=click.Choice(["github", "gitlab"]), help="Write CI jobs instead.")
@click.option("--at", metavar="HH:MM", help="Local time for cron, UTC for CI.  [default: 06:17]")
@click.option("--remove", is_flag=True, help="Take the lines out of the crontab.")
@click.option("--dry-run", is_flag=True, help="Only show what would be set up.")
@_path_option
@output.common
def schedule(
    cron: bool,
    forge: str | None,
    at: str | None,
    remove: bool,
    dry_run: bool,
    folder: Path | None,
    as_json: bool,
) -> None:
    """Run the daily loop every day, and the weekly one on Mondays."""
    if forge and (cron or remove):
        raise click.UsageError(
            "--ci goes with neither --cron nor --remove. To stop CI jobs, delete their files."
        )
    subject, at = _subject(folder), at or schedules.DEFAULT_TIME
    if forge:
        plan = schedules.in_ci(subject, forge, at, dry_run=dry_run)
    else:
        plan = schedules.in_cron(subject, at, remove=remove, dry_run=dry_run)
    if as_json:
        output.print_json(plan)
        return
    done = "Removed from" if remove else "Scheduled in"
    output.say(
        f"{'Would change' if dry_run else done if plan.changed else 'Nothing to change in'} {plan.where}.",
        style="bold",
    )
    for line in (*plan.lines, *plan.files):
        output.say(f"  {line}")
    for step in plan.steps:
        output.say(f"→ {step}")


def _run(loop: Loop, folder: Path | None, scheduled: bool, as_json: bool, **options: Any) -> None:
    with output.progress("Reading pages") as progress:
        trigger = "schedule" if scheduled else "manual"
        run = loops.run(_subject(folder), loop, trigger=trigger, parallel=True, progress=progress, **options)
    if as_json:
        output.print_json(run)
    else:
        _show(run)
    sys.exit(1 if run.blocking else 0)


def _show(run: Run) -> None:
    for rows in filter(None, map(run.data.get, ("services", "metrics"))):
        output.table([key.capitalize() for key in rows[0]], (list(row.values()) for row in rows))
        output.say()
    run_view.show(run, as_json=False, evidence=False)
    if run.data["compared_with"]:
        output.say(f"  Since the last run: {report.changes(run)}.")
    if run.data["report"]:
        output.say(f"  {count(run.data['pages'], 'page')}. Report: {run.data['report']}")


def _subject(folder: Path | None) -> Subject:
    here = repo.find(os.getcwd())
    if folder:
        return subject.of_folder(folder, here)
    if here is None:
        raise StewardError(f"{os.getcwd()} is not in a git repository.", "Go to one, or give --path DIR.")
    return subject.of_repository(here)
