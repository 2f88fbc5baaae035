"""What the shell analyser costs on usual commands, and its worst time on inputs made to be slow.

`python tests/bench/shell_analyser.py SECONDS` also fuzzes it for that long.
"""

import json
import subprocess
import sys
import time
import timeit
from pathlib import Path

from timing import Report, scratch

from steward.hooks.shell.analyser import analyse
from support.shell_inputs import FIXTURES, LARGE_INPUTS, mutations

USUAL = [
    "ls -la src",
    "go test ./... 2>&1 | tail -5",
    "cat a | grep x > src/out.txt && sed -i s/a/b/ src/b.py",
    "for f in src/order/*.py; do sed -i s/a/b/ $f; done",
    "python3 -c \"open('src/order/a.py', 'w').write('x')\"",
]


def seconds_for(command, folder):
    started = time.thread_time()
    analyse(command, folder)
    return time.thread_time() - started


def fuzz(folder, seconds):
    """The number of inputs tried, the crashes, and the longest time. Inputs are only analysed."""
    count = crashes = longest = 0
    deadline = time.monotonic() + seconds
    for command in mutations(seed=int(time.time())):
        if time.monotonic() > deadline:
            break
        count += 1
        try:
            taken = seconds_for(command, folder)
        except Exception as error:
            crashes += 1
            print(f"{error!r} on {json.dumps(command)[:2000]}", flush=True)
            continue
        if taken > 1:
            print(f"{taken:.1f} s on {json.dumps(command)[:2000]}", flush=True)
        longest = max(longest, taken)
    return count, crashes, longest


with scratch() as base:
    report, folder = Report(), str(Path(base, "repository"))
    subprocess.run(["sh", FIXTURES / "fixture.sh", folder], check=True)
    for command in USUAL:
        timer = timeit.Timer(lambda command=command: analyse(command, folder), timer=time.thread_time)
        report.figure(command, min(timer.repeat(30, 100)) * 1e4, "µs")
    times = {name: seconds_for(make(), folder) for name, make in LARGE_INPUTS.items()}
    for name in sorted(times, key=times.get)[-8:]:
        report.at_most(f"large input: {name}", times[name], 1, "s")
    if sys.argv[1:]:
        count, crashes, longest = fuzz(folder, float(sys.argv[1]))
        report.at_most(f"crashes in {count:,} fuzzed commands", crashes, 0)
        report.at_most("longest of them", longest, 1, "s")
    report.finish()
