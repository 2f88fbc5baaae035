"""A loop's last result, kept so that the next one can say what is new, resolved and unchanged."""

import contextlib
import time
from collections import defaultdict
from pathlib import Path
from typing import Literal

import msgspec
from msgspec import Struct

from .. import clock, files
from ..runs.model import Finding
from .subject import Subject

Loop = Literal["daily", "weekly"]
LOOPS: tuple[Loop, ...] = ("daily", "weekly")
PERIOD_MINUTES: dict[Loop, int] = {"daily": 24 * 60, "weekly": 7 * 24 * 60}
# Schedulers start late, and that is no alarm.
GRACE_MINUTES = 120
TREND_POINTS = 60
# In a hub's outputs/, what `--commit` shares with every checkout.
SHARED = "history"


class Point(Struct, array_like=True):
    time: str
    findings: int
    blocking: int


class Summary(Struct):
    """The head of a result, which can be read without its findings."""

    version: Literal[1]
    loop: Loop
    run: str
    as_of: str
    decision: str
    report: str  # its file's name
    pages: int
    trend: list[Point]

    @property
    def overdue(self) -> bool:
        return time.time() - clock.epoch(self.as_of) > 60 * (PERIOD_MINUTES[self.loop] + GRACE_MINUTES)


class Result(Summary):
    findings: list[Finding]
    resolved: list[Finding]
    limitations: list[str]


def latest(subject: Subject, loop: Loop) -> Result | None:
    return _newest(subject, loop, Result)


def summary(subject: Subject, loop: Loop) -> Summary | None:
    return _newest(subject, loop, Summary)


def is_damaged(subject: Subject, loop: Loop) -> bool:
    """The loop has run, but no result can be read. Running it again mends that."""
    return any(path.exists() for path in _files(subject, loop)) and summary(subject, loop) is None


def save(subject: Subject, result: Result) -> None:
    files.write_atomic(subject.state / f"{result.loop}.json", msgspec.json.encode(result))


def report_path(subject: Subject, result: Summary) -> Path:
    name = Path(result.report).name
    shared = subject.reports / SHARED / name
    return shared if shared.exists() and not (subject.reports / name).exists() else subject.reports / name


def compare(findings: list[Finding], before: list[Finding]) -> list[Finding]:
    """Mark each finding new or unchanged, and return those that are gone. A line that moved changes nothing."""
    left: dict[tuple[object, ...], list[Finding]] = defaultdict(list)
    for finding in reversed(before):
        left[finding.check, finding.path, finding.message].append(finding)
    for finding in findings:
        same = left.get((finding.check, finding.path, finding.message))
        finding.change = "unchanged" if same and same.pop() else "new"
    return [
        msgspec.structs.replace(each, change="resolved") for gone in left.values() for each in reversed(gone)
    ]


def _newest[Read: (Summary, Result)](subject: Subject, loop: Loop, model: type[Read]) -> Read | None:
    found: list[Read] = []
    for path in _files(subject, loop):
        with contextlib.suppress(OSError, ValueError, msgspec.DecodeError):
            result = msgspec.json.decode(path.read_bytes(), type=model)
            clock.epoch(result.as_of)
            found.append(result)
    return max(found, key=lambda result: result.as_of, default=None)


def _files(subject: Subject, loop: Loop) -> list[Path]:
    """This clone's own result, and one that a CI job committed to the hub."""
    shared = [subject.reports / SHARED] if subject.hub and subject.whole_repository else []
    return [folder / f"{loop}.json" for folder in (subject.state, *shared)]
