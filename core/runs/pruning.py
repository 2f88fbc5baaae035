"""Dropping old runs, and the outputs that only they used."""

import contextlib

from .. import clock, store
from ..errors import StewardError
from ..journal.writer import record
from ..repo import Repo
from . import archive, bodies

# A local run goes only with all that share its stem, since the next suffix is counted from those.
# The last complete run stays beside a later outage, since the next queue is compared with it.
_DROP = """
DELETE FROM runs WHERE stem NOT IN (
    SELECT stem FROM runs
    WHERE as_of >= ? OR publication IN ('blocked', 'rejected')
        OR position IN (SELECT max(position) FROM runs GROUP BY series, decision = 'incomplete')
) RETURNING key
"""


def prune(repo: Repo, before: str) -> int:
    """How many went. A job's last run on each subject stays, as does one whose draft waits or was rejected."""
    with store.transaction(repo) as db:
        dropped = [row["key"] for row in db.execute(_DROP, (before,))]
        record(repo, "prune", subject=f"runs before {before}")
    for key in dropped:
        bodies.drop(repo, key)
    used: set[str] = set()
    for row in archive.rows(repo):
        with contextlib.suppress(StewardError):  # a damaged run leads to no output
            used.update(each.output_sha256 for each in archive.load(repo, row).evidence)
    bodies.drop_outputs(repo, clock.epoch(before), used)
    return len(dropped)
