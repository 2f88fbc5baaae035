"""The console beside toolong, on a journal of a million records. Linux only: it reads /proc.

usage: python tests/bench/console.py [RECORDS]
"""

import itertools
import os
import random
import shutil
import statistics
import subprocess
import sys
import threading
import time
from pathlib import Path

import timing

from steward.core.journal import reader, segments
from steward.core.journal.writer import journal_of
from support.project import Project
from support.terminal import Terminal

RECORDS = int(sys.argv[1]) if sys.argv[1:] else 1_000_000
SIZE = (120, 40)
LAUNCHES = 7
APPENDS = 40
FLOOD_SECONDS = 10
IDLE_SECONDS = 35
_numbers = itertools.count()


def install_toolong():
    folder = timing.TOOLS / "toolong"
    if not (folder / "bin/tl").exists():
        subprocess.run([sys.executable, "-m", "venv", folder], check=True)
        subprocess.run([folder / "bin/pip", "install", "-q", "toolong==1.5.0"], check=True)
    return folder / "bin/tl"


def new_subject():
    """A word that occurs nowhere else, and that neither program breaks up to colour it."""
    return "mark" + "".join(chr(97 + int(digit)) for digit in f"{next(_numbers):06}")


def decide(repo, subject):
    fields = {"subject": subject, "agent": "order", "session": "bench", "tool": "Read", "verdict": "pass"}
    journal_of(repo).append("decision", fields)


def copy_newest_line(repo, file):
    line = next(reader.lines_backward(repo.state))[1] + b"\n"
    started = time.perf_counter()
    with open(file, "ab") as flat:
        flat.write(line)
    return started


def peak_megabytes(terminal):
    status = Path(f"/proc/{terminal.process.pid}/status").read_text()
    return int(status.partition("VmHWM:")[2].split()[0]) / 1024


def cpu_seconds(terminal):
    """With that of the programs that it has run."""
    fields = Path(f"/proc/{terminal.process.pid}/stat").read_text().rpartition(")")[2].split()
    return sum(map(int, fields[11:15])) / os.sysconf("SC_CLK_TCK")


def start_up(report, cases):
    taken = {name: [] for name in cases}
    for _ in range(LAUNCHES + 1):
        for name in random.sample(list(cases), len(cases)):
            command, text = cases[name]
            with Terminal(command, size=SIZE) as terminal:
                taken[name].append(1000 * (terminal.expect(text) - terminal.started))
                terminal.process.kill()
    ours, empty, theirs = (statistics.median(times[1:]) for times in taken.values())
    for name, value in zip(cases, (ours, empty, theirs), strict=True):
        report.figure(f"start to newest row: {name}", value, "ms")
    report.at_most("start, against toolong's", ours / theirs, 1, "x")
    report.at_most("start, against ours on an empty journal", ours / empty, 1.25, "x")


def arrivals(report, repo, flat, ours, theirs):
    mine, peer = [], []
    for _ in range(APPENDS):
        subject = new_subject()
        for terminal, taken in ((ours, mine), (theirs, peer)):
            time.sleep(random.uniform(0.2, 0.3))
            terminal.forget()
            if terminal is ours:
                started = time.perf_counter()
                decide(repo, subject)
            else:
                started = copy_newest_line(repo, flat)
            taken.append(1000 * (terminal.expect(subject) - started))
    report.figure("new decision on screen: steward", statistics.median(mine), "ms")
    report.figure("new decision on screen: toolong", statistics.median(peer), "ms")
    report.at_most(
        "new decision, against toolong's", statistics.median(mine) / statistics.median(peer), 0.5, "x"
    )


def answer_time(terminal, keys, text):
    terminal.forget()
    started = time.perf_counter()
    terminal.send(keys)
    return 1000 * (terminal.expect(text) - started)


def flood(repo, seconds):
    started = time.monotonic()
    for number in range(1000 * seconds):
        time.sleep(max(0, started + number / 1000 - time.monotonic()))
        decide(repo, new_subject())


def under_flood(report, repo, ours):
    writer = threading.Thread(target=flood, args=(repo, FLOOD_SECONDS))
    writer.start()
    taken = []
    while writer.is_alive():
        for keys, text in (("k", "paused"), ("G", "following")):
            time.sleep(0.15)
            taken.append(answer_time(ours, keys, text))
    report.figure("a key at 1,000 decisions a second: median", statistics.median(taken), "ms")
    report.at_most("a key at 1,000 decisions a second: slowest", max(taken), 100, "ms")
    time.sleep(1)
    answer_time(ours, "f", "paused")
    flood(repo, 3)
    # While it is paused the console counts what arrives, so the count shows that none was dropped.
    ours.expect("3,000 new")
    report.figure("decisions counted on screen, of 3,000 sent", 3000)
    answer_time(ours, "G", "following")


def searches(report, repo, ours):
    """With the journal in the page cache, as in the other figures: a cold search is as slow as the disk."""
    for segment in segments.segments(repo.state):
        segment.read_bytes()

    def search(words, text):
        taken = answer_time(ours, f"/\x15{words}\r", text)
        time.sleep(0.5)
        answer_time(ours, "\x1b", "following")
        time.sleep(0.5)
        return taken

    report.at_most(
        "filter, first matches: a rule, 1 record in 100", search("rule:write-set", "✗ write-set"), 500, "ms"
    )
    rare = search("payment/part_123.md", "src/payment/part_123.md")
    report.at_most("filter, first matches: a path, 1 record in 150,000", rare, 500, "ms")
    oldest = search("session:past-docs-0 part_", "docs/part_")
    report.at_most("filter, first matches: only the oldest records match", oldest, 500, "ms")
    report.figure(
        "filter to the end: two common words that never meet",
        search("order billing", "Nothing matches"),
        "ms",
    )


def main():
    report, toolong = timing.Report(), install_toolong()
    with timing.scratch() as folder:
        build = ["steward", "demo", "--headless", folder / "demo", "--history", str(RECORDS)]
        shop = Project(subprocess.run(build, check=True, stdout=subprocess.PIPE, text=True).stdout.strip())
        empty, repo, flat = Project.create(folder / "empty"), shop.repo, folder / "journal.jsonl"
        decide(repo, newest := new_subject())
        with open(flat, "wb") as whole:
            for segment in segments.segments(repo.state):
                with open(segment, "rb") as part:
                    shutil.copyfileobj(part, whole)
        report.figure(f"journal of {RECORDS:,} records", flat.stat().st_size / 2**20, "MB")
        cases = {
            "steward": (["steward", "console", shop.root], newest),
            "steward, empty journal": (["steward", "console", empty.root], "No calls yet"),
            "toolong": ([toolong, flat], newest),
        }
        start_up(report, cases)
        with Terminal(cases["steward"][0], size=SIZE) as ours:
            with Terminal(cases["toolong"][0], size=SIZE) as theirs:
                ours.expect(newest)
                theirs.expect(newest)
                time.sleep(8)
                arrivals(report, repo, flat, ours, theirs)
                report.figure("peak memory: toolong", peak_megabytes(theirs), "MB")
            time.sleep(3)
            before = cpu_seconds(ours)
            time.sleep(IDLE_SECONDS)
            report.at_most("CPU when idle", 100 * (cpu_seconds(ours) - before) / IDLE_SECONDS, 1, "%")
            under_flood(report, repo, ours)
            searches(report, repo, ours)
            report.at_most("peak memory: steward", peak_megabytes(ours), 120, "MB")
    report.finish()


if __name__ == "__main__":
    main()
