"""Recording, listing and reviewing, small and large. Ten times the input may take at most 15 times as long."""

import json
import os

from timing import Project, Report, scratch, seconds

from support.forge import TOKEN, MockForge
from support.runs import finding, outside_run, record

with scratch() as folder:
    project, report = Project.create(folder / "shop"), Report()

    def timed(*arguments, **options):
        return seconds(lambda: project.steward("runs", *arguments, **options))

    def recording(count):
        findings = [finding(id=f"F-{index}", message=f"Link {index} is broken") for index in range(count)]
        return timed("record", "-", stdin=json.dumps(outside_run(number=1000 + count, findings=findings)))

    report.figure("record, 1 finding", recording(1), "s")
    small, large = recording(5000), recording(50_000)
    report.figure("record, 50,000 findings", large, "s")
    report.at_most("  against 5,000", large / small, 15, "x")
    for number in range(2000, 7000):
        record(project, outside_run(number=number, next_run={"reason": "waiting", "after_minutes": 10**7}))
    report.figure("list, 5,000 runs", timed("list"), "s")
    report.figure("due, 5,000 runs", timed("due"), "s")

    os.environ["GITHUB_TOKEN"] = TOKEN
    forge = MockForge("github", project)
    forge.push(1)
    report.figure("review and publish, against a mock forge", timed("review", 1, "--publish"), "s")
    report.figure("the same review again", timed("review", 1, "--publish"), "s")
    taken = []
    for count in (500, 5000):
        for number in range(2, count):
            forge.list(number)
        taken.append(timed("queue"))
    report.figure("queue of 5,000", taken[1], "s")
    report.at_most("  against 500", taken[1] / taken[0], 15, "x")
    forge.stop()
    report.finish()
