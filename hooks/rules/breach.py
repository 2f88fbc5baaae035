"""Rule `write-set`, after the call: what an opaque program changed outside the write set is a breach."""

import os
from collections.abc import Sequence

from ...core import git, memos
from ...core.agents import breaches, versions, watches, worktrees
from ...core.agents.versions import Change
from ...core.releases import notices
from ...core.releases.request import Objection, Request
from ..effects import Write
from ..scene import Scene
from .rule import Rule

# A call that names more files than this is looked at afterwards, not file by file beforehand.
_MANY_WRITES = 20


class AfterCallCheck(Rule):
    name = "write-set"
    summary = "What a script or build changes outside the write set is reported as a breach."
    writes_only = True
    events = (
        "SessionStart",
        "UserPromptSubmit",
        "PreToolUse",
        "PostToolUse",
        "SubagentStop",
        "Stop",
        "SessionEnd",
    )

    def admit(self, scene: Scene) -> Sequence[Objection]:
        if _needs_watching(scene):
            from ..aftermath import settling

            return _tell(scene, settling.begin(scene))
        if scene.released and watches.is_open(scene.repo):
            from ..aftermath import settling

            with watches.editing(scene.repo) as watch:
                watch.released += settling.released_paths(scene)
        return ()

    def notice(self, scene: Scene) -> Sequence[Objection]:
        event, found = scene.call.event, []
        if watches.is_open(scene.repo):
            from ..aftermath import settling

            found = settling.follow(scene)
        if event == "SessionStart" and scene.resident:
            from ...core.agents import tracker

            tracker.prepare(scene.repo)
        if event == "PreToolUse" or (event == "PostToolUse" and scene.effects.read_only):
            return _tell(scene, found) if found else ()
        standing = breaches.review(scene.repo)
        return _refuse_stop(scene, standing) if event == "Stop" else _tell(scene, found)


def restores(scene: Scene, write: Write) -> bool:
    """Whether a write outside the write set can be the agent's putting a breached file back."""
    if scene.session is None and not scene.repo.state.exists():
        return False
    path = scene.inside(write.path)
    mendable = [
        each
        for request in breaches.standing(scene.repo)
        if request.rule != "self"
        for each in breaches.changes_of(request)
    ]
    if write.tree:
        added = {change.path for change in mendable if change.before is None}
        below = (f"{top}/{name}" for top, _, names in os.walk(write.path) for name in names)
        inside = (scene.inside(file) in added for file in below)
        return write.change == "delete" and next(inside, False) and all(inside)
    change = next((change for change in mendable if change.path == path), None)
    return change is not None and _leads_back(scene, change, write)


def _leads_back(scene: Scene, change: Change, write: Write) -> bool:
    if change.before is None or write.change == "delete":
        return change.before is None and write.change == "delete"
    if write.content is None:
        return True  # as with `git restore`. If it is anything else, the breach stands and shows that
    earlier = (versions.exact_content(scene.repo, change.path, change.before) or b"").replace(b"\r\n", b"\n")
    written = write.content.encode(errors="surrogateescape").replace(b"\r\n", b"\n")
    return written in earlier if scene.call.action == "edit" else written == earlier


def _needs_watching(scene: Scene) -> bool:
    effects = scene.effects
    if effects.opaque or len(effects.writes) > _MANY_WRITES:
        return True
    return any(write.tree and scene.inside(write.path) is not None for write in effects.writes)


def _tell(scene: Scene, found: list[Request]) -> list[Objection]:
    for request in found:
        scene.facts["breach"] = request.id
        if request.session != scene.call.session:
            notices.post(
                scene.repo,
                scene.repo.root,
                _message(scene, request),
                session=request.session,
                request=request.id,
            )
    ours = (request for request in found if request.session == scene.call.session)
    return [Objection(request.rule, _message(scene, request), remind=True) for request in ours]


def _refuse_stop(scene: Scene, standing: list[Request]) -> list[Objection]:
    others = (
        {each.id for each in worktrees.live_sessions(scene.repo)} - {scene.call.session}
        if standing
        else set()
    )
    ours = (request for request in standing if request.session not in others)
    return [
        Objection(request.rule, f"Before you stop: {_message(scene, request)}")
        for request in ours
        if memos.first_time(scene.repo, "stop-refused", request.id)
    ]


def _message(scene: Scene, request: Request) -> str:
    if request.rule == "self":
        return f"Breach {request.id}: {request.reason} Leave it to the steward, who has been told, and tell the user."
    changes = breaches.changes_of(request)
    committed = versions.in_commit(
        scene.repo, git.commit_of(scene.repo.root, "HEAD"), [change.path for change in changes[:200]]
    )
    groups = {
        "delete the new {}": [each.path for each in changes if each.before is None],
        "run `git restore` on {}": [
            each.path
            for each in changes
            if each.before and versions.same(each.before, committed.get(each.path))
        ],
    }
    named = {path for paths in groups.values() for path in paths}
    groups["undo just that change in {}, as `git restore` would lose earlier work"] = [
        each.path for each in changes if each.path not in named
    ]
    steps = "; ".join(step.format(breaches.listed(paths)) for step, paths in groups.items() if paths)
    return (
        f"Breach {request.id}: {request.reason} The steward has been told. To restore it, {steps}."
        " If the change is needed, or is not your doing, leave it and tell the user."
    )


RULES = [AfterCallCheck()]
