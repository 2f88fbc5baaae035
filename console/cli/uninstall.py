"""`steward uninstall`."""

import click

from . import output
from .init import dry_run_option, host_option, show, split
lazy from ...core import repo
lazy from ...hooks.install.removal import uninstall


@click.command("uninstall")
@host_option
@click.option("--user", is_flag=True, help="Take out what `init --user` put in the home settings.")
@dry_run_option
@output.common
def command(hosts: tuple[str, ...], user: bool, dry_run: bool, as_json: bool) -> None:
    """Take out what init put in, for every host or those named. The journal stays."""
    if not dry_run:
        output.require_person("uninstall")
    place = repo.for_user() if user else output.current_repo()
    report = uninstall(place, split(hosts), user=user, dry_run=dry_run)
    if as_json:
        output.print_json(report)
        return
    if not show(report):
        output.say("There is nothing to take out.")
    elif dry_run:
        output.say("Nothing was written.")
    else:
        output.say(f"The journal, and backups of files that held anything of yours, are in {place.state}.")
    for step in report.steps:
        output.say(step)
