"""How many manifests wait for an owner."""

from ...core.errors import StewardError
from ...core.repo import Repo
from ...core.text import count
from .glance import Figure, Glance
lazy from ...core.impact import listing

KINDS = ("manifest", "run")


def glance(repo: Repo) -> Glance:
    try:
        waiting = sum(one.waiting for one in listing.pending(repo))
    except StewardError:
        return Glance()  # With no base branch there is nothing to merge into; the tab says so.
    return Glance(waiting, [Figure(count(waiting, "manifest"), "warning")] if waiting else [])
