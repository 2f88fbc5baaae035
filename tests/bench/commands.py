"""How long the light commands take, start of Python included."""

import subprocess
import sys

from timing import Project, Report, scratch, side_by_side

LIGHT = (
    "--help",
    "--version",
    "engine status",
    "log",
    "release list",
    "rules list",
    "explain -- ls",
    "runs list",
)

with scratch() as folder:
    project = Project.create(folder / "shop")
    project.steward("init", "--writable", "src/")
    for number in range(100):
        project.write_tool(f"{'src' if number % 10 else 'docs'}/{number}")
    cases = {line: lambda line=line: project.steward(*line.split()) for line in LIGHT}
    taken = side_by_side({"python": lambda: subprocess.run([sys.executable, "-c", ""]), **cases}, rounds=15)
    report = Report()
    report.figure("Python alone", 1000 * taken["python"], "ms")
    for line in LIGHT:
        report.at_most(f"steward {line}", 1000 * taken[line], 100, "ms")
    report.finish()
