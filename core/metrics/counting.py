"""Counting journal records."""

from collections import Counter
from collections.abc import Sequence

import msgspec
from msgspec import Struct

GATES = ("steward-gate", "steward-finish")
_HOOK_KINDS = ("decision", "result", "event")


class _Observed(Struct):
    rule: str = ""


class Line(Struct, gc=False):
    """The fields of a record that any metric reads."""

    kind: str
    time: str
    ms: float | None = None
    verdict: str | None = None
    rule: str | None = None
    mark: str | None = None
    resent: str | None = None
    step: str | None = None
    session: str | None = None
    subagent: str | None = None
    observed: list[_Observed] | None = None
    source: str | None = None
    event: str | None = None
    producer: str | None = None
    decision: str | None = None
    ci: str | None = None
    branch: str | None = None
    base: str | None = None
    agent: str | None = None


decode = msgspec.json.Decoder(Line).decode


class Attempt(Struct, array_like=True):
    """One gate or CI result of a branch."""

    time: str
    branch: str
    by_agent: bool
    passed: bool


class Tally(Struct, array_like=True):
    """What a stretch of the journal holds."""

    first: str
    last: str
    records: int
    hook_runs: int = 0
    failures: int = 0
    calls: int = 0
    together: int = 0
    blocked: int = 0
    rules: dict[tuple[str, str], int] = {}  # by rule and verdict
    marks: dict[tuple[str, str], int] = {}  # by batching mark and what became of the call
    latency: dict[float, int] = {}  # by milliseconds, to two digits
    attempts: list[Attempt] = []


class Counting:
    """Counts consecutive stretches, remembering what spans two of them."""

    def __init__(self) -> None:
        self._in_group: dict[tuple[str | None, str | None], bool] = {}
        self._errors_awaiting_alert = 0

    def tally(self, lines: Sequence[Line]) -> Tally:
        times = [line.time for line in lines]
        tally = Tally(min(times), max(times), len(lines))
        hooks = [line for line in lines if line.kind in _HOOK_KINDS]
        tally.hook_runs = len(hooks)
        for ms, count in Counter([line.ms for line in hooks if line.ms is not None]).items():
            _add(tally.latency, float(f"{ms:.2g}"), count)
        self._count_calls([line for line in hooks if line.kind == "decision"], tally)
        for line in lines if len(hooks) < len(lines) else ():
            if line.kind == "alert":
                self._count_alert(line, tally)
            elif line.kind == "run" and (attempt := _attempt(line)):
                tally.attempts.append(attempt)
        return tally

    def _count_calls(self, calls: list[Line], tally: Tally) -> None:
        tally.calls = len(calls)
        for call in calls:
            who, joins = (call.session, call.subagent), call.step == "same"
            if joins:  # the call that opened the step is known to be part of one only now
                tally.together += 1 if self._in_group.get(who, True) else 2
            self._in_group[who] = joins
            if call.verdict != "pass":
                self._count_objection(call, tally)
            if call.resent:
                _add(tally.marks, (call.resent, "resent"))
            for observed in call.observed or ():
                _add(tally.rules, (observed.rule, "observed"))

    def _count_objection(self, call: Line, tally: Tally) -> None:
        verdict = call.verdict or ""
        tally.blocked += verdict == "deny"
        if verdict == "error":
            tally.failures += 1
            self._errors_awaiting_alert += 1
        elif call.rule:
            _add(tally.rules, (call.rule, verdict))
        if call.rule == "batching" and call.mark:
            _add(tally.marks, (call.mark, verdict))

    def _count_alert(self, alert: Line, tally: Tally) -> None:
        if alert.event == "PreToolUse" and self._errors_awaiting_alert:
            self._errors_awaiting_alert -= 1
            return
        tally.failures += 1
        # When only a rule has failed, the hook run has a record of its own too.
        tally.hook_runs += alert.source != "rule"


def _attempt(run: Line) -> Attempt | None:
    if not run.branch or run.branch == (run.base or "").removeprefix("origin/"):
        return None
    # A run that could not finish says nothing about the branch.
    if run.producer in GATES and run.decision != "incomplete":
        return Attempt(run.time, run.branch, bool(run.agent), run.decision == "pass")
    if run.ci in ("success", "failure"):
        return Attempt(run.time, run.branch, bool(run.agent), run.ci == "success")
    return None


def _add(counts: dict, key: object, count: int = 1) -> None:
    counts[key] = counts.get(key, 0) + count
