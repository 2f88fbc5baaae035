"""Rule `worktree`: one session writes in an agent's worktree, and none while the steward has paused it."""

import os
from collections.abc import Sequence

from ...core import clock
from ...core import repo as repos
from ...core.agents import worktrees
from ...core.releases.request import Objection
from ..scene import Scene
from .rule import Rule
lazy from ...core.knowledge.hub import reminder


class Worktree(Rule):
    name = "worktree"
    writes_only = True

    def __init__(self) -> None:
        # Sessions whose first write this process has noted, so that later ones leave the store alone.
        self._noted: set[tuple[str, str]] = set()

    def judge(self, scene: Scene) -> Sequence[Objection]:
        entry = scene.stored(worktrees.entry_of) if scene.resident or scene.repo.state.exists() else None
        if entry is None:
            return ()
        if entry.paused:
            reason = f"The steward has paused {scene.agent}'s writes. You may read; wait to be told that you can go on."
            return [Objection("worktree", reason, mark="paused")]
        if not _would_take_over(scene, entry):
            return ()
        first = worktrees.first_session(scene.repo, entry)
        if first is None or first.id == scene.call.session:
            return ()
        reason = (
            f"Session {first.id} ({first.host}, last heard {clock.age(first.seen)} ago) is already at work in this worktree."
            " This one needs its own (`steward agent new`)."
            f" If that one is over, a person runs `steward agent vacate {scene.agent}`."
        )
        return [Objection("worktree", reason, mark="occupied")]

    def admit(self, scene: Scene) -> Sequence[Objection]:
        who = scene.root, scene.call.session
        if scene.session and who not in self._noted and _writes_here(scene):
            worktrees.note_write(scene.repo, scene.call.session)
            self._noted.add(who)
        entry = scene.stored(worktrees.entry_of)
        if (
            entry
            and _would_take_over(scene, entry)
            and all(each.rule != self.name for each in scene.released)
        ):
            worktrees.hand_over(scene.repo, scene.call.session)
        return ()


class HostWorktrees(Rule):
    name = None
    safety = False
    events = ("WorktreeRemove",)

    def notice(self, scene: Scene) -> Sequence[Objection]:
        root = os.path.realpath(os.path.join(scene.call.cwd, scene.call.path))
        if scene.call.path and root != str(scene.repo.main):
            if (leaving := repos.find(root)) and str(leaving.root) == root:
                reminder.rescue(leaving)
            worktrees.forget(scene.repo, root)
        return ()


def _would_take_over(scene: Scene, entry: worktrees.Entry) -> bool:
    is_newcomer = entry.made_by == "steward" and entry.writer != scene.call.session
    return is_newcomer and scene.session is not None and _writes_here(scene)


def _writes_here(scene: Scene) -> bool:
    """A call that is not read-only may change the worktree, unless all that it names lies outside."""
    effects = scene.effects
    return (
        bool(effects.opaque)
        or not effects.writes
        or any(scene.inside(write.path) is not None for write in effects.writes)
    )


RULES = [Worktree(), HostWorktrees()]
