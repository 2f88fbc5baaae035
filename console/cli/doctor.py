"""`steward doctor`."""

import sys

import click

from . import installs, output
lazy from ...core import repo
lazy from ...hooks.doctor.examination import examine
lazy from ...hooks.doctor.site import Site

_MARKS = {"ok": ("ok  ", "green"), "warn": ("warn", "yellow"), "fail": ("FAIL", "red")}


@click.command("doctor")
@click.option("--ci", is_flag=True, help="Only what a fresh clone can check.")
@installs.common
def command(ci: bool, as_json: bool) -> None:
    """Prove that the hooks work, and say how to mend what does not.

    It sends a call that must be denied through each host's registered command. Exit 1 if a check fails.
    """
    place = installs.chosen()
    report = examine(Site(place, user=place == repo.for_user(), ci=ci))
    if as_json:
        output.print_json(report)
    else:
        host = ""
        for finding in report.checks:
            if finding.host != host:
                host = finding.host
                output.say(f"\n{host}", style="bold")
            mark, colour = _MARKS[finding.status]
            output.say(f"{mark}  {finding.check:<11} {finding.message}", style=colour)
            if finding.mend:
                output.say(f"{'':<18}{finding.mend}")
        failed, warned = (sum(each.status == status for each in report.checks) for status in ("fail", "warn"))
        summary = "The hooks work." if report.ok else f"{failed} of {len(report.checks)} checks failed."
        output.say(f"\n{summary}" + (f" Warnings: {warned}." if warned else ""), style="bold")
    sys.exit(0 if report.ok else 1)
