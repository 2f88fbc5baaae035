"""The check after a call: what an opaque program changed outside the write set is a breach."""

import os
from collections.abc import Sequence

from ...core.agents import breaches, versions, watches
from ...core.agents.versions import Change
from ...core.releases.request import Objection
from ..effects import Write
from ..scene import Scene
from .rule import Rule
lazy from ...core.agents import tracker
lazy from ..aftermath import settling, telling

# A call that names more files than this is looked at afterwards, not file by file beforehand.
_MANY_WRITES = 20


class AfterCallCheck(Rule):
    """It has no mode of its own, which a script could switch off. Each breach follows its rule's."""

    name = None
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
            return telling.in_time(scene, settling.begin)
        if scene.released and watches.is_open(scene.repo):
            return telling.in_time(scene, settling.excuse)
        return ()

    def notice(self, scene: Scene) -> Sequence[Objection]:
        event, told = scene.call.event, []
        # An opaque call settles the earlier ones with the picture that it takes for itself.
        if watches.is_open(scene.repo) and not (event == "PreToolUse" and _needs_watching(scene)):
            told = telling.in_time(scene, settling.follow)
        if event == "PreToolUse" or (event == "PostToolUse" and scene.effects.read_only):
            return told
        if event == "SessionStart" and scene.resident and _is_worktree(scene):
            tracker.prepare(scene.repo)
        if (standing := breaches.review(scene.repo)) and event == "Stop":
            return telling.refuse_stop(scene, standing)
        return told


def restores(scene: Scene, write: Write) -> bool:
    """Whether a write outside the write set can be the agent's putting a breached file back."""
    if scene.session is None and not scene.repo.state.exists():
        return False
    path = scene.inside(write.path)
    requests = (request for request in breaches.standing(scene.repo) if request.rule != "self")
    changes = [change for request in requests for change in breaches.changes_of(request)]
    if any(change.path == path and _leads_back(scene, change, write) for change in changes):
        return True
    below = [change for change in changes if change.path.startswith(f"{path}/")]
    if write.change == "delete":  # a folder that holds nothing but what the breach added
        added = {change.path for change in below if change.before is None}
        found = (f"{top}/{name}" for top, _, names in os.walk(write.path) for name in names)
        return bool(added) and all(scene.inside(file) in added for file in found)
    # A folder that the breach took away.
    return any(change.after is None for change in below) and not os.path.lexists(write.path)


def _leads_back(scene: Scene, change: Change, write: Write) -> bool:
    if change.before is None or write.change == "delete":
        return change.before is None and write.change == "delete"
    if write.content is None:
        return True  # as with `git restore`. If it is anything else, the breach stands and shows that
    earlier = (versions.exact_content(scene.repo, change.path, change.before) or b"").replace(b"\r\n", b"\n")
    written = write.content.encode(errors="surrogateescape").replace(b"\r\n", b"\n")
    return written in earlier if scene.call.action == "edit" else written == earlier


def _needs_watching(scene: Scene) -> bool:
    effects, mode = scene.effects, scene.config.mode
    is_hidden = bool(effects.opaque) or len(effects.writes) > _MANY_WRITES
    for write in effects.writes:
        is_hidden = is_hidden or (write.tree and scene.inside(write.path) is not None)
    return is_hidden and (mode("write-set") != "off" or mode("lease") != "off") and _is_worktree(scene)


def _is_worktree(scene: Scene) -> bool:
    """Hooks that `init --user` installed also run in folders that git knows nothing of."""
    return os.access(f"{scene.repo.git_dir}/HEAD", os.F_OK)


RULES = [AfterCallCheck()]
