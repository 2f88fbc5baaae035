"""The whole journal, judged again in order."""

import itertools
import os
from collections import defaultdict, deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor

from msgspec import Struct

from ...core.config import Config
from ...core.journal import reader, segments
from ...core.journal.segments import Record
from ...core.repo import Repo
from ..engine import records
from ..rules.batching import Batching
from ..scene import Scene
from ..trail import Trail
from . import rejudging
from .rejudging import OF_THE_MOMENT, Judgement, PastCall

BATCH = 1000
MAX_WORKERS = 8
_BLOCKED = ("deny", "ask", "released")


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


def replay(
    repo: Repo,
    config: Config,
    writable: list[str] | None = None,
    since: str = "",
    progress: Callable[[float, float], None] | None = None,
) -> Replay:
    """Judge the journal's calls by `config` and, if given, the write set `writable`, on today's files."""
    result, streaks = Replay(), _Streaks(repo, config)
    head = segments.read_link(repo.state, segments.HEAD) or segments.START
    for batch, judgements in _judged_batches(repo, config, writable, since):
        for record in batch:
            if record["kind"] != "decision":
                streaks.trail(record).follow(record)
            elif (judgement := next(judgements)).outcome:
                result.judged += 1
                was = "deny" if record["verdict"] in _BLOCKED else record["verdict"]
                if judgement.outcome != "deny" and _cannot_recur(record, config):
                    judgement = judgement._replace(outcome=was, rule=record["rule"])
                now, rule, reason, _ = streaks.judge(record, judgement)
                if now != was:
                    result.changed.append(
                        _replayed(record, now=now, rule=rule or record["rule"], reason=reason)
                    )
            else:
                result.unjudged.append(_replayed(record, reason=judgement.reason))
        if progress:
            progress(batch[-1]["seq"], head.seq)
    return result


def _judged_batches(
    repo: Repo, config: Config, writable: list[str] | None, since: str
) -> Iterator[tuple[list[Record], Iterator[Judgement]]]:
    """Records in order, with the judgement of each call among them. A long journal uses every core."""
    events = (
        each for each in reader.records(repo.state, since) if each["kind"] == "decision" or "tick" in each
    )
    batches = iter(lambda: list(itertools.islice(events, BATCH)), [])
    first = next(batches, [])
    if len(first) < BATCH:
        if first:
            yield first, map(rejudging.Rejudge(repo, config, writable).judge, _calls_in(first))
        return
    workers = min(os.cpu_count() or 1, MAX_WORKERS)
    with ProcessPoolExecutor(
        workers, initializer=rejudging.start_worker, initargs=(repo, config, writable)
    ) as pool:
        waiting: deque[tuple[list[Record], Future[list[Judgement]]]] = deque()
        for batch in itertools.chain([first], batches):
            waiting.append((batch, pool.submit(rejudging.judge_in_worker, _calls_in(batch))))
            if len(waiting) > 2 * workers:
                done, judgements = waiting.popleft()
                yield done, iter(judgements.result())
        yield from ((done, iter(judgements.result())) for done, judgements in waiting)


def _calls_in(batch: list[Record]) -> list[PastCall]:
    return [PastCall.of(record) for record in batch if record["kind"] == "decision"]


def _cannot_recur(record: Record, config: Config) -> bool:
    """Whether the verdict rested on a state that is gone, such as a lease or a file's size, and so stands."""
    rule = record.get("rule")
    size_counted = record.get("mark") == "F" and config.batching.modes.get("F") != "off"
    return bool(rule) and (rule in OF_THE_MOMENT or size_counted) and config.mode(rule) == "enforce"


class _Streaks:
    """The batching rule, which judges a call by the verdicts that the calls before it would have had."""

    def __init__(self, repo: Repo, config: Config) -> None:
        self._scene = Scene.empty(repo, config)
        self._rule = Batching() if config.mode("batching") == "enforce" else None
        self._trails: defaultdict[tuple[str, str], Trail] = defaultdict(Trail)

    def trail(self, record: Record) -> Trail:
        return self._trails[record.get("session", ""), record.get("subagent", "")]

    def judge(self, record: Record, judgement: Judgement) -> Judgement:
        if not (self._rule and record.get("session") and "tick" in record):
            return judgement
        scene, key = self._scene, record.get("key", "")
        scene.trail = trail = self.trail(record)
        scene.facts = facts = {"subject": record.get("subject", ""), "gesture": judgement.gesture}
        records.describe_step(scene, key, record["tick"] - record.get("held_ms", 0) / 1000)
        if judgement.outcome != "deny":
            for objection in self._rule.judge(scene):
                judgement = Judgement(
                    "remind" if objection.remind else "deny", objection.rule, objection.reason
                )
        facts.update(
            kind="decision", key=key, tick=record["tick"], verdict=judgement.outcome, rule=judgement.rule
        )
        trail.follow(facts)
        return judgement


def _replayed(record: Record, **outcome: str) -> Replayed:
    known = (record.get(name, "") for name in ("time", "agent", "tool", "subject", "verdict"))
    return Replayed(record["seq"], *known, **outcome)
