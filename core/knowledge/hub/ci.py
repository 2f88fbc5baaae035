"""CI jobs that digest on every push, and that run the health loops on a schedule."""

import json
from pathlib import Path
from typing import NamedTuple

from ... import files as disk
from ...impact import ci as gate_jobs
from ...impact.ci import GITLAB_MAIN

_GITHUB = """\
# Written by steward.
name: {name}
on:
{trigger}
  workflow_dispatch:
permissions:
  contents: {access}
jobs:
  {name}:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    env:
      STEWARD_SOURCE: ${{{{ vars.STEWARD_SOURCE }}}}
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 0
      - uses: actions/setup-python@v7
        with:
          python-version: "3.15"
      - name: Install steward
        run: |
{install}
      - run: {command}
"""
_GITLAB = """\
# Written by steward.
{name}:
  stage: {stage}
  image: python:3.15
  needs: []
  timeout: 20 minutes
  variables:
    GIT_DEPTH: "0"
  rules:
    - if: {trigger}
  script:
    - |
{install}
    - {command}
"""
_ALLOW_PUSHES = {
    "github": "If the default branch is protected, let GitHub Actions push to it.",
    "gitlab": "In Settings > CI/CD > Job token permissions, allow Git push requests to the repository.",
}


class Job(NamedTuple):
    name: str
    command: str
    branch: str = ""  # it runs on every push to this branch,
    cron: str = ""  # or else at these times, in UTC
    pushes: bool = True


def files(root: Path, forge: str, jobs: list[Job]) -> tuple[dict[str, str], list[str]]:
    """Each file's text by its path, and the steps that a person must take on the forge."""
    steps = [gate_jobs.SOURCE_HINT]
    if any(job.pushes for job in jobs):
        steps.append(_ALLOW_PUSHES[forge])
    if forge == "github":
        return {path_of(forge, job): _for_github(job) for job in jobs}, steps
    main = disk.read_text(root / GITLAB_MAIN) if (root / GITLAB_MAIN).exists() else ""
    texts = {path_of(forge, job): _for_gitlab(job, gate_jobs.stage_in(main)) for job in jobs}
    for path in texts:
        main = gate_jobs.with_include(main, path)
    steps += [
        f"In Build > Pipeline schedules, add `{job.cron}` with the variable STEWARD_JOB={job.name}."
        for job in jobs
        if job.cron
    ]
    return texts | {GITLAB_MAIN: main}, steps


def path_of(forge: str, job: Job) -> str:
    return f"{'.github/workflows' if forge == 'github' else '.gitlab/ci'}/{job.name}.yml"


def _for_github(job: Job) -> str:
    on_push = f"  push:\n    branches: [{json.dumps(job.branch)}]"
    trigger = f'  schedule:\n    - cron: "{job.cron}"' if job.cron else on_push
    access = "write" if job.pushes else "read"
    return _GITHUB.format(
        name=job.name, trigger=trigger, access=access, install=_install(10), command=job.command
    )


def _for_gitlab(job: Job, stage: str) -> str:
    on_push = '$CI_PIPELINE_SOURCE == "push" && $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH'
    trigger = f'$CI_PIPELINE_SOURCE == "schedule" && $STEWARD_JOB == "{job.name}"' if job.cron else on_push
    return _GITLAB.format(
        stage=json.dumps(stage), name=job.name, trigger=trigger, install=_install(6), command=job.command
    )


def _install(indent: int) -> str:
    return "\n".join(" " * indent + line for line in gate_jobs.INSTALL)
