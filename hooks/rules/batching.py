"""Rule `batching`: calls that could have gone together, each sent in a step of its own."""

import os
from collections.abc import Sequence

from ...core.config import BatchingSettings, Mark
from ...core.releases.request import Objection
from ..scene import Scene
from .rule import Rule
lazy from ...core import memos
lazy from ..trail import Trail

THRESHOLDS: dict[Mark, int] = {"A": 3, "B": 2, "C": 2, "D": 3, "E": 3, "F": 2048, "I": 3}
DOCUMENTS = (".md", ".txt", ".json", ".yaml", ".yml", ".csv")
_ADVICE: dict[Mark, str] = {
    "A": "Read all the files you need in one step.",
    "B": "Read this file once, whole or one wide range.",
    "C": "Send independent edits to one file in one step.",
    "D": "Send all your searches in one step.",
    "E": "Join these commands with && or ; in one call.",
    "F": "Edit this file instead of rewriting it whole.",
    "I": "Make all edits to this file, then check once.",
}
_RESEND = " An identical resend passes."
_STREAKS: dict[str, Mark] = {"read": "A", "search": "D", "look": "E"}


class Batching(Rule):
    name = "batching"
    safety = False

    def judge(self, scene: Scene) -> Sequence[Objection]:
        trail, facts, settings = scene.trail, scene.facts, scene.config.batching
        if trail is None or facts.get("step") == "same" or "resent" in facts:
            return ()
        mark = _mark(scene, trail, settings)
        mode = mark and settings.modes.get(mark, "remind" if mark == "C" else "deny")
        if not mark or mode == "off":
            return ()
        denials, reminders = _spent(scene, trail)
        remind = mode == "remind"
        if reminders >= settings.max_reminders if remind else denials >= settings.max_denials:
            return ()
        return [Objection("batching", _ADVICE[mark] + ("" if remind else _RESEND), remind=remind, mark=mark)]

    def enforced(self, scene: Scene, objections: Sequence[Objection]) -> None:
        denials, reminders = _spent(scene, scene.trail or Trail())
        spent = [denials, reminders + 1] if objections[0].remind else [denials + 1, reminders]
        memos.put(scene.repo, "batching", _who(scene), spent)


def _mark(scene: Scene, trail: Trail, settings: BatchingSettings) -> Mark | None:
    def reaches(mark: Mark, count: int) -> bool:
        return count >= settings.thresholds.get(mark, THRESHOLDS[mark]) and settings.modes.get(mark) != "off"

    kind, subject = scene.facts.get("gesture"), str(scene.facts.get("subject"))
    if scene.call.action == "write" and any(
        reaches("F", _size(write.path) - 1) for write in scene.effects.writes
    ):
        return "F"
    if kind == "edit" and subject == trail.edited:
        if not trail.edited.lower().endswith(DOCUMENTS):
            return "C" if reaches("C", trail.edits + 1) else None
        return "I" if trail.checks and reaches("I", trail.rounds + 1) else None
    if kind != trail.kind or trail.kind not in _STREAKS:
        return None
    if subject in trail.files:
        return "B" if reaches("B", trail.files[subject] + 1) else None
    if subject == trail.cut_short:
        return None
    return _STREAKS[trail.kind] if reaches(_STREAKS[trail.kind], trail.calls + 1) else None


def _size(path: str) -> int:
    try:
        return os.stat(path).st_size if os.path.isfile(path) else 0
    except OSError:
        return 0


def _spent(scene: Scene, trail: Trail) -> tuple[int, int]:
    """The trail reaches back only so far, so a live session's counts are in the store as well."""
    stored = memos.get(scene.repo, "batching", _who(scene), [0, 0]) if scene.session else [0, 0]
    return max(stored[0], trail.denials), max(stored[1], trail.reminders)


def _who(scene: Scene) -> str:
    return f"{scene.call.session}/{scene.call.subagent}"


RULES = [Batching()]
