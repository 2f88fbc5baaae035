"""Backflow as the loops see it: from the last fetch, with no network."""

import os
import time

from .. import clock
from ..knowledge.hub import layout
from ..runs.ledger import Ledger
from ..scope import STAGING
from .subject import Subject
lazy from ..knowledge.hub import status
lazy from ..knowledge.hub.progress import Progress


def changes(subject: Subject) -> list[Progress]:
    """Everybody's in a hub, its own in a service, and none anywhere else."""
    repo = subject.repo
    in_hub = subject.hub and os.path.isdir(subject.hub.root / layout.INGEST)
    if not repo or not (in_hub or (subject.whole_repository and layout.joined(repo))):
        return []
    return status.look(repo, fetch=False).changes


def check_stuck(subject: Subject, ledger: Ledger) -> None:
    hours = subject.settings.stuck_hours
    overdue = clock.stamp(time.time() - hours * 3600)
    for each in changes(subject):
        late = bool(each.since) and each.since <= overdue
        if each.state == "ACKED" or not (late or each.error):
            continue
        staged = each.staged and not subject.hub
        path = (
            f"{STAGING}{each.change}{layout.STAGED_SUFFIX}"
            if staged
            else layout.signal_path(each.service, each.change)
        )
        age = f" for more than {hours:g} hours" if late else ""
        message = f"{each.service}/{each.change} is stuck at {each.state}{age}{f': {each.error}' if each.error else '.'}"
        if each.state == "PENDING":
            hint = "Run `steward hub push`."
        elif each.held in ("invalid", "rejected"):
            hint = "Its service must push a mended version."
        else:
            hint = (
                f"Run `steward hub digest` in the hub{', and answer it in the inbox' if each.held else ''}."
            )
        ledger.find("warning" if late or each.held else "info", message, path=path, line=1, hint=hint)
