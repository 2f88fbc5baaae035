"""What agents wrote: each call's files, before and after."""

from collections.abc import Iterable, Mapping
from typing import Any

from msgspec import Struct

from .. import clock, config, files, store
from ..journal import reader
from ..repo import Repo
from . import blobs, breaches, diffs, watches
from .versions import Change

# A sweep goes this far below the cap, so that it is not needed again at the next write.
_SWEEP_TO = 0.8


class Snapshot(Struct, frozen=True):
    """`before` and `after` are ids for `content`: None where there was no file, "" where it was not kept."""

    worktree: str
    path: str
    agent: str
    branch: str
    session: str
    call: str
    time: str
    before: str | None
    after: str | None


def record(repo: Repo, changes: Iterable[Change], *, agent: str, session: str, call: str) -> None:
    """Note what one call changed. The contents are in the state folder already."""
    root, branch, now = str(repo.root), repo.branch() or "", clock.now()
    rows = [
        (root, each.path, agent, branch, session, call, now, *each.ids)
        for each in changes
        if each.path.isprintable()
    ]
    if rows:
        with store.transaction(repo) as db:
            db.executemany("INSERT INTO snapshots VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", rows)
        cap = config.load(repo).agents.snapshot_total_mib * files.MIB
        if blobs.total_bytes(repo) > cap:
            blobs.sweep(repo, _needed_for_reverts(repo), cap * _SWEEP_TO)


def content(repo: Repo, blob: str | None) -> bytes | None:
    return blobs.get(repo, blob or "")


def history(repo: Repo, since: str = "") -> list[Snapshot]:
    return _select(repo, "time >= ?", since)


def call_name(entry: Mapping[str, Any]) -> str:
    """What ties the journal's records of one call together."""
    return str(entry.get("call") or entry.get("key", ""))


def latest(repo: Repo, path: str) -> Snapshot | None:
    found = _select(
        repo,
        "rowid = (SELECT max(rowid) FROM snapshots WHERE worktree = ? AND path = ?)",
        str(repo.root),
        path,
    )
    return found[0] if found else None


def diff_of(repo: Repo, entry: Mapping[str, Any]) -> str:
    """What the call of a journal record really changed, as a unified diff."""
    found = _select(repo, "call = ? AND session = ?", call_name(entry), str(entry.get("session", "")))
    if found and not entry.get("call"):
        # On a host with no call ids, the same call may have been made many times.
        times = [each.time for each in found]
        later, earlier = (
            (time for time in times if time >= entry["time"]),
            (time for time in times if time <= entry["time"]),
        )
        nearest = min(later, default="") if entry.get("kind") == "decision" else max(earlier, default="")
        found = [each for each in found if each.time == nearest]
    first = {each.path: each.before for each in reversed(found)}
    last = {each.path: each.after for each in found}
    return diffs.render(repo, [(path, first[path], after) for path, after in last.items()])


def drop_unused(repo: Repo) -> int:
    """Drop the snapshots of calls that the journal no longer has. Returns how many contents went."""
    kept = (record for record in reader.records(repo.state) if record["kind"] in ("decision", "result"))
    oldest = next((record["time"] for record in kept), clock.now())
    with store.transaction(repo) as db:
        db.execute("DELETE FROM snapshots WHERE time < ?", (oldest,))
        used = {
            row[0] for row in db.execute("SELECT before FROM snapshots UNION SELECT after FROM snapshots")
        }
    return blobs.sweep(repo, used | _needed_for_reverts(repo))


def _needed_for_reverts(repo: Repo) -> set[str]:
    return breaches.blobs_in_use(repo) | watches.blobs_in_use(repo)


def _select(repo: Repo, condition: str, *values: str) -> list[Snapshot]:
    rows = store.connect(repo).execute(f"SELECT * FROM snapshots WHERE {condition} ORDER BY rowid", values)
    return [Snapshot(*row) for row in rows]
