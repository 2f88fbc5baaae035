"""Replaying and verifying a long journal of varied calls."""

import json
import random

from timing import Project, Report, scratch, seconds

from steward.core.journal.writer import journal_of

CALLS = 100_000
COMMANDS = (
    "ls -la src/m{n}",
    "cat src/m{n}.py | grep -n total > src/out{n}.txt && sed -i s/a/b/ src/b.py",
    "cd src && python -m pytest tests/test_{n}.py -q 2>&1 | tail -20",
    "git diff --stat HEAD~{n}",
    "rg -n 'def name_{n}' src docs",
    "mkdir -p docs/d{n} && cp src/a docs/d{n}/",
)


def past_calls(root):
    chance = random.Random(0)
    for n in range(CALLS):
        path = f"{chance.choice(['src', 'docs'])}/part{n % 50}/file{n}.py"
        call = chance.choice(
            [
                {"tool": "Bash", "action": "shell", "subject": chance.choice(COMMANDS).format(n=n)},
                {"tool": "Read", "action": "read", "subject": path, "reads": [path]},
                {"tool": "Edit", "action": "edit", "subject": path, "writes": [path]},
            ]
        )
        who = {"host": "claude", "session": f"s{n // 500}", "agent": "agent-1", "worktree": str(root)}
        yield {
            "kind": "decision",
            **who,
            **call,
            "key": str(n),
            "verdict": "pass",
            "rule": "",
            "tick": n * 1.0,
        }


with scratch() as folder:
    project = Project.create(folder / "shop")
    project.guard(".")
    journal_of(project.repo).extend(past_calls(project.root))
    report, results = Report(), []
    taken = seconds(lambda: results.append(project.steward("replay", "--writable", "src/", "--json").stdout))
    report.at_most(f"replay of {CALLS:,} calls, no two alike", taken, 10, "s")
    report.at_least("calls judged", json.loads(results[0])["judged"], CALLS)
    report.figure("log verify", seconds(lambda: project.steward("log", "verify")), "s")
    report.figure("log --json", seconds(lambda: project.steward("log", "--json")), "s")
    report.figure("log", seconds(lambda: project.steward("log")), "s")
    report.finish()
