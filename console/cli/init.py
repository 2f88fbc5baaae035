"""`steward init`."""

from pathlib import Path

import click

from ...hooks.hosts.registry import HOSTS
from . import output
lazy from ...core import context, repo
lazy from ...hooks.install.setup import Report, init

_DONE = {"create": ("created", "green"), "update": ("updated", "yellow"), "remove": ("removed", "red")}

host_option = click.option(
    "--host",
    "hosts",
    multiple=True,
    metavar="NAME",
    shell_complete=lambda context, option, typed: [name for name in HOSTS if name.startswith(typed)],
    help=f"One of {', '.join(HOSTS)}. May be repeated.",
)
dry_run_option = click.option("--dry-run", is_flag=True, help="Show what would change, and change nothing.")


@click.command("init")
@host_option
@click.option("--writable", multiple=True, metavar="PATH", help="What agents may write. Default: everything.")
@click.option("--rules", multiple=True, metavar="NAME,...", help="Turn on only these rules.")
@click.option("--user", is_flag=True, help="Install in the home settings, for use in any folder.")
@click.option("--ci", type=click.Choice(["github", "gitlab"]), help="Also write the CI jobs.")
@dry_run_option
@click.argument("more_writable", nargs=-1, metavar="")
@output.common
def command(
    hosts: tuple[str, ...],
    writable: tuple[str, ...],
    rules: tuple[str, ...],
    user: bool,
    ci: str | None,
    dry_run: bool,
    more_writable: tuple[str, ...],
    as_json: bool,
) -> None:
    """Install the hooks in this repository, for the hosts that are found or named.

    It merges into the settings that are there. Run it again after an upgrade, or to mend an install.
    """
    if more_writable and not writable:
        raise click.UsageError(f"Got unexpected extra argument ({more_writable[0]}).")
    if user and (writable or ci):
        raise click.UsageError("--writable and --ci need a repository, so they do not go with --user.")
    if not dry_run:
        output.require_person("init")
    place = repo.for_user() if user else output.current_repo()
    patterns = context.from_user(place, writable + more_writable, Path.cwd())
    report = init(
        place, split(hosts), patterns, split(rules) if rules else None, user=user, ci=ci, dry_run=dry_run
    )
    if as_json:
        output.print_json(report)
        return
    changed = show(report)
    names = ", ".join(report.hosts)
    if dry_run:
        output.say("Nothing was written." if changed else f"steward is up to date for {names}.")
        return
    output.say(f"steward is {'installed' if changed else 'up to date'} for {names}.", style="bold")
    steps = list(report.steps) if changed else []
    if changed and not user:
        steps.append("Commit these files, so that teammates get the hooks too.")
    steps.append(f"Prove that the hooks work: steward doctor{' --user' if user else ''}")
    for step in steps:
        output.say(f"- {step}")


def split(values: tuple[str, ...]) -> list[str]:
    return [name.strip().lower() for value in values for name in value.split(",") if name.strip()]


def show(report: Report) -> bool:
    """List the files that change, and say whether there are any."""
    changed = [file for file in report.files if file.action != "keep"]
    for file in changed:
        word, colour = _DONE[file.action]
        output.say(f"{'would ' + file.action if report.dry_run else word}  {file.path}", style=colour)
    return bool(changed)
