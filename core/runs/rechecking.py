"""Running a stored run's job again."""

from ..errors import StewardError
from ..repo import Repo
from . import archive, keys, queue, review
from .model import Run

_ELSEWHERE = {
    "steward-gate": "Run the gate again in the Manifests tab, or with `steward manifest check`.",
    "steward-finish": "Run `steward agent finish` again.",
    "steward-health": "Run it again in the Health tab, or with `steward health`.",
    "steward-knowledge": "Run `steward knowledge check` again.",
    "steward-regression": "It ran once, after the merge.",
}


def why_not(key: str) -> str | None:
    producer = keys.of(key).producer
    if producer in (review.PRODUCER, queue.PRODUCER):
        return None
    return _ELSEWHERE.get(producer, f"Only {producer} can make this run again.")


def again(repo: Repo, key: str) -> Run:
    """A pull request's code is not run, and nothing is published."""
    if reason := why_not(key):
        raise StewardError(reason)
    run = archive.get(repo, key)
    if keys.of(key).producer == queue.PRODUCER:
        return queue.survey(repo)[0]
    if isinstance(number := run.scope.get("number"), int):
        return review.pull_request(repo, number, review.Options(recheck=True))
    branch = run.scope.get("branch")
    if worktree := next((each for each in repo.worktrees() if each.branch() == branch), None):
        return review.local(worktree, run.scope.get("base"))
    raise StewardError(
        f"No worktree has {branch} checked out.", "Check it out, and run `steward runs review` there."
    )
