"""Bookkeeping under `agent run`: the mount follows the write set and the steward's releases."""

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
        lifted = (each for each in scene.released if each.rule == "write-set" and not each.reading)
        released = [
            path.removesuffix("*") or "."
            for each in lifted
            for path in each.paths
            if not path.startswith("/")
        ]
        try:
            _follow(scene, snapshots.call_name(scene.facts), released)
        except StewardError as error:
            return [Objection("write-set", f"This call may meet a read-only file. {error}", remind=True)]
        return ()

    def notice(self, scene: Scene) -> Sequence[Objection]:
        if remounting.is_mounted(scene.repo):
            _follow(scene, snapshots.call_name(scene.facts) if scene.call.tool else None, [])
        return ()


def _follow(scene: Scene, call: str | None, released: list[str]) -> None:
    if scope := scene.scope:
        own, guarded = mount_plan.patterns_of(scope), protected(scene.repo).paths
        remounting.follow(
            scene.repo, own, call, released, lambda extra: mount_plan.make(scope, guarded, extra)
        )


RULES = [Mounted()]
