"""Running the check within a hook's time, and telling the agent of breaches."""

import threading
from collections.abc import Callable

from ...core import git, memos
from ...core.agents import breaches, versions, worktrees
from ...core.agents.versions import Change
from ...core.errors import StewardError
from ...core.journal.writer import cleaned
from ...core.releases import notices
from ...core.releases.request import Objection, Request
from ...core.repo import Repo
from ...core.text import listed
from ..scene import Scene

# A hook that has not answered within 10 s denies its call, and a slow scan must not.
WAIT_SECONDS = 5


def in_time(scene: Scene, check: Callable[[Scene], list[Request]]) -> list[Objection]:
    """What to tell the agent now. A check that takes too long goes on, and tells it at a later event."""
    # The check and the hook each add to this when they are done, so whichever is first decides.
    outcome: list[list[Objection] | Exception | None] = []

    def work() -> None:
        try:
            found = [(request, _message(scene, request)) for request in check(scene)]
        except Exception as error:
            outcome.append(error)
            return
        outcome.append(
            [Objection(each.rule, text, remind=True) for each, text in found if _hears_now(scene, each)]
        )
        for request, text in found:
            scene.facts["breach"] = request.id
            if outcome[0] is None or not _hears_now(scene, request):
                notices.post(scene.repo, scene.repo.root, text, session=request.session, request=request.id)

    worker = threading.Thread(target=work, name="after-call check", daemon=True)
    worker.start()
    worker.join(WAIT_SECONDS)
    outcome.append(None)
    first = outcome[0]
    if isinstance(first, list):
        return first
    if first is not None and not isinstance(first, StewardError):
        raise first
    scene.facts["unchecked"] = (
        cleaned(first.message) if first else f"The scan took more than {WAIT_SECONDS} s."
    )
    return []


def refuse_stop(scene: Scene, standing: list[Request]) -> list[Objection]:
    """Once for each breach, unless it is another live session's."""
    others = {each.id for each in worktrees.live_sessions(scene.repo)} - {scene.call.session}
    ours = (request for request in standing if request.session not in others)
    refusals: list[Objection] = []
    for request in ours:
        if memos.first_time(scene.repo, "stop-refused", request.id):
            notices.withdraw(scene.repo, request.id)
            refusals.append(Objection(request.rule, f"Before you stop: {_message(scene, request)}"))
    return refusals


def _hears_now(scene: Scene, request: Request) -> bool:
    return request.session == scene.call.session and scene.call.event not in ("SubagentStop", "SessionEnd")


def _message(scene: Scene, request: Request) -> str:
    if request.rule == "self":
        return f"Breach {request.id}: {request.reason} Leave it to the steward, who has been told, and tell the user."
    steps = "; ".join(_ways_back(scene.repo, breaches.changes_of(request)))
    return (
        f"Breach {request.id}: {request.reason} The steward has been told. To restore it, {steps}."
        " If the change is needed, or is not your doing, leave it and tell the user."
    )


def _ways_back(repo: Repo, changes: list[Change]) -> list[str]:
    head = git.commit_of(repo.root, "HEAD")
    at_head = versions.in_commit(repo, head, [change.path for change in changes])
    ways: dict[str, list[str]] = {}
    for change in changes:
        if change.before is None:
            way = "delete the new {}"
        elif versions.same(change.before, at_head.get(change.path)):
            way = "run `git checkout HEAD -- PATH` for {}"
        else:
            way = "undo just that change in {} (HEAD does not hold what was there before)"
        ways.setdefault(way, []).append(change.path)
    return [way.format(listed(paths, most=20)) for way, paths in ways.items()]
