"""One past call, judged again by the rules that need no knowledge of the calls before it."""

import functools
import os
from pathlib import Path
from typing import NamedTuple

from msgspec import structs

from ...core import repo as repos
from ...core.config import Config
from ...core.context import Context
from ...core.journal.segments import Record
from ...core.journal.writer import TEXT_LIMIT
from ...core.masking import MASK
from ...core.repo import Repo
from .. import judging
from ..call import Action, Call, FileChange, FileLook
from ..effects import Write
from ..engine import records
from ..scene import Scene

# Their verdicts rest on who held or had read what at the time, which cannot be had again.
OF_THE_MOMENT = ("worktree", "lease", "briefing", "manifest", "backflow")


class PastCall(NamedTuple):
    worktree: str
    cwd: str
    tool: str
    action: Action | None
    subject: str
    writes: tuple[str, ...]
    reads: tuple[str, ...]

    @classmethod
    def of(cls, record: Record) -> PastCall:
        action, subject = record.get("action"), record.get("subject", "")
        # A command is analysed again, so its paths matter only if text that may have named them was left out.
        whole = action == "shell" and records.LEFT_OUT not in subject
        writes = () if whole else tuple(record.get("writes", ()))
        reads = () if action == "shell" else tuple(record.get("reads", ()))
        place = record.get("worktree", ""), record.get("cwd", "")
        return cls(*place, record.get("tool", ""), action, subject, writes, reads)


class Judgement(NamedTuple):
    outcome: str  # "" if it cannot be judged, for the reason given
    rule: str = ""
    reason: str = ""
    gesture: str = ""


class Rejudge:
    def __init__(self, repo: Repo, config: Config, writable: list[str] | None) -> None:
        self._repo, self._writable = repo, writable
        self._config = structs.replace(
            config, rules=config.rules | dict.fromkeys((*OF_THE_MOMENT, "batching"), "off")
        )
        self._needs_content = config.mode("team") != "off" and any(rule.content for rule in config.team_rules)
        self._scene_in = functools.cache(self._set_scene)
        self.judge = functools.lru_cache(maxsize=20_000)(self._judge)

    def _judge(self, past: PastCall) -> Judgement:
        if past.action is None:
            return Judgement("", reason="It could not be judged at the time either.")
        if (
            len(past.subject) > TEXT_LIMIT
            or max(len(past.writes), len(past.reads)) >= records.PATHS_JOURNALLED
        ):
            return Judgement("", reason="It was too long to be journalled whole.")
        if (scene := self._scene_in(past.worktree)) is None:
            return Judgement("", reason="Its worktree, and with it its write set, is gone.")
        scene.call = _call_of(past, past.action, scene.root)
        scene.effects = effects = judging.effects_of(scene.call, self._config)
        if past.action == "shell" and past.writes:
            _add_recorded_writes(scene, past)
        if MASK in past.subject and (effects.error or any(MASK in write.path for write in effects.writes)):
            return Judgement("", reason="A part of it that matters was masked.")
        opinions = judging.judge(scene)
        if self._needs_content and effects.writes and opinions.outcome != "deny":
            return Judgement("", reason="A team rule matches on content, which the journal does not keep.")
        deciding = opinions.deciding
        reason = " ".join(objection.reason for objection in deciding)
        return Judgement(
            opinions.outcome, deciding[0].rule if deciding else "", reason, records.gesture_of(scene)
        )

    def _set_scene(self, root: str) -> Scene | None:
        worktree = repos.at(Path(root)) if root else self._repo
        if worktree is None and self._writable is None:
            return None
        scene = Scene.empty(worktree or self._repo, self._config)
        if self._writable is not None:
            scene.context = structs.replace(
                scene.context or Context(writable_paths=[]), writable_paths=self._writable
            )
        return scene


def _add_recorded_writes(scene: Scene, past: PastCall) -> None:
    effects = scene.effects
    found = {scene.shown(write.path) for write in effects.writes}
    effects.writes += [
        Write(os.path.join(scene.root, path), past.tool) for path in past.writes if path not in found
    ]
    effects.read_only = False


def _call_of(past: PastCall, action: Action, root: str) -> Call:
    def moved(text: str) -> str:
        return text.replace(past.worktree, root) if past.worktree else text

    call = Call(host="replay", event="PreToolUse", cwd=root, tool=past.tool, action=action)
    if action == "shell":
        call.cwd, call.command = moved(past.cwd) or root, moved(past.subject)
    elif action == "unknown" and past.writes:  # an MCP tool that the config mapped
        call.action = "edit"
    call.changes = [FileChange(path) for path in past.writes]
    call.looks = [
        FileLook(path, names_only=action == "search" and "grep" not in past.tool.lower())
        for path in past.reads
    ]
    return call


_in_worker: Rejudge


def start_worker(repo: Repo, config: Config, writable: list[str] | None) -> None:
    global _in_worker
    _in_worker = Rejudge(repo, config, writable)


def judge_in_worker(calls: list[PastCall]) -> list[Judgement]:
    return [_in_worker.judge(call) for call in calls]
