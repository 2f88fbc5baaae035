"""Judging past calls again under other settings, to try a write set or rule before enforcing it."""

import functools
from collections.abc import Callable
from pathlib import Path

from msgspec import Struct, structs

from ..core import context
from ..core import repo as repos
from ..core.config import Config
from ..core.context import Context
from ..core.errors import StewardError
from ..core.journal import reader, segments
from ..core.journal.segments import Record
from ..core.journal.writer import TEXT_LIMIT
from ..core.masking import MASK
from ..core.repo import Repo
from . import judging
from .call import Call, FileChange, FileLook
from .effects import Effects
from .engine import records
from .rules import registry
from .scene import Scene
from .trail import Trail

_BLOCKED = ("deny", "ask", "released")
# Their verdicts rest on who held or had read what at the time, which cannot be had again.
_OF_THE_MOMENT = ("worktree", "lease", "briefing", "manifest", "backflow")
_PROGRESS_EVERY = 2000


class Replayed(Struct, omit_defaults=True):
    seq: int
    time: str
    agent: str
    tool: str
    subject: str
    was: str
    now: str = ""
    rule: str = ""
    reason: str = ""


class Replay(Struct):
    judged: int = 0
    changed: list[Replayed] = []
    unjudged: list[Replayed] = []


class _Unjudgeable(Exception):
    """The journal does not hold enough of a call."""


def replay(
    repo: Repo,
    config: Config,
    writable: list[str] | None = None,
    since: str = "",
    progress: Callable[[float, float], None] | None = None,
) -> Replay:
    """Judge the journal's calls by `config` and, if given, the write set `writable`, on today's files."""
    result, judge = Replay(), _Judge(repo, config, writable)
    head = segments.read_link(repo.state, segments.HEAD) or segments.START
    for record in reader.records(repo.state, since):
        if record["kind"] != "decision":
            if "tick" in record:
                judge.trail(record).follow(record)
            continue
        try:
            now, rule, reason = judge.again(record)
        except _Unjudgeable as why:
            result.unjudged.append(_replayed(record, reason=str(why)))
            continue
        result.judged += 1
        was = record["verdict"]
        if now != ("deny" if was in _BLOCKED else was):
            result.changed.append(
                _replayed(record, now=now, rule=rule or record.get("rule", ""), reason=reason)
            )
        if progress and not result.judged % _PROGRESS_EVERY:
            progress(record["seq"], head.seq)
    return result


class _Judge:
    def __init__(self, repo: Repo, config: Config, writable: list[str] | None) -> None:
        self._repo, self._writable = repo, writable
        self._config = structs.replace(config, rules=config.rules | dict.fromkeys(_OF_THE_MOMENT, "off"))
        rules = registry.active(self._config).judging
        # Batching depends on the calls before; every other rule gives one call one verdict.
        self._batching = [rule for rule in rules[False] if rule.name == "batching"]
        self._others = {only: [rule for rule in rules[only] if rule.name != "batching"] for only in rules}
        self._needs_content = config.mode("team") != "off" and any(rule.content for rule in config.team_rules)
        self._trails: dict[tuple[str, str], Trail] = {}
        self._worktree = functools.cache(self._find_worktree)
        self._judged = functools.lru_cache(maxsize=20_000)(self._judge_call)

    def trail(self, record: Record) -> Trail:
        who = record.get("session", ""), record.get("subagent", "")
        return self._trails.get(who) or self._trails.setdefault(who, Trail())

    def again(self, record: Record) -> tuple[str, str, str]:
        get = record.get
        if get("verdict") == "error" or "action" not in record:
            raise _Unjudgeable("It could not be judged at the time either.")
        paths = () if record["action"] == "shell" else (*get("writes", ()), "", *get("reads", ()))
        scene, opinions = self._judged(
            get("worktree", ""), get("cwd", ""), get("tool", ""), record["action"], get("subject", ""), paths
        )
        outcome, deciding = opinions.outcome, opinions.deciding
        if outcome != "deny" and get("rule") in _OF_THE_MOMENT and get("verdict") != "pass":
            outcome = "deny" if record["verdict"] in _BLOCKED else record["verdict"]
        if get("session") and "tick" in record and self._batching:
            scene.trail, scene.facts = self.trail(record), {"subject": get("subject", "")}
            records.describe_step(scene, get("key", ""), record["tick"] - get("held_ms", 0) / 1000)
            # Mark F rests on the file's size at the time.
            was_mark_f = get("mark") == "F" and self._config.batching.modes.get("F") != "off"
            scene.call = (
                structs.replace(scene.call, action="edit") if record["action"] == "write" else scene.call
            )
            wasteful = judging.consult(scene, self._batching, "judge")
            if outcome == "pass" and was_mark_f:
                outcome = record["verdict"]
            elif outcome != "deny" and wasteful.deciding:
                outcome, deciding = wasteful.outcome, wasteful.deciding
            rule, mark = (deciding[0].rule, deciding[0].mark) if deciding else ("batching" * was_mark_f, "")
            scene.trail.follow(record | scene.facts | {"verdict": outcome, "rule": rule, "mark": mark})
        return outcome, deciding[0].rule if deciding else "", " ".join(each.reason for each in deciding)

    def _judge_call(
        self, root: str, cwd: str, tool: str, action: str, subject: str, paths: tuple[str, ...]
    ) -> tuple[Scene, judging.Opinions]:
        worktree, given = self._worktree(root)
        here = worktree.root.as_posix()

        def moved(text: str) -> str:
            return text.replace(root, here) if root and root != here else text

        call = Call(host="replay", event="PreToolUse", cwd=moved(cwd) or here, tool=tool, action=action)  # pyright: ignore[reportArgumentType]
        if action == "shell":
            call.command = moved(subject)
        else:
            divider = paths.index("")
            call.changes = [
                FileChange(f"{here}/{path}" if path[0] != "/" else path) for path in paths[:divider]
            ]
            call.looks = [
                FileLook(f"{here}/{path}" if path[0] != "/" else path) for path in paths[divider + 1 :]
            ]
        if len(subject) > TEXT_LIMIT or len(paths) > records.PATHS_JOURNALLED:
            raise _Unjudgeable("It was too long to be journalled whole.")
        scene = Scene(call, judging.effects_of(call, self._config), worktree, self._config)
        scene.context = given
        opinions = judging.consult(scene, self._others[scene.effects.read_only], "judge")
        self._check_complete(scene.effects, subject, opinions)
        return scene, opinions

    def _check_complete(self, effects: Effects, subject: str, opinions: judging.Opinions) -> None:
        if MASK in subject and (effects.error or any(MASK in write.path for write in effects.writes)):
            raise _Unjudgeable("A part of it that matters was masked.")
        if self._needs_content and effects.writes and opinions.outcome != "deny":
            raise _Unjudgeable("A team rule matches on content, which the journal does not keep.")

    def _find_worktree(self, root: str) -> tuple[Repo, Context | None]:
        worktree = repos.at(Path(root)) if root else self._repo
        if worktree is None and self._writable is None:
            raise _Unjudgeable("Its worktree, and with it its write set, is gone.")
        worktree = worktree or self._repo
        try:
            own = context.load(worktree)
        except StewardError:
            own = None
        if self._writable is None:
            return worktree, own
        return worktree, structs.replace(own or Context(writable_paths=[]), writable_paths=self._writable)


def _replayed(record: Record, **outcome: str) -> Replayed:
    known = (record.get(name, "") for name in ("time", "agent", "tool", "subject", "verdict"))
    return Replayed(record["seq"], *known, **outcome)
