"""What the steward's approvals allow a later call to do."""

from .. import store
from ..repo import Repo
from . import inbox, notices, widening
from .request import Objection, Request


def redeem(repo: Repo, key: str, session: str, objections: list[Objection]) -> Request | None:
    """The approval that lifts every objection to a call, used up if it was for one call only."""
    with store.transaction(repo):
        approvals = inbox.in_worktree(repo, "approved", "call")
        lasting = [each for each in approvals if each.scope == "session" and each.session == session]
        same_call = [each for each in approvals if each.key == key and (not each.used or each in lasting)]
        left = [objection for objection in objections if not _lifted_by_paths(objection, lasting)]
        lifting = [each for each in same_call if all(_was_shown(objection, each) for objection in left)]
        if lifting:
            use(repo, lifting[0])
            return lifting[0]
        return lasting[-1] if objections and not left else None


def use(repo: Repo, request: Request) -> None:
    """The approved call is going ahead, so the agent need not be told to send it again."""
    if not request.used:
        with store.transaction(repo):
            request.used = True
            notices.withdraw(repo, request.id)
            inbox.save(repo, request)


def released_paths(repo: Repo, session: str) -> list[str]:
    """Paths that a session was allowed to write for as long as it lasts. A folder ends in /."""
    approvals = inbox.in_worktree(repo, "approved", "call")
    lasting = (each for each in approvals if each.scope == "session" and each.session == session)
    return [
        path for each in lasting for shown in each.objections if not shown.reading for path in shown.paths
    ]


def _was_shown(objection: Objection, request: Request) -> bool:
    if request.scope == "path" and objection.rule == widening.RULE and objection.paths:
        return False  # the write set lifts these, for as long as it holds them
    return any(
        shown.rule == objection.rule and set(objection.paths) <= set(shown.paths)
        for shown in request.objections
    )


def _lifted_by_paths(objection: Objection, approvals: list[Request]) -> bool:
    allowed = {
        path
        for request in approvals
        for shown in request.objections
        if (shown.rule, shown.mark) == (objection.rule, objection.mark)
        and (objection.reading or not shown.reading)
        for path in shown.paths
    }
    return bool(objection.paths) and set(objection.paths) <= allowed
