"""How an event is described in the journal and in a request."""

import hashlib
import json
import os
import time

import msgspec

from ...core import diffs, files
from ...core.agents.versions import is_secret
from ...core.errors import StewardError
from ...core.journal.segments import Record
from ...core.journal.writer import cleaned
from ...core.masking import mask
from ...core.releases.request import Objection, Request
from ..call import Call, FileChange
from ..scene import Scene

PATHS_JOURNALLED = 50
LEFT_OUT = "_characters…"
DETAIL_LIMIT = 2 * files.MIB
# A model words these anew each time it sends the same call.
_NARRATION = frozenset(("description", "instruction", "explanation", "justification", "goal"))
_GESTURES = {"read": "read", "search": "search", "edit": "edit", "write": "edit"}
_encode = msgspec.json.Encoder(order="sorted").encode


def key_of(call: Call) -> str:
    """What makes a call the same call again: its tool, folder and unmasked input."""
    if call.action == "shell":
        essence = [call.tool, call.cwd, call.workdir, call.command]
    elif not call.tool:
        essence = [call.event, call.prompt, call.path, call.stop_repeated]
    elif call.action == "unknown" or type(call.input) is not dict:
        essence = [call.tool, call.cwd, call.input]
    else:
        # With whole paths it is the same call wherever `cd` has taken the agent meanwhile.
        anywhere = all(os.path.isabs(each.path) for each in call.changes or call.looks)
        arguments = {name: value for name, value in call.input.items() if name not in _NARRATION}
        essence = [call.tool, "" if anywhere else call.cwd, arguments]
    try:
        encoded = _encode(essence)
    except UnicodeEncodeError:  # half an emoji
        encoded = json.dumps(essence, sort_keys=True).encode()
    return hashlib.sha256(encoded).hexdigest()[:32]


def identity(call: Call) -> Record:
    """Who sent the event. These fields come from the host, and are not searched for secrets."""
    fields = {"host": call.host, "session": call.session, "tool": call.tool}
    if call.subagent:
        fields["subagent"] = call.subagent
    if call.id:
        fields["call"] = call.id
    return fields


def describe(scene: Scene, key: str) -> None:
    """Put in the scene's facts what every record of an event holds."""
    call, facts = scene.call, scene.facts
    facts.update(
        identity(call), agent=scene.agent, worktree=scene.root, key=key, subject=cleaned(subject_of(scene))
    )
    if not call.tool:
        facts["event"] = call.event
        return
    facts["action"] = call.action
    if call.event != "PreToolUse":
        facts.update({flag: True for flag in ("failed", "truncated") if getattr(call, flag)})
        return
    effects = scene.effects
    cwd = os.path.join(call.cwd, call.workdir) if call.workdir else call.cwd
    if cwd != scene.root:
        facts["cwd"] = cleaned(cwd)
    if effects.writes:
        facts["writes"] = [mask(scene.shown(write.path)) for write in effects.writes[:PATHS_JOURNALLED]]
    if effects.reads:
        facts["reads"] = [mask(scene.shown(read.path)) for read in effects.reads[:PATHS_JOURNALLED]]
    if effects.opaque:
        facts["opaque"] = cleaned(effects.opaque[:PATHS_JOURNALLED])
    facts["gesture"] = gesture_of(scene)
    describe_step(scene, key, time.monotonic())


def gesture_of(scene: Scene) -> str:
    """What kind of call this is for the batching rule."""
    if scene.call.action == "shell":
        return "look" if scene.effects.read_only else "other" if scene.effects.writes else "run"
    return _GESTURES.get(scene.call.action, "other")


def describe_step(scene: Scene, key: str, tick: float) -> None:
    """How the call stands to the session's calls before it."""
    facts, trail = scene.facts, scene.trail
    if trail:
        facts["step"] = "new" if trail.is_new_step(tick, scene.config.batching.step_seconds) else "same"
        if key in trail.resendable:
            facts["resent"] = trail.resendable[key]


def subject_of(scene: Scene) -> str:
    """The command without the file content in it, or the paths, or the prompt."""
    call, effects = scene.call, scene.effects
    if call.action == "shell":
        return (
            _without_content(call.command, effects.content_spans) if effects.content_spans else call.command
        )
    touched = effects.writes or effects.reads
    if len(touched) == 1:
        return scene.shown(touched[0].path)
    paths = ", ".join(scene.shown(each.path) for each in touched)
    # Masked before the cut, which could leave half a secret unrecognised.
    return paths or call.tool or call.path or cleaned(call.prompt)[:500]


def request_for(scene: Scene, key: str, objections: list[Objection]) -> Request:
    call = scene.call
    request = Request(
        kind="call",
        key=f"{scene.root}:{key}",
        subject=subject_of(scene),
        rule=objections[0].rule,
        reason=" ".join(objection.reason for objection in objections),
        objections=objections,
        worktree=str(scene.repo.root),
        host=call.host,
        session=call.session,
        agent=scene.agent,
        tool=call.tool,
        prompt=scene.session.prompt if scene.session else "",
    )
    if call.action == "shell":
        request.detail, request.syntax = call.command, "bash"
    elif call.changes:
        pairs = zip(call.changes, scene.effects.writes, strict=True)
        request.detail = "".join(_diff(scene, request, change, write.path) for change, write in pairs)
        request.syntax = "diff"
    else:
        request.detail, request.syntax = json.dumps(call.input, indent=2, ensure_ascii=False), "json"
    if len(request.detail) > DETAIL_LIMIT:
        request.detail = f"{request.detail[:DETAIL_LIMIT]}\n[The rest is too long to be kept.]"
    return request


def _diff(scene: Scene, request: Request, change: FileChange, path: str) -> str:
    try:
        old = files.read_text(path, DETAIL_LIMIT) if _agent_may_see(scene, request, path) else ""
    except StewardError:
        old = ""
    # Masking takes time. What is cut here makes the diff too long to be kept whole, and the request says so.
    new = (change.content or "")[:DETAIL_LIMIT]
    if change.old and change.old in old:
        new = old.replace(change.old, new)
    elif change.old is not None:
        old = change.old
    # Masked whole: a diff may show the middle of a key without the line that says what it is.
    shown_old, shown_new = mask(old), mask(new)
    request.masked = request.masked or shown_new != new or shown_old != old
    name = scene.shown(path)
    return diffs.unified(shown_old, shown_new, name) or f"--- a/{name}\n+++ b/{name}\n"


def _agent_may_see(scene: Scene, request: Request, path: str) -> bool:
    """Agents can list requests, so a blocked write must not be a way to read a file."""
    inside, scope = scene.inside(path), scene.scope
    classified = any(objection.mark == "clearance" for objection in request.objections)
    return bool(inside and scope and scope.may_read(inside) and not classified and not is_secret(inside))


def _without_content(command: str, spans: list[tuple[int, int]]) -> str:
    pieces: list[str] = []
    kept_from = 0
    for start, end in sorted(set(spans)):
        end -= command[end - 1 : end] == "\n"  # a heredoc's closing word keeps its own line
        if kept_from <= start < end:
            pieces += command[kept_from:start], f"…{end - start}{LEFT_OUT}"
            kept_from = end
    return "".join(pieces) + command[kept_from:]
