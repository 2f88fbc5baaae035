"""Bookkeeping under `agent run`: the mount follows the write set and the steward's releases."""

import os
from collections.abc import Sequence

from ...core.agents import mount_plan, remounting, snapshots
from ...core.errors import StewardError
from ...core.releases.request import Objection
from ..scene import Scene
from .rule import Rule
from .self_protection import protected


class Mounted(Rule):
    name = None
    safety = False
    writes_only = True
    events = ("PostToolUse", "Stop", "UserPromptSubmit")

    def admit(self, scene: Scene) -> Sequence[Objection]:
        if not remounting.is_mounted(scene.repo):
            return ()
        try:
            _follow(scene, snapshots.call_name(scene.facts), _released(scene) + _allowed_but_closed(scene))
        except StewardError as error:
            return [Objection("write-set", f"This call may meet a read-only file. {error}", remind=True)]
        return ()

    def notice(self, scene: Scene) -> Sequence[Objection]:
        if remounting.is_mounted(scene.repo):
            _follow(scene, snapshots.call_name(scene.facts) if scene.call.tool else None, [])
        return ()


def _released(scene: Scene) -> list[str]:
    lifted = (each for each in scene.released if each.rule == "write-set" and not each.reading)
    return [
        path.removesuffix("*") or "." for each in lifted for path in each.paths if not path.startswith("/")
    ]


def _allowed_but_closed(scene: Scene) -> list[str]:
    """New build output, and new files of the write set that could have been folders going by their names."""
    scope, plan, found = scene.scope, remounting.plan_of(scene.repo), []
    for write in scene.effects.writes:
        path = scene.inside(write.path)
        if not (scope and plan and path) or write.change not in ("write", "mkdir"):
            continue
        is_file = write.change == "write" and not write.tree
        if is_file and path in scope.writable.patterns and not os.path.isfile(write.path):
            found.append(path)
        elif not plan.is_writable(write.path) and scope.is_build_output(path):
            found.append(path if is_file else f"{path}/")
    return found


def _follow(scene: Scene, call: str | None, released: list[str]) -> None:
    if scope := scene.scope:
        own, guarded = mount_plan.patterns_of(scope), protected(scene.repo).paths
        remounting.follow(
            scene.repo, own, call, released, lambda extra: mount_plan.make(scope, guarded, extra)
        )


RULES = [Mounted()]
