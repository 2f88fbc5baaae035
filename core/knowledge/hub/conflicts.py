"""Signals that contradict another service, as requests in the hub's inbox."""

from collections.abc import Collection

from ...errors import StewardError
from ...releases import inbox
from ...releases.request import Request
from ...repo import Repo
from .change import Change
from .contradictions import Contradiction
from .intake import Outcome, Ruling
lazy from . import digest


def refresh(
    repo: Repo, found: list[tuple[Outcome, Change, list[Contradiction]]], answering: Collection[str]
) -> None:
    """Make the inbox hold exactly the conflicts that are left. A request's key is its content's hash."""
    waiting = {request.key: request for request in inbox.pending(repo) if request.kind == "conflict"}
    for outcome, content, contradictions in found:
        if not waiting.pop(outcome.hash, None):
            request = Request(
                kind="conflict",
                key=outcome.hash,
                subject=content.origin,
                rule="backflow",
                reason=outcome.reason,
                agent=content.service,
                worktree=str(repo.root),
                detail=_detail(content, contradictions),
                syntax="diff",
            )
            inbox.submit(repo, request)
    for key, request in waiting.items():
        if key not in answering:
            inbox.close(repo, request, "The signal was replaced or settled.")


def on_approve(repo: Repo, request: Request) -> None:
    """The signal's definition becomes the wiki's."""
    _rule(repo, request, Ruling(accept=True))


def on_reject(repo: Repo, request: Request) -> None:
    """The signal stays unacknowledged, and its service is told why."""
    reason = f"Rejected by {request.answered_by}: {request.note or request.reason}"
    _rule(repo, request, Ruling(accept=False, reason=reason))


def _rule(repo: Repo, request: Request, ruling: Ruling) -> None:
    done = digest.run(repo, {request.key: ruling})
    if all(each.hash != request.key for each in (*done.digested, *done.rejected)):
        inbox.close(repo, request, "The signal was replaced or settled.")
        raise StewardError(f"{request.subject} was replaced or settled meanwhile, so nothing was changed.")


def _detail(content: Change, contradictions: list[Contradiction]) -> str:
    lines = []
    for each in contradictions:
        lines += [f"@@ {each.subject} @@", f"- {each.standing}  ({each.holder})"]
        lines += [f"+ {each.proposed}  ({content.origin})"]
    return "\n".join(
        [*lines, "@@ The whole signal @@", *(f" {line}" for line in content.as_yaml().splitlines())]
    )
