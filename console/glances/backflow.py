"""Backflow in the status line: how many changes the hub has not acknowledged."""

from ...core.knowledge.hub import layout
from ...core.repo import Repo
from .glance import Figure, Glance
lazy from ...core.knowledge.hub import status

KINDS = ("backflow", "hub")


def glance(repo: Repo) -> Glance:
    if not (layout.joined(repo) or layout.is_hub(repo.root)):
        return Glance()
    waiting = [each for each in status.look(repo, fetch=False).changes if each.state != "ACKED"]
    stuck = sum(bool(each.error) for each in waiting)
    return Glance(stuck, [Figure(f"{len(waiting)} unacked", "warning" if stuck else "")] if waiting else [])
