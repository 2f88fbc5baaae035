"""Rule `backflow`: keeps the hub in step in the background, and reminds an agent to give back what it learned."""

from collections.abc import Sequence

from ...core.releases.request import Objection
from ..effects import Run
from ..scene import Scene
from .pushes import changed_since_fork, is_git_push
from .rule import Rule
lazy from ...core.knowledge.hub import background, layout, reminder


class Backflow(Rule):
    name = "backflow"
    safety = False
    writes_only = True
    events = ("SessionStart", "PostToolUse")

    def admit(self, scene: Scene) -> Sequence[Objection]:
        if not (scene.config.hub.url and any(map(is_git_push, scene.effects.runs))):
            return ()
        if any(map(_is_hub_push, scene.effects.runs)) or not reminder.is_due(scene.repo):
            return ()
        text = reminder.take(scene.repo, changed_since_fork(scene)[1])
        return [Objection("backflow", text, remind=True)] if text else ()

    def notice(self, scene: Scene) -> Sequence[Objection]:
        if not scene.config.hub.url:
            return ()
        # A sandboxed `hub push` can only stage. The engine is outside, and sends it on.
        staged = any(map(_is_hub_push, scene.effects.runs)) and layout.staged_files(scene.repo.root)
        if staged or scene.call.event == "SessionStart":
            background.start(scene.repo)
        return ()


def _is_hub_push(run: Run) -> bool:
    return run.program == "steward" and "hub" in run.args and "push" in run.args


RULES = [Backflow()]
