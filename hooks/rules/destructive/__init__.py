"""Rule `destructive`: no force-push, skipped check or merged pull request, and no wholesale loss of work."""

from collections.abc import Sequence

from ....core.releases.request import Objection
from ...effects import Run
from ...scene import Scene
from ...shell.git_facts import NoAnswer
from ..rule import Rule
from . import pull_requests, removals
lazy from . import git_commands


class Destructive(Rule):
    name = "destructive"
    writes_only = True

    def judge(self, scene: Scene) -> Sequence[Objection]:
        try:
            reasons = [_harm(scene, run) for run in scene.effects.runs]
            reasons.append(removals.harm(scene))
        except NoAnswer:
            reasons = ["git did not say in time whether this would lose work. Name the files that you mean."]
        return [Objection("destructive", reason, ask=True) for reason in dict.fromkeys(reasons) if reason]


def _harm(scene: Scene, run: Run) -> str:
    """Why this program is stopped, or nothing."""
    if run.program == "git":
        return git_commands.harm(scene, run)
    return pull_requests.harm(run)


RULES = [Destructive()]
