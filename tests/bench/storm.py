"""20 callers send 10,000 calls while the engine is killed at random."""

import time

from timing import Project, Report, scratch

from support.storm import storm

with scratch() as folder:
    project = Project.create(folder / "shop")
    project.guard("src/")
    started = time.monotonic()
    kills, casualties = storm(project, callers=20, calls=10_000, kill_every_seconds=3)
    report = Report()
    report.figure("10,000 calls, each right and journalled once", time.monotonic() - started, "s")
    report.at_least("engines killed", kills, 5)
    report.figure("calls denied because of a kill", casualties)
    report.finish()
