"""Opening a watch before an opaque call, and settling what has changed under it."""

import time

from ...core.agents import pictures, snapshots, tracker, watches, worktrees
from ...core.agents.watches import OpenCall, Watch
from ...core.releases.request import Request
from ..scene import Scene
from . import guard_files, verdicts

_MAX_MISSED = 200


def begin(scene: Scene) -> list[Request]:
    """A call is about to run. Returns the breaches of calls that were open already."""
    call = scene.call
    subject = str(scene.facts.get("subject", call.tool))[:200]
    opened = OpenCall(
        _name(scene), call.session, call.subagent, subject, time.time(), scene.effects.background
    )
    with watches.editing(scene.repo) as watch:
        found = _settle(scene, watch)
        _lapse(scene, watch)
        watch.released += _released_paths(scene)
        # With no call ids, the same command twice at once is two calls.
        watch.calls = [each for each in watch.calls if not (call.id and _is_this(scene, each))] + [opened]
    scene.facts["watched"] = True
    return found


def excuse(scene: Scene) -> list[Request]:
    """A released call is about to write beside an opaque one, which is not to be blamed for that."""
    with watches.editing(scene.repo) as watch:
        watch.released += _released_paths(scene)
    return []


def follow(scene: Scene) -> list[Request]:
    """Any event in a worktree with open calls. It settles its own session's, and a session's start all."""
    call = scene.call
    ours = [each for each in watches.open_calls(scene.repo) if each.session == call.session]
    if call.event != "SessionStart" and not any(not each.lapsed or _is_ended(scene, each) for each in ours):
        return []
    with watches.editing(scene.repo) as watch:
        over = [each for each in watch.calls if each.session == call.session and _is_ended(scene, each)]
        if call.event == "PostToolUse" and over:
            scene.facts["watched"] = True
            over[0].lapsed = False
            over = [] if over[0].background else over[:1]
        found = _settle(scene, watch) if watch.running else []
        watch.calls = [each for each in watch.calls if not any(each is one for one in over)]
        if call.event in ("PreToolUse", "SessionStart"):
            _lapse(scene, watch)
    return found


def _lapse(scene: Scene, watch: Watch) -> None:
    """Presume over the calls whose after-event is probably lost, lest a person's edits be put down to them."""
    call = scene.call
    others = {each.session for each in watch.running} - {call.session, ""}
    gone = others - {session.id for session in worktrees.live_sessions(scene.repo)} if others else others
    for each in watch.running:
        is_ours = (each.session, each.subagent) == (call.session, call.subagent)
        # A session often starts because the host of the last one was killed.
        has_gone_on = call.event == "SessionStart" or is_ours
        limit = watches.STEP_SECONDS if has_gone_on else watches.LONGEST_CALL_SECONDS
        each.lapsed = each.session in gone or (not each.background and time.time() - each.started > limit)


def _released_paths(scene: Scene) -> list[str]:
    return [path for objection in scene.released if not objection.reading for path in objection.paths]


def _is_ended(scene: Scene, each: OpenCall) -> bool:
    """Whether this event shows one of its session's calls to be over."""
    call = scene.call
    if call.event == "PostToolUse":
        return _is_this(scene, each)
    if call.event in ("SubagentStop", "UserPromptSubmit"):
        return each.subagent == call.subagent and not each.background
    return call.event in ("Stop", "SessionEnd")


def _settle(scene: Scene, watch: Watch) -> list[Request]:
    """Take a new picture, and hold the running calls to account for how it differs from the last."""
    repo, old = scene.repo, watch.picture
    new = tracker.picture(repo, old, resident=scene.resident)
    guarded = guard_files.look(repo, watch.protected)
    changes, tampered = [], []
    if old:
        changes = watch.since_put_back(pictures.changes(repo, old, new))
        differing = watch.since_put_back(guard_files.changes(watch.protected, guarded))
        tampered = guard_files.tampering(repo, differing, old.marks, new.marks)
    found: list[Request] = []
    if watch.running:
        changes = [change for each in watch.running for change in each.missed] + changes
        found = verdicts.weigh(scene, watch, changes, tampered) if changes or tampered else []
    for each in watch.calls:
        if not each.lapsed:
            each.missed = []
        elif not watch.running:
            each.missed = (each.missed + changes)[:_MAX_MISSED]
    watch.picture, watch.protected, watch.put_back = new, guarded, {}
    watch.released = watch.released if watch.running else []
    return found


def _name(scene: Scene) -> str:
    return snapshots.call_name(scene.facts)


def _is_this(scene: Scene, each: OpenCall) -> bool:
    return (each.id, each.session) == (_name(scene), scene.call.session)
