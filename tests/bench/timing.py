"""Timing and reporting for the benchmarks, which are scripts: `python tests/bench/NAME.py`."""

import os
import random
import statistics
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from steward.hooks.agent_shell import AGENT_VARIABLES
from support.project import GIT_CONFIG, Project, stop_engines

# Peers and other programs that the benchmarks install.
TOOLS = Path(os.environ.get("BENCH_TOOLS", Path(__file__).resolve().parents[2] / ".tools"))


@contextmanager
def scratch():
    """A folder to work in, with a scratch HOME. Engines that were started there are stopped."""
    with tempfile.TemporaryDirectory(prefix="steward-bench-", ignore_cleanup_errors=True) as name:
        folder = Path(name).resolve()
        (folder / "home").mkdir()
        (folder / "home/.gitconfig").write_text(GIT_CONFIG)
        for variable in (*AGENT_VARIABLES, "PYTHONDONTWRITEBYTECODE"):
            os.environ.pop(variable, None)
        os.environ.update(HOME=str(folder / "home"), PATH=f"{Project.BIN}{os.pathsep}{os.environ['PATH']}")
        try:
            yield folder
        finally:
            stop_engines(folder)


def seconds(work):
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def side_by_side(cases, rounds=5, warm_up=1):
    """The median seconds of each named function, all run in shuffled order in every round."""
    order = random.Random(0)
    taken = {name: [] for name in cases}
    for _ in range(warm_up + rounds):
        for name in order.sample(list(cases), len(cases)):
            taken[name].append(seconds(cases[name]))
    return {name: statistics.median(times[warm_up:]) for name, times in taken.items()}


class Report:
    """Prints each figure beside its target, and exits 1 if any was missed."""

    def __init__(self):
        self.missed = []

    def figure(self, name, value, unit=""):
        print(f"{name:<66}{value:>10.2f} {unit}", flush=True)

    def at_most(self, name, value, limit, unit=""):
        self._judge(name, value, unit, value <= limit, f"at most {limit:g}")

    def at_least(self, name, value, limit, unit=""):
        self._judge(name, value, unit, value >= limit, f"at least {limit:g}")

    def finish(self):
        sys.exit(f"Missed: {'; '.join(self.missed)}" if self.missed else 0)

    def _judge(self, name, value, unit, met, target):
        self.figure(name, value, f"{unit:<3} {'ok' if met else 'MISSED'} ({target})")
        if not met:
            self.missed.append(name)
