"""Made-up past decisions, to try the console and the commands at scale."""

import random
import time
from collections.abc import Callable, Iterator
from itertools import islice

from ...core import clock
from ...core.journal.segments import Record
from ...core.journal.writer import journal_of
from .stage import Stage

DAYS = 28
CALLS_IN_A_SESSION = 400
_BATCH = 10_000
_HOSTS = {"order": "claude", "billing": "codex", "docs": "gemini"}
_FOLDERS = {"order": "src/order", "billing": "src/billing", "docs": "docs"}
_COMMANDS = (
    "pytest -q",
    "git status --short",
    "ruff check src",
    "rg -n total src/",
    "git diff --stat",
    "make build",
)


def add(stage: Stage, count: int, progress: Callable[[float, float], None]) -> None:
    """Call it before anything else is journalled, so that the journal stays in order of time."""
    decisions = _decisions(stage, count)
    for done in range(0, count, _BATCH):
        progress(done, count)
        journal_of(stage.shop).extend(islice(decisions, _BATCH))


def _decisions(stage: Stage, count: int) -> Iterator[Record]:
    chance, span, names = random.Random(0), DAYS * 86400, list(_HOSTS)
    start = time.time() - 3600 - span
    for number in range(count):
        agent = chance.choice(names)
        call = _call(
            chance, f"{_FOLDERS[agent]}/part_{chance.randrange(500)}.{'md' if agent == 'docs' else 'py'}"
        )
        yield {
            "kind": "decision",
            "time": clock.stamp(start + span * number / count),
            "host": _HOSTS[agent],
            "session": f"past-{agent}-{number // CALLS_IN_A_SESSION}",
            "agent": agent,
            "verdict": "pass",
            "rule": "",
            "reason": "",
            **call,
            "ms": round(0.2 + chance.expovariate(4), 2),
        }


def _call(chance: random.Random, path: str) -> Record:
    roll = chance.random()
    if roll < 0.01:
        path = f"src/payment/{path.rpartition('/')[2]}"
        denial = {"verdict": "deny", "rule": "write-set", "reason": f"{path} is outside the write set."}
        return {"tool": "Write", "action": "write", "subject": path, "writes": [path], **denial}
    if roll < 0.3:
        return {"tool": "Edit", "action": "edit", "subject": path, "writes": [path]}
    if roll < 0.6:
        return {"tool": "Bash", "action": "shell", "subject": chance.choice(_COMMANDS)}
    return {"tool": "Read", "action": "read", "subject": path, "reads": [path]}
