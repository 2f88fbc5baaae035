"""The verdict on a tool call: judge it, honour what the steward released, hold it or let it in."""

import time

from ...core import clock, store
from ...core import repo as repos
from ...core.releases import answers, attendance, grants, inbox, notices
from ...core.releases.request import Objection, Request
from .. import judging
from ..call import PASS, Verdict
from ..hosts.adapter import Adapter
from ..judging import Opinions
from ..rules import registry
from ..scene import Scene
from . import records
from .lines import Line

POLL_SECONDS = 0.02


def decide(
    scene: Scene, key: str, adapter: Adapter, line: Line, has_notices: bool
) -> tuple[Verdict, Opinions]:
    noticed = judging.consult(scene, registry.active(scene.config).noticing["PreToolUse"], "notice")
    for objection in noticed.unsafe + noticed.wasteful + noticed.reminders:
        # As a notice it reaches the agent whether this call goes on or is denied.
        notices.post(scene.repo, scene.repo.root, objection.reason, session=scene.call.session)
    opinions = judging.judge(scene)
    opinions.failures += noticed.failures
    verdict = PASS
    if opinions.unsafe or has_notices:
        # With no objection left, an approval that widened the write set may still be waiting for this call.
        verdict = _redeem(scene, key, opinions.unsafe) or PASS
    if opinions.unsafe and verdict is PASS:
        verdict, opinions = _ask_steward(scene, key, adapter, line, opinions)
    elif opinions.wasteful and verdict is PASS:
        verdict = _enforce(scene, opinions, opinions.wasteful)
    if verdict.outcome == "deny":
        return verdict, opinions

    scene.released, opinions.unsafe, opinions.wasteful = opinions.unsafe, [], []
    rules = registry.active(scene.config).admitting[scene.effects.read_only]
    judging.consult(scene, rules, "admit", opinions)
    if late := opinions.unsafe and _not_released(scene, opinions.unsafe):
        return _denial(inbox.submit(scene.repo, records.request_for(scene, key, late))), opinions
    if opinions.reminders and verdict.outcome != "ask":
        reminder = _enforce(scene, opinions, opinions.reminders)
        if verdict is PASS:
            return reminder, opinions
        return Verdict(
            verdict.outcome, verdict.rule, verdict.reason, reminder.context, verdict.request
        ), opinions
    return verdict, opinions


def _not_released(scene: Scene, objections: list[Objection]) -> list[Objection]:
    lifted = {objection.rule for objection in scene.released}
    return [objection for objection in objections if objection.rule not in lifted]


def _enforce(scene: Scene, opinions: Opinions, objections: list[Objection]) -> Verdict:
    for rule, own in opinions.by_rule:
        if effective := [objection for objection in own if objection in objections]:
            rule.enforced(scene, effective)
    first = objections[0]
    if first.mark:
        scene.facts["mark"] = first.mark
    reason = "\n".join(objection.reason for objection in objections)
    return (
        Verdict("remind", first.rule, reason, reason) if first.remind else Verdict("deny", first.rule, reason)
    )


def _redeem(scene: Scene, key: str, objections: list[Objection]) -> Verdict | None:
    if grant := grants.redeem(scene.repo, f"{scene.root}:{key}", scene.call.session, objections):
        note = f"The steward approved this call, with the note: {grant.note}" if grant.note else ""
        return Verdict("released", grant.rule, f"Approved by {grant.answered_by}.", note, grant.id)
    return None


def _ask_steward(
    scene: Scene, key: str, adapter: Adapter, line: Line, opinions: Opinions
) -> tuple[Verdict, Opinions]:
    repo = scene.repo
    request = records.request_for(scene, key, opinions.unsafe)
    seconds = min(scene.config.hold_seconds, adapter.max_hold_seconds) if attendance.is_attended(repo) else 0
    if seconds:
        request.held_until = clock.stamp(time.time() + seconds)
    with store.transaction(repo):
        # The answer to an earlier copy of this call may have come since we looked.
        if released := _redeem(scene, key, opinions.unsafe):
            return released, opinions
        request = inbox.submit(repo, request)
    _enforce(scene, opinions, opinions.unsafe)
    if not seconds:
        asks = adapter.enforces_ask and all(objection.ask for objection in opinions.unsafe)
        return (_question(request) if asks else _denial(request)), opinions

    request = _hold(scene, request, seconds, line)
    if request.status == "rejected":
        notices.withdraw(repo, request.id)
        return Verdict(
            "deny", request.rule, f"{request.reason} {answers.told_to_agent(request)}", "", request.id
        ), opinions
    if request.status != "approved" or not line.is_open:
        return _denial(request), opinions
    # The files and the write set may have changed while the call waited.
    scene.from_store = None
    scene.renew(judging.effects_of(scene.call, scene.config))
    opinions = judging.judge(scene)
    if released := _redeem(scene, key, opinions.unsafe):
        return released, opinions
    if opinions.unsafe:
        return _denial(inbox.submit(repo, records.request_for(scene, key, opinions.unsafe))), opinions
    return PASS, opinions


def _hold(scene: Scene, request: Request, seconds: float, line: Line) -> Request:
    """Wait until the request is answered, the time is up, or nobody is left on either side."""
    repo, started = scene.repo, time.monotonic()
    line.allow(seconds)
    while (
        line.is_open and attendance.console_is_open(repo) and inbox.status_of(repo, request.id) == "pending"
    ):
        if time.monotonic() - started >= seconds:
            attendance.mark_away(repo)
            break
        time.sleep(POLL_SECONDS)
    line.allow(0)
    scene.facts["held_ms"] = round((time.monotonic() - started) * 1000, 1)
    with store.transaction(repo):
        request = inbox.get(repo, request.id)
        if request.status == "pending":
            request.held_until = None
            inbox.save(repo, request)
    return request


def _denial(request: Request) -> Verdict:
    advice = (
        f"If it is needed, ask the steward to run `{_approving(request)}`, then send the same call again."
        " Do not work around this."
    )
    return Verdict("deny", request.rule, f"{request.reason} {advice}", request=request.id)


def _question(request: Request) -> Verdict:
    reason = f"{request.reason} (A person can also run `{_approving(request)}`.)"
    return Verdict("ask", request.rule, reason, request=request.id)


def _approving(request: Request) -> str:
    at_home = request.worktree == str(repos.for_user().root)
    return f"steward release approve {request.id}{' --user' if at_home else ''}"
