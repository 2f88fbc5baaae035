"""No code before the briefing, when a prompt has named something that the hub knows."""

from collections.abc import Sequence

from ...core.releases.request import Objection
from ..effects import Write
from ..scene import Scene
from .rule import Rule
lazy from ...core.knowledge import briefed, routing
lazy from ...core.knowledge.hub.reminder import is_code

_STEPS = 'run `steward knowledge task "<the task>" --json`, then give `steward knowledge answer` your four answers on stdin'


class Briefing(Rule):
    name = "briefing"
    safety = False
    writes_only = True
    events = ("UserPromptSubmit",)

    def notice(self, scene: Scene) -> Sequence[Objection]:
        if not scene.config.hub.url:
            return ()
        named = routing.named(scene.repo, scene.call.prompt)
        if named and briefed.require(scene.repo, scene.call.session, scene.agent, named):
            return [Objection("briefing", f"Before you write code, {_STEPS}.", remind=True)]
        return ()

    def judge(self, scene: Scene) -> Sequence[Objection]:
        if not (scene.config.hub.url and scene.effects.writes):
            return ()
        debt = briefed.owed(scene.repo, scene.call.session)
        if not debt or not any(_is_code(scene, write) for write in scene.effects.writes):
            return ()
        return [
            Objection(
                "briefing",
                f"The task touches the team's knowledge, so get briefed before you write code: {_STEPS}.",
            )
        ]

    def enforced(self, scene: Scene, objections: Sequence[Objection]) -> None:
        briefed.deny(scene.repo, scene.call.session, scene.agent)


def _is_code(scene: Scene, write: Write) -> bool:
    path = scene.inside(write.path)
    if path is None or write.change in ("mkdir", "meta") or not is_code(path):
        return False
    return not (scene.scope and scene.scope.is_build_output(path))


RULES = [Briefing()]
