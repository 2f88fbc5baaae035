"""Leases: one worktree at a time may change a shared contract."""

import time
from collections.abc import Sequence
from pathlib import Path

from msgspec import Struct, structs

from .. import clock, git, paths, store
from .. import repo as repos
from ..errors import StewardError
from ..journal.writer import record
from ..releases import notices
from ..repo import Repo
from . import versions
lazy from . import branches, merged, worktrees

STALE_SECONDS = 2 * 3600
# How long a write may take to happen once it has the lease: the host may be asking its user first.
WRITE_SECONDS = 10 * 60
_LARGEST_CONTRACT = 1 << 26


class Lease(Struct):
    path: str
    worktree: str
    agent: str
    branch: str
    session: str
    time: str
    call: str
    # Until the write that took the lease is known to be over: what the file was like before it.
    unwritten: str = ""


def held_by_others(repo: Repo, wanted: Sequence[str]) -> list[Lease]:
    """The leases in force that stand in the way of this worktree's writing these files."""
    found = (_get(repo, path) for path in wanted)
    return [
        lease for lease in found if lease and lease.worktree != str(repo.root) and not why_over(repo, lease)
    ]


def take(
    repo: Repo, wanted: Sequence[str], *, agent: str, session: str, call: str, written: bool = False
) -> list[Lease]:
    """Take all these leases, or none and return those that others hold."""
    root = str(repo.root)
    known = [lease for path in wanted if (lease := _get(repo, path))]
    # Asked before the store is locked, since it starts git.
    over = [(lease, why) for lease in known if lease.worktree != root and (why := why_over(repo, lease))]
    with store.transaction(repo) as db:
        for lease, why in over:
            _end(repo, lease, why)
        current = {path: _get(repo, path) for path in wanted}
        if in_the_way := [lease for lease in current.values() if lease and lease.worktree != root]:
            return in_the_way
        for path, held in current.items():
            unwritten = "" if written else _state_of(repo, path)
            lease = Lease(path, root, agent, repo.branch() or "", session, clock.now(), call, unwritten)
            db.execute("REPLACE INTO leases VALUES (?, ?, ?, ?, ?, ?, ?, ?)", structs.astuple(lease))
            if not held:
                _journal(repo, lease, "taken")
    return []


def writes_are_over(repo: Repo, session: str, call: str | None = None) -> None:
    """A call has ended, or with none given all of a session's have. One that changed nothing keeps no lease."""
    query = "SELECT * FROM leases WHERE unwritten != '' AND worktree = ? AND session = ?"
    for row in store.connect(repo).execute(query, (str(repo.root), session)).fetchall():
        lease = Lease(*row)
        if call in (None, lease.call):
            untouched = lease.unwritten == _state_of(repo, lease.path)
            lease.unwritten = ""
            with store.transaction(repo) as db:
                db.execute(
                    "UPDATE leases SET unwritten = '' WHERE path = ? AND time = ?", (lease.path, lease.time)
                )
            if untouched and why_over(repo, lease):
                _end(repo, lease, "its write did not happen")


def in_force(repo: Repo, *, tidy: bool = True) -> list[Lease]:
    """Every lease that still holds. With `tidy`, those that are over are ended on the way."""
    found = [
        Lease(*row) for row in store.connect(repo).execute("SELECT * FROM leases ORDER BY path").fetchall()
    ]
    judged = [(lease, why_over(repo, lease)) for lease in found]
    for lease, why in judged:
        if why and tidy and not _may_be_stashed(lease):
            _end(repo, lease, why)
    return [lease for lease, why in judged if not why]


def last_heard(repo: Repo, lease: Lease) -> str:
    query = "SELECT max(seen) FROM sessions WHERE worktree = ?"
    return max(lease.time, store.connect(repo).execute(query, (lease.worktree,)).fetchone()[0] or "")


def is_stale(repo: Repo, lease: Lease) -> bool:
    return time.time() - clock.epoch(last_heard(repo, lease)) >= STALE_SECONDS


def break_lease(repo: Repo, path: str, worktree: str | None = None) -> Lease:
    """End a lease, if `worktree` is still its holder. The holder's change stays where it is."""
    who = git.identity(repo.root)
    with store.transaction(repo):
        lease = _get(repo, path)
        if lease is None:
            raise StewardError(f"Nobody holds a lease on {path}.", "See `steward agent lease list`.")
        if worktree not in (None, lease.worktree):
            raise StewardError(f"The lease on {path} has passed to {lease.agent} meanwhile.")
        _end(repo, lease, f"broken by {who}")
        told = f"The steward broke your lease on {lease.path}. Another agent may change it now."
        notices.post(repo, lease.worktree, told)
    return lease


def end_all(repo: Repo, worktree: str) -> None:
    for row in store.connect(repo).execute("SELECT * FROM leases WHERE worktree = ?", (worktree,)).fetchall():
        _end(repo, Lease(*row), "its worktree was removed")


def why_over(repo: Repo, lease: Lease) -> str:
    """Why a lease no longer holds, or "" while it does."""
    holder = repos.at(Path(lease.worktree))
    if holder is None:
        return "its worktree was removed"
    if (
        lease.unwritten == _state_of(holder, lease.path)
        and time.time() - clock.epoch(lease.time) < WRITE_SECONDS
    ):
        return ""
    return "" if _would_change_base(holder, lease) else "its change was merged or undone"


def _may_be_stashed(lease: Lease) -> bool:
    """Such a lease is in force again after `git stash pop`, unless another has taken it meanwhile."""
    since = f"--since=@{int(clock.epoch(lease.time))}"
    holder = repos.at(Path(lease.worktree))
    return bool(holder and git.ask(holder.root, "rev-list", "-1", since, "refs/stash", "--"))


def _would_change_base(holder: Repo, lease: Lease) -> bool:
    try:
        base = branches.base_of(worktrees.agent_in(holder))
    except StewardError:  # with no base to merge into, only the main checkout's commit can stand for one
        base = git.commit_of(holder.main, "HEAD") or "HEAD"
    root, path = holder.root, lease.path
    # The holder may have left its change behind, on the branch that it was on.
    tips = {git.commit_of(root, ref) for ref in ("HEAD", f"refs/heads/{lease.branch}")}
    held = [(tip, git.blob(root, tip, path)) for tip in tips if tip]
    if not tips - {None} or git.run(root, "status", "--porcelain", "--", f":(literal){path}"):
        held.insert(0, ("HEAD", versions.read(holder, path, _LARGEST_CONTRACT)))
    return any(merged.is_unmerged_version(root, path, content, tip, base) for tip, content in held)


def _get(repo: Repo, path: str) -> Lease | None:
    collation = "COLLATE NOCASE" if paths.ignores_case(repo.root) else ""
    row = store.connect(repo).execute(f"SELECT * FROM leases WHERE path = ? {collation}", (path,)).fetchone()
    return Lease(*row) if row else None


def _state_of(repo: Repo, path: str) -> str:
    version = versions.glance(repo, path)
    return version.stamp if version else "absent"


def _end(repo: Repo, lease: Lease, why: str) -> None:
    """End the lease, unless it was renewed or taken by another since it was read."""
    with store.transaction(repo) as db:
        query = "DELETE FROM leases WHERE path = ? AND worktree = ? AND time = ?"
        if db.execute(query, (lease.path, lease.worktree, lease.time)).rowcount:
            _journal(repo, lease, "ended", reason=why)


def _journal(repo: Repo, lease: Lease, status: str, **more: str) -> None:
    record(
        repo, "lease", status=status, subject=lease.path, agent=lease.agent, worktree=lease.worktree, **more
    )
