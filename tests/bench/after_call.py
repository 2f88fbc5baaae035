"""The hooks around a shell command in a repository of 100,000 files, beside one `git status` there."""

import itertools
import os
import re
import subprocess
from pathlib import Path

from timing import Report, scratch, seconds, side_by_side

from steward.hooks.engine import control
from support.agents import Call, breached
from support.project import Project

FILES = int(os.environ.get("BENCH_FILES", 100_000))
_numbers = itertools.count()


def repository(root, files):
    """Ten files to a folder, which is about what large repositories have."""
    project = Project.create(root)
    project.guard("src/", config="rules: {batching: off}\n")
    project.git("config", "gc.auto", "0")
    project.commit({f"lib/{n // 1000}/{n // 10 % 100}/file{n}.py": f"{n % 50}\n" for n in range(files)})
    return project


def around(project, command, writes=None):
    def both_hooks():
        call = Call(project, "Bash", {"command": command})
        if writes:
            project.write({writes: f"{next(_numbers)}\n"})
        call.end()

    return both_hooks


def main():
    report = Report()
    with scratch() as folder:
        large, tiny = repository(folder / "large", FILES), repository(folder / "tiny", 10)
        for project in (large, tiny):
            project.git("status")
            project.read_tool("src/a")
        report.figure(
            "First opaque command, which starts the watcher", seconds(around(large, "make")) * 1000, "ms"
        )
        cases = {
            "git status": lambda: subprocess.run(["git", "status"], cwd=large.root, capture_output=True),
            "opaque command that changes nothing": around(large, "make"),
            "opaque command that writes a file": around(large, "make", "src/a"),
            "read-only command": around(large, "ls -la src"),
            "read-only command, tiny repository": around(tiny, "ls -la src"),
        }
        taken = side_by_side(cases, rounds=40)
        for name, value in taken.items():
            report.figure(name, value * 1000, "ms")
        for name in list(cases)[1:3]:
            report.at_most(f"{name} / git status", taken[name] / taken["git status"], 1, "x")
        # Equal work, so the allowance is for noise alone.
        ratio = taken["read-only command"] / taken["read-only command, tiny repository"]
        report.at_most("read-only command, large / tiny", ratio, 1.1, "x")
        report.figure(
            "Opaque command with a breach", seconds(around(large, "make", "lib/0/0/file0.py")) * 1000, "ms"
        )
        assert breached(large) == ["lib/0/0/file0.py"]
        status = Path(f"/proc/{control.pid_of(large.repo)}/status").read_text()
        report.at_most("Engine's peak memory", int(re.findall(r"VmHWM:\s*(\d+)", status)[0]) / 1024, 60, "MB")
        os.environ["STEWARD_RESIDENT"] = "0"
        control.stop(large.repo)
        report.figure("Opaque command, one-shot engine", seconds(around(large, "make")) * 1000, "ms")
    report.finish()


if __name__ == "__main__":
    main()
