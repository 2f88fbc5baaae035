"""`steward metrics` on a journal of a million records: cold, warm, after growth and after a prune."""

import random
import resource
import time

from timing import Project, Report, scratch, seconds

from steward.core import clock
from steward.core.journal import writer

RECORDS = 1_000_000
DAYS = 90


def records(count, days):
    chance, start = random.Random(0), time.time() - days * 86400
    for index in range(count):
        who = chance.randrange(8)
        record = {
            "kind": "result",
            "time": clock.stamp(start + index / count * days * 86400),
            "host": "claude",
        }
        record |= {"session": f"session-{who}", "agent": f"agent-{who}", "worktree": f"/home/dev/shop-{who}"}
        record |= {
            "call": f"toolu_{index // 2:024d}",
            "key": f"{chance.getrandbits(128):032x}",
            "tool": "Bash",
        }
        record |= {
            "subject": f"pytest tests/test_{index % 500}.py -q",
            "ms": round(chance.lognormvariate(-1, 0.6), 2),
        }
        if index % 2 == 0:
            rule = chance.choice(("write-set", "batching", "lease")) if chance.random() < 0.05 else ""
            record |= {"kind": "decision", "verdict": "deny" if rule else "pass", "rule": rule, "reason": ""}
            record["step"] = chance.choice(("new", "same"))
        yield record


with scratch() as folder:
    project, report = Project.create(folder / "shop"), Report()
    journal = writer.journal_of(project.repo)
    journal.extend(records(RECORDS, DAYS))

    def metrics(*options):
        return seconds(lambda: project.json("metrics", *options))

    report.at_most(f"first call, {RECORDS:,} records over {DAYS} days", metrics(), 10, "s")
    report.figure("peak memory", resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024, "MB")
    assert project.json("metrics")["hook_execution"]["sample_size"] == RECORDS
    report.at_most("second call", metrics(), 1, "s")
    report.at_most("another period (--since 7d)", metrics("--since", "7d"), 1, "s")
    journal.extend(records(1000, 0))
    report.at_most("after 1,000 more records", metrics(), 1, "s")
    project.steward("log", "prune", "--before", clock.from_user("60d")[:10])
    report.at_most("after pruning a third", metrics(), 1, "s")
    report.finish()
