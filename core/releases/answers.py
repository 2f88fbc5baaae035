"""The steward's answers to requests: approve, reject and revoke."""

import importlib
from collections.abc import Callable
from contextlib import suppress
from typing import Protocol, cast

from .. import clock, git, locks, reserve, store
from ..errors import StewardError, UsageError
from ..journal.writer import cleaned
from ..repo import Repo
from . import inbox, notices, widening
from .request import Reach, Request, Status

# What an answer sets in motion, for the kinds that are not calls.
_HANDLERS = {
    "breach": "..agents.breaches",
    "run": "..runs.publishing",
    "conflict": "..knowledge.hub.conflicts",
}


class Handler(Protocol):
    """Carries out an answer before it is stored. If it raises, the request goes on waiting."""

    def on_approve(self, repo: Repo, request: Request) -> None: ...
    def on_reject(self, repo: Repo, request: Request) -> None: ...


class AlreadyAnswered(StewardError):
    """Another answer came first, or the request is over."""


def approve(
    repo: Repo, request_id: str, scope: Reach = "once", *, path: str | None = None, note: str = ""
) -> Request:
    """Let a request through. Scope `path` adds its files, or the folder `path`, to the write set."""
    if path and scope != "path":
        raise UsageError("A path goes with the scope `path`.", "Add --scope path.")

    def prepare(request: Request) -> None:
        request.scope = scope
        if request.kind not in ("call", "breach") and scope != "once":
            raise UsageError(f"A blocked {request.kind} is released once, with no other scope.")
        if scope == "path":
            request.added_paths = widening.widen(request, path)

    request = _answer(repo, request_id, "approved", note, prepare)
    if scope == "path":
        for covered in widening.covered_requests(repo, request.worktree):
            _approve_covered(repo, covered, request)
    return request


def reject(repo: Repo, request_id: str, note: str = "") -> Request:
    return _answer(repo, request_id, "rejected", note, lambda request: None)


def revoke(repo: Repo, request_id: str) -> Request:
    """Take back an approval that still allows something."""
    reserve.spend(repo)
    who = git.identity(repo.root)
    with store.transaction(repo):
        request = inbox.get(repo, request_id)
        if not is_revocable(request):
            state = "was used" if request.status == "approved" else f"is {request.status}"
            raise StewardError(f"Request {request.id} {state}, so it allows nothing that could be revoked.")
        widening.narrow(request)
        request.status, request.answered_by, request.answered_at = "revoked", who, clock.now()
        notices.withdraw(repo, request.id)
        inbox.save(repo, request)
    return request


def is_revocable(request: Request) -> bool:
    lasts = request.kind == "call" and (request.scope == "session" or not request.used)
    return request.status == "approved" and (lasts or bool(request.added_paths))


def told_to_agent(request: Request) -> str:
    """An answer to a blocked call, in words for the agent."""
    subject = request.subject if len(request.subject) <= 200 else f"{request.subject[:200]}…"
    note = f" Their note: {request.note}" if request.note else ""
    if request.status == "approved":
        return f"The steward approved your blocked {request.tool} call ({subject}). Send it again unchanged.{note}"
    return f"The steward rejected your {request.tool} call ({subject}). Do not try it another way.{note}"


def _answer(
    repo: Repo, request_id: str, status: Status, note: str, prepare: Callable[[Request], None]
) -> Request:
    reserve.spend(repo)
    inbox.expire(repo)
    request_id = inbox.get(repo, request_id).id
    # A lock of its own, not the store's: carrying out may wait for a forge, and hooks must not.
    lock = repo.state / "answering" / f"{request_id[:2]}.lock"
    with locks.locked(lock, timeout=120):
        request = inbox.get(repo, request_id)
        if request.status != "pending":
            by = f" by {request.answered_by}" if request.answered_by else ""
            raise AlreadyAnswered(f"Request {request.id} was already {request.status}{by}.")
        request.note, request.answered_by = cleaned(note), git.identity(repo.root)
        prepare(request)
        if request.kind != "call":
            handler = _handler(request)
            (handler.on_approve if status == "approved" else handler.on_reject)(repo, request)
        request.status, request.answered_at = status, clock.now()
        with store.transaction(repo):
            if request.kind == "call":
                told = told_to_agent(request)
                notices.post(repo, request.worktree, told, session=request.session, request=request.id)
            inbox.save(repo, request)
    return request


def _approve_covered(repo: Repo, covered: Request, cause: Request) -> None:
    def prepare(request: Request) -> None:
        request.scope = "path"

    with suppress(AlreadyAnswered):
        _answer(repo, covered.id, "approved", f"Covered by the path that {cause.id} added.", prepare)


def _handler(request: Request) -> Handler:
    return cast(Handler, importlib.import_module(_HANDLERS[request.kind], __package__))
