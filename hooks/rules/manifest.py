"""Rule `manifest`: tells an agent that an Impact Manifest is due, and that one was rejected."""

from collections.abc import Sequence

from ...core import git, memos
from ...core.impact import recognition, reminders
from ...core.releases.request import Objection
from ...core.text import listed
from ..scene import Scene
from . import pushes
from .rule import Rule


class Manifest(Rule):
    name = "manifest"
    safety = False
    writes_only = True
    events = ("SessionStart", "UserPromptSubmit", "PostToolUse")

    def admit(self, scene: Scene) -> Sequence[Objection]:
        if any(map(pushes.is_git_push, scene.effects.runs)):
            return _remind(scene, _unlisted_assets(scene))
        settings, assets = scene.config.manifest, []
        for write in scene.effects.writes:
            path = write.change in ("write", "delete") and not write.tree and scene.inside(write.path)
            if path and reminders.is_asset(scene.repo.root, path, settings, write.content):
                assets.append(path)
        if not assets or reminders.has_manifest(scene.repo):
            return ()
        is_first = memos.first_time(scene.repo, "manifest-due", f"{scene.root} {scene.repo.branch()}")
        return _remind(scene, assets) if is_first else ()

    def notice(self, scene: Scene) -> Sequence[Objection]:
        # Of all tool calls, only git can bring a review file from another clone.
        if scene.call.event == "PostToolUse" and not any(run.program == "git" for run in scene.effects.runs):
            return ()
        return [Objection("manifest", text, remind=True) for text in reminders.unheard_rejections(scene.repo)]


def _unlisted_assets(scene: Scene) -> list[str]:
    """What the push would send with no manifest."""
    if reminders.has_manifest(scene.repo):
        return []
    root, settings = scene.repo.root, scene.config.manifest
    fork, changed = pushes.changed_since_fork(scene)

    def was_asset(path: str) -> bool:
        deleted = not (root / path).exists()
        return deleted and bool(
            recognition.kind_of(path, lambda: git.blob(root, fork, path) or b"", settings)
        )

    return [path for path in changed if reminders.is_asset(root, path, settings) or was_asset(path)]


def _remind(scene: Scene, assets: list[str]) -> Sequence[Objection]:
    return [Objection("manifest", reminders.due(scene.repo, listed(assets)), remind=True)] if assets else ()


RULES = [Manifest()]
