"""Rule `backflow`: keeps the hub in step in the background, and reminds an agent to give back what it learned."""

from collections.abc import Sequence

from ...core import git
from ...core.knowledge.hub import background, layout, reminder
from ...core.releases.request import Objection
from ..effects import Run
from ..scene import Scene
from .rule import Rule

_GIT_OPTIONS_WITH_VALUES = ("-C", "-c", "--git-dir", "--work-tree", "--namespace")


class Backflow(Rule):
    name = "backflow"
    summary = "Reminds an agent, at a branch's first `git push`, to send what it learned to the hub."
    safety = False
    writes_only = True
    events = ("SessionStart", "PostToolUse")

    def admit(self, scene: Scene) -> Sequence[Objection]:
        if not (scene.config.hub.url and any(map(_is_git_push, scene.effects.runs))):
            return ()
        if any(map(_is_hub_push, scene.effects.runs)) or not reminder.is_due(scene.repo):
            return ()
        text = reminder.take(scene.repo, _changed_paths(scene))
        return [Objection("backflow", text, remind=True)] if text else ()

    def notice(self, scene: Scene) -> Sequence[Objection]:
        if not scene.config.hub.url:
            return ()
        # A sandboxed `hub push` can only stage. The engine is outside, and sends it on.
        staged = any(map(_is_hub_push, scene.effects.runs)) and layout.staged_files(scene.repo.root)
        if staged or scene.call.event == "SessionStart":
            background.start(scene.repo)
        return ()


def _is_git_push(run: Run) -> bool:
    if run.program != "git":
        return False
    words = iter(run.args)
    for word in words:
        if word in _GIT_OPTIONS_WITH_VALUES:
            next(words, None)
        elif not (word or "").startswith("-"):
            return word == "push"
    return False


def _is_hub_push(run: Run) -> bool:
    return run.program == "steward" and "hub" in run.args and "push" in run.args


def _changed_paths(scene: Scene) -> list[str]:
    """What differs from where the work began. The same command may commit it before it pushes."""
    root = scene.repo.root
    starts = ("@{upstream}", scene.context and scene.context.base_commit)
    base = git.base_ref(root, scene.config.base_branch)
    forks = (git.ask(root, "merge-base", "HEAD", start) for start in (base, *starts) if start)
    head = git.commit_of(root, "HEAD")
    fork = next((commit for commit in forks if commit not in (None, head)), "HEAD")
    changed = git.names(root, "diff", "--name-only", "-z", str(fork), "--")
    return changed + git.names(root, "ls-files", "-z", "--others", "--exclude-standard")


RULES = [Backflow()]
