"""How much waits for an answer."""

from ...core.releases import attendance, inbox
from ...core.repo import Repo
from .glance import Figure, Glance

KINDS = ("request",)


def glance(repo: Repo) -> Glance:
    waiting = inbox.pending(repo)
    figures = [Figure(f"{len(waiting):,} waiting", "bold warning")] if waiting else []
    if attendance.is_away(repo):
        figures.insert(0, Figure("away: press a key to hold calls", "warning"))
    return Glance(len(waiting), figures)
