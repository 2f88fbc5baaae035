"""Storing and finding requests."""

import os
import time
from collections.abc import Sequence

import msgspec
from msgspec import structs

from .. import clock, store
from ..errors import StewardError
from ..journal.writer import cleaned, record
from ..masking import mask
from ..repo import Repo
from .request import Kind, Request, Status

CALL_LIFE_SECONDS = 24 * 3600

_decode = msgspec.json.Decoder(Request).decode


def submit(repo: Repo, request: Request) -> Request:
    """Put a request in the inbox, masked. If one with its key is pending, that one is brought up to date."""
    subject, detail = mask(request.subject), mask(request.detail)
    request.masked = request.masked or (subject, detail) != (request.subject, request.detail)
    request.subject, request.detail, request.reason = cleaned(subject), detail, cleaned(request.reason)
    request.objections = [
        structs.replace(objection, reason=cleaned(objection.reason), paths=tuple(cleaned(objection.paths)))
        for objection in request.objections
    ]
    with store.transaction(repo):
        known = find_pending(repo, request.kind, request.key)
        if known and request.kind == "call" and _shown(known) != _shown(request):
            # An answer must go to what the steward saw, so other objections make another request.
            close(repo, known, "The same call was blocked for other reasons.")
            known = None
        request.id, request.time = (known.id, known.time) if known else (_new_id(repo), clock.now())
        if request.kind == "call":
            request.expires = clock.stamp(time.time() + CALL_LIFE_SECONDS)
        save(repo, request)
    return request


def save(repo: Repo, request: Request) -> None:
    """Store a request's new state and journal it."""
    if request.status != "pending":
        request.detail, request.held_until = "", None
    with store.transaction(repo) as db:
        columns = (request.id, request.kind, request.key, request.worktree, request.status, request.time)
        body = msgspec.json.encode(request).decode()
        db.execute("REPLACE INTO requests VALUES (?, ?, ?, ?, ?, ?, ?, ?)", (*columns, request.expires, body))
        facts = {
            "request_kind": request.kind,
            "status": "used" if request.used and request.status == "approved" else request.status,
            **{name: getattr(request, name) for name in _JOURNALLED},
        }
        record(repo, "request", request=request.id, **{name: value for name, value in facts.items() if value})


_JOURNALLED = (
    *("host", "session", "agent", "worktree", "tool", "subject", "rule", "reason"),
    *("held_until", "scope", "added_paths", "note", "answered_by"),
)


def close(repo: Repo, request: Request, why: str) -> None:
    """Take a request out of the inbox because nothing is left to decide."""
    with store.transaction(repo):
        current = get(repo, request.id)
        if current.status == "pending":
            current.status, current.note, current.answered_at = "closed", why, clock.now()
            save(repo, current)


def get(repo: Repo, request_id: str) -> Request:
    if found := _select(repo, "id = ?", (request_id.strip().lower(),)):
        return found[0]
    raise StewardError(f"There is no request {request_id!r}.", "See `steward release list`.")


def status_of(repo: Repo, request_id: str) -> Status | None:
    row = store.connect(repo).execute("SELECT status FROM requests WHERE id = ?", (request_id,)).fetchone()
    return row[0] if row else None


def find_pending(repo: Repo, kind: Kind, key: str) -> Request | None:
    return next((request for request in with_key(repo, kind, key) if request.status == "pending"), None)


def with_key(repo: Repo, kind: Kind, key: str) -> list[Request]:
    """Every request that was made for one thing, oldest first."""
    return _select(repo, "key = ? AND kind = ? ORDER BY time", (key, kind))


def pending(repo: Repo) -> list[Request]:
    """What waits in all worktrees, oldest first."""
    expire(repo)
    return _select(repo, "status = 'pending' ORDER BY time", ())


def in_worktree(repo: Repo, status: Status, kind: Kind) -> list[Request]:
    """This worktree's requests that have not expired."""
    condition = "status = ? AND worktree = ? AND kind = ? AND (expires IS NULL OR expires > ?) ORDER BY time"
    return _select(repo, condition, (status, str(repo.root), kind, clock.now()))


def answered(repo: Repo, limit: int = 200) -> list[Request]:
    """Requests that wait no longer, newest first."""
    return _select(repo, "status != 'pending' ORDER BY time DESC LIMIT ?", (limit,))


def expire(repo: Repo) -> None:
    overdue = "status = 'pending' AND expires <= ?", (clock.now(),)
    if _select(repo, *overdue):
        with store.transaction(repo):
            for request in _select(repo, *overdue):
                request.status = "expired"
                save(repo, request)


def _select(repo: Repo, condition: str, values: Sequence[object]) -> list[Request]:
    rows = store.connect(repo).execute(f"SELECT body FROM requests WHERE {condition}", values)
    return [_decode(row[0]) for row in rows]


def _shown(request: Request) -> set[tuple[str, tuple[str, ...]]]:
    return {(objection.rule, objection.paths) for objection in request.objections}


def _new_id(repo: Repo) -> str:
    # Random, so that a mistyped id names no other request.
    while _select(repo, "id = ?", (request_id := f"r{os.urandom(3).hex()}",)):
        pass
    return request_id
