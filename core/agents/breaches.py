"""Breaches: changes outside the write set that were found after a call, and what becomes of them."""

import contextlib
import time
from pathlib import Path
from urllib.parse import quote, unquote

import msgspec
from msgspec import Struct

from .. import locks
from .. import repo as repos
from ..config import RuleName
from ..releases import inbox, notices
from ..releases.request import Objection, Request
from ..repo import Repo
from ..text import listed
from . import diffs, reverting, versions, watches
from .versions import Change

_NAMED = 5
_MAX_OBJECTED_PATHS = 1000


class Finding(Struct, frozen=True):
    """Changes that one rule forbids."""

    rule: RuleName
    why: str  # completes "changed docs/a, ..."
    changes: list[Change]


class Blame(Struct, frozen=True):
    host: str
    session: str
    agent: str
    tool: str
    prompt: str
    commands: list[str]  # more than one where calls overlapped


def standing(repo: Repo) -> list[Request]:
    return inbox.in_worktree(repo, "pending", "breach")


def changes_of(request: Request) -> list[Change]:
    stored = msgspec.convert(request.data.get("changes", []), list[Change])
    return [Change(unquote(each.path, errors="surrogateescape"), each.before, each.after) for each in stored]


def report(repo: Repo, finding: Finding, blame: Blame) -> Request | None:
    """File a breach. A file that is in one already stays there, with the version that it had at first."""
    with _locked(repo):
        known = {change.path for request in standing(repo) for change in changes_of(request)}
        new = [change for change in finding.changes if change.path not in known]
        if not new:
            return None
        unattributed = len(blame.commands) > 1
        commands = ", ".join(f"`{command}`" for command in blame.commands[:_NAMED])
        who = f"Unattributed: one of the overlapping calls {commands}" if unattributed else commands
        request = Request(
            kind="breach",
            key=f"{watches.key_of(repo)}:{time.time_ns()}",
            subject="",
            rule=finding.rule,
            reason=f"{who} changed {listed((change.path for change in new), _NAMED)}, {finding.why}.",
            worktree=str(repo.root),
            host=blame.host,
            session=blame.session,
            agent=blame.agent,
            tool=blame.tool,
            prompt=blame.prompt,
            syntax="diff",
            data={"unattributed": unattributed, "commands": blame.commands},
        )
        return _submit(repo, request, new)


def review(repo: Repo) -> list[Request]:
    """Close the breaches whose files were restored, and bring the others up to date. Returns those."""
    waiting = standing(repo)
    if not any(_has_moved_on(repo, request) for request in waiting):
        return waiting
    restored: set[str] = set()
    with _locked(repo):
        for request in standing(repo):
            if not _has_moved_on(repo, request):
                continue
            left = versions.still_differing(repo, changes_of(request))
            restored |= {each.path for each in changes_of(request)} - {each.path for each in left}
            if left:
                _submit(repo, request, [_with_content_kept(repo, change) for change in left])
            else:
                inbox.close(repo, request, "The files were restored.")
    if restored and watches.is_open(repo):
        with watches.editing(repo) as watch:
            watch.note_put_back(repo, restored)
    return standing(repo)


def on_approve(repo: Repo, request: Request) -> None:
    """The change stays."""
    _tell(repo, request, f"The steward accepted the change to {request.subject}. It may stay.")


def on_reject(repo: Repo, request: Request) -> None:
    """Put each file back as it was before the call, after copying what it holds now."""
    worktree = repos.at(Path(request.worktree))
    if worktree is None:
        return
    copies = repo.state / "reverted" / request.id
    reverting.revert(worktree, changes_of(request), copies)
    _tell(repo, request, f"The steward reverted the change to {request.subject}. Do not make it again.")
    if copies.exists():
        request.data["copy"] = str(copies)
        request.note = f"{request.note} A copy of what was reverted is in {copies}".strip()


def blobs_in_use(repo: Repo) -> set[str]:
    waiting = (request for request in inbox.pending(repo) if request.kind == "breach")
    return {change.before.id for request in waiting for change in changes_of(request) if change.before}


def _submit(repo: Repo, request: Request, changes: list[Change]) -> Request:
    paths = [change.path for change in changes]
    request.subject = listed(paths, _NAMED)
    request.objections = [Objection(request.rule, request.reason, tuple(paths[:_MAX_OBJECTED_PATHS]))]
    request.detail = diffs.render(repo, [(change.path, *change.ids) for change in changes])
    # Quoted, since a file's name need not be UTF-8.
    quoted = [Change(quote(each.path, errors="surrogateescape"), each.before, each.after) for each in changes]
    request.data["changes"] = msgspec.to_builtins(quoted)
    if request.id and inbox.get(repo, request.id).status != "pending":
        return request  # answered while its diff was being made
    return inbox.submit(repo, request)


def _has_moved_on(repo: Repo, request: Request) -> bool:
    return any(
        not versions.same(versions.glance(repo, each.path), each.after) for each in changes_of(request)
    )


def _with_content_kept(repo: Repo, change: Change) -> Change:
    return Change(change.path, change.before, versions.capture(repo, change.path))


def _tell(repo: Repo, request: Request, text: str) -> None:
    note = f" Their note: {request.note}" if request.note else ""
    notices.withdraw(repo, request.id)
    notices.post(repo, request.worktree, text + note, session=request.session)


def _locked(repo: Repo) -> contextlib.AbstractContextManager[None]:
    return locks.locked(repo.state / "watches" / f"{watches.key_of(repo)}.breaches.lock", timeout=4)
