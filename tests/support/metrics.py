"""Journals with known counts."""

import time

from steward.core import clock
from steward.core.journal import writer


def call(age=0, verdict="pass", **fields):
    """A decision made `age` seconds ago."""
    made = {
        "kind": "decision",
        "time": clock.stamp(time.time() - age),
        "session": "s1",
        "tool": "Bash",
        "subject": "ls",
    }
    return made | {"verdict": verdict, "rule": "" if verdict == "pass" else "write-set", "ms": 0.4} | fields


def journal(project, records):
    writer.journal_of(project.repo).extend(records)


def days_of_calls(denials):
    """A day of 20 calls for each number of denials, ending yesterday."""
    for day, denied in enumerate(denials):
        for index in range(20):
            age = (len(denials) - day) * 86400 - index
            yield call(
                age,
                "deny" if index < denied else "pass",
                step="same" if index < day else "new",
                ms=0.3 + day % 4 / 10,
            )
