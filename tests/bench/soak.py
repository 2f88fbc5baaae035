"""20 agents in 20 worktrees and two consoles, with the engine and the consoles killed at random.

Usage: soak.py [MINUTES], 30 by default. The engine is spared for the last third, to show whether its memory grows.
"""

import collections
import itertools
import random
import re
import statistics
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from timing import Project, Report, scratch

from steward.core.journal import verify
from steward.hooks.engine import control
from support.storm import killing
from support.terminal import Terminal

AGENTS = 20
SECONDS = 60 * float(sys.argv[1] if sys.argv[1:] else 30)
started = time.monotonic()


def progress():
    return (time.monotonic() - started) / SECONDS


def megabytes(pid):
    return int(re.search(r"VmRSS:\s+(\d+)", Path(f"/proc/{pid}/status").read_text())[1]) / 1024


def work(agent, name):
    """Returns each call's id, whether its path is the agent's own, and the reply."""
    chance, sent = random.Random(name), []
    for number in itertools.takewhile(lambda _: progress() < 1, itertools.count()):
        own = chance.random() < 0.97
        path = agent.root / f"{f'src/{name}' if own else 'docs'}/{number % 20}.py"
        text = f"value = {number}\n"
        tool = chance.choice(
            [
                ("Write", {"file_path": str(path), "content": text}),
                ("Bash", {"command": f"echo {number} > {path}"}),
            ]
        )
        who = {"session_id": name, "tool_use_id": f"{name}-{number}"}
        reply = agent.tool(*tool, **who)
        sent.append((who["tool_use_id"], own, reply))
        if reply.decision == "pass":
            path.parent.mkdir(exist_ok=True)
            path.write_text(text)
            agent.tool(*tool, event="PostToolUse", **who)
        time.sleep(chance.uniform(0.2, 1.4))
    return sent


def watch(project, lifetime, memory):
    """A steward who keeps pressing `a`, in a console that is killed after each `lifetime()` seconds."""
    while progress() < 1:
        with Terminal(["steward", "console", "--tab", "inbox"], cwd=project.root) as console:
            until = time.monotonic() + lifetime()
            while time.monotonic() < until and progress() < 1:
                time.sleep(1.3)
                assert console.process.poll() is None, console.output[-3000:]
                console.send("a")
                console.forget()
                memory.append((progress(), megabytes(console.process.pid)))
            console.process.kill()


def faults(project, calls):
    decisions = collections.defaultdict(list)
    for record in project.journal("decision"):
        decisions[record.get("call")].append(record)
    approvals = {each["request"]: each for each in project.journal("request") if each["status"] == "approved"}
    found = collections.Counter()
    for call, own, reply in calls:
        records = decisions[call]
        if len(records) != 1:
            found["lost or doubled records"] += (
                bool(records) or "write set" in reply.reason or reply.decision == "pass"
            )
        elif records[0]["verdict"] == "released":
            approval = approvals.pop(records[0]["request"], {})
            same = all(approval.get(field) == records[0][field] for field in ("subject", "worktree"))
            found["approvals used twice or on another call"] += not same
            found["released"] += 1
        elif records[0]["verdict"] == "error":
            found["errors"] += 1
            found["wrong verdicts"] += reply.decision != "deny"
        elif records[0]["rule"] != "batching" and (reply.decision == "pass") != own:
            found["wrong verdicts"] += 1
            print("Wrong:", reply, records[0])
    return found


def growth(samples, since):
    """From the second quarter of the samples to the last, in MB."""
    sizes = [size for at, size in samples if at > since]
    quarter = len(sizes) // 4
    return statistics.median(sizes[-quarter:]) - statistics.median(sizes[quarter : 2 * quarter])


with scratch() as folder:
    project = Project.create(folder / "shop")
    project.steward("init")
    project.write({".steward/config.yaml": "hold_seconds: 20"})
    project.commit()
    names = [f"a{number}" for number in range(AGENTS)]
    agents = [
        Project(project.json("agent", "new", name, "--writable", f"src/{name}/")["path"]) for name in names
    ]
    engine_memory, console_memory, started = [], [], time.monotonic()

    def victim():
        pid = control.pid_of(project.repo)
        return pid if progress() < 2 / 3 else None

    with killing(victim, every_seconds=20) as kills, ThreadPoolExecutor(AGENTS + 2) as pool:
        consoles = [
            pool.submit(watch, project, lambda: random.uniform(10, 90), []),
            pool.submit(
                watch,
                project,
                lambda: random.uniform(10, 90) if progress() < 0.2 else SECONDS,
                console_memory,
            ),
        ]
        working = [pool.submit(work, agent, name) for agent, name in zip(agents, names, strict=True)]
        while not threading.Event().wait(2) and progress() < 1:
            if progress() > 0.7 and (pid := control.pid_of(project.repo)):
                engine_memory.append((progress(), megabytes(pid)))
        calls = [call for each in working for call in each.result()]
        for console in consoles:
            console.result()

    report, found = Report(), faults(project, calls)
    report.figure("calls", len(calls))
    report.at_least("engines killed", len(kills), 1)
    report.at_least("calls released from a console", found["released"], 1)
    report.figure("calls denied with an error", found["errors"])
    for fault in ("wrong verdicts", "lost or doubled records", "approvals used twice or on another call"):
        report.at_most(fault, found[fault], 0)
    report.at_most("breaks in the chain", not verify.verify(project.repo.state).ok, 0)
    report.at_most("alerts", len(project.journal("alert")), found["errors"])
    report.at_most("engine's memory at the end", engine_memory[-1][1], 60, "MB")
    report.at_most("engine's growth", growth(engine_memory, 0.7), 2, "MB")
    report.at_most("console's memory at the end", console_memory[-1][1], 120, "MB")
    report.at_most("console's growth", growth(console_memory, 0.3), 3, "MB")
    report.finish()
