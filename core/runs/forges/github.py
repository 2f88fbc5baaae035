"""GitHub and GitHub Enterprise Server."""

import os
from datetime import datetime
from urllib.parse import quote

from msgspec import Struct

from .forge import Build, BuildState, Comment, Forge, Pull, Review, time_of

_STATES: dict[str | None, BuildState] = {
    **dict.fromkeys(("success", "neutral", "warning"), "success"),
    **dict.fromkeys(("failure", "error", "timed_out", "action_required", "startup_failure"), "failure"),
    "skipped": "skipped",
}


class _User(Struct):
    login: str


class _Label(Struct):
    name: str


class _Side(Struct):
    ref: str
    sha: str = ""
    label: str | None = None


class _Pull(Struct):
    number: int
    state: str
    head: _Side
    base: _Side
    title: str = ""
    user: _User | None = None
    draft: bool = False
    labels: list[_Label] | None = None
    created_at: datetime | None = None
    updated_at: datetime | None = None
    merged_at: datetime | None = None
    html_url: str = ""


class _Review(Struct):
    state: str
    user: _User | None = None
    commit_id: str | None = None
    submitted_at: datetime | None = None
    dismissed: bool = False


class _Status(Struct):
    context: str
    state: str
    updated_at: datetime | None = None


class _CheckRun(Struct):
    name: str
    head_sha: str = ""
    conclusion: str | None = None
    started_at: datetime | None = None
    completed_at: datetime | None = None
    details_url: str | None = None


class _Comment(Struct):
    id: int
    body: str | None = None
    user: _User | None = None
    html_url: str = ""


class GitHub(Forge):
    name = "github"
    head_ref = "refs/pull/{}/head"
    oldest_first = {"sort": "created", "direction": "asc"}

    @property
    def path(self) -> str:
        return f"/repos/{quote(self.project)}"

    def pull(self, number: int) -> Pull:
        return _pull(self.api.get(f"{self.path}/pulls/{number}", _Pull))

    def open_pulls(self) -> list[Pull]:
        return [
            _pull(each)
            for each in self.api.each(f"{self.path}/pulls", _Pull, state="open", **self.oldest_first)
        ]

    def reviews(self, pull: Pull) -> list[Review]:
        standing: dict[str, Review] = {}
        for each in self.api.each(f"{self.path}/pulls/{pull.number}/reviews", _Review):
            if not each.user:
                continue
            user = each.user.login
            if each.dismissed or each.state == "DISMISSED":
                standing.pop(user, None)
            elif each.state in ("APPROVED", "CHANGES_REQUESTED", "REQUEST_CHANGES"):
                current = each.commit_id == pull.head
                standing[user] = Review(user, each.state == "APPROVED", current, time_of(each.submitted_at))
        return list(standing.values())

    def builds(self, pull: Pull) -> list[Build]:
        commit = f"{self.path}/commits/{pull.head}"
        statuses = [
            Build(each.context, state_of(each.state), pull.head, time_of(each.updated_at))
            for each in self.api.each(f"{commit}/status", _Status, "statuses")
        ]
        checks = list(self.api.each(f"{commit}/check-runs", _CheckRun, "check_runs"))
        return statuses + [
            Build(
                each.name, state_of(each.conclusion), each.head_sha or pull.head, time_of(each.completed_at)
            )
            for each in checks
            if not _is_this_job(each) and not any(_replaces(other, each) for other in checks)
        ]

    def comments(self, number: int) -> list[Comment]:
        return [_comment(each) for each in self.api.each(f"{self.path}/issues/{number}/comments", _Comment)]

    def post_comment(self, number: int, body: str) -> Comment:
        return _comment(self.api.post(f"{self.path}/issues/{number}/comments", _Comment, body=body))

    def delete_comment(self, number: int, comment: Comment) -> None:
        self.api.delete(f"{self.path}/issues/comments/{comment.id}")

    def own_name(self) -> str:
        return self.api.get("/user", _User).login


def state_of(word: str | None) -> BuildState:
    """A job that is running, was cancelled or reports something new has no result yet."""
    return _STATES.get(word, "pending")


def _replaces(later: _CheckRun, earlier: _CheckRun) -> bool:
    """Each event runs a workflow's jobs anew. Namesakes that ran side by side are different jobs, and both count."""
    if later is earlier or later.name != earlier.name or later.conclusion == "skipped":
        return False
    return bool(later.started_at and earlier.completed_at and later.started_at > earlier.completed_at)


def _is_this_job(check: _CheckRun) -> bool:
    in_this_run = f"/runs/{os.environ.get('GITHUB_RUN_ID')}/" in (check.details_url or "")
    return in_this_run and check.name == os.environ.get("GITHUB_JOB")


def _pull(found: _Pull) -> Pull:
    # Gitea names a deleted branch only in the label.
    gone = found.head.ref.startswith("refs/pull/")
    state = "open" if found.state == "open" else "closed"
    return Pull(
        number=found.number,
        title=found.title,
        author=found.user.login if found.user else "",
        state="merged" if found.merged_at else state,
        draft=found.draft,
        head=found.head.sha,
        branch=(gone and found.head.label) or found.head.ref,
        base_branch=found.base.ref,
        labels=[label.name for label in found.labels or ()],
        created_at=time_of(found.created_at),
        updated_at=time_of(found.updated_at),
        url=found.html_url,
    )


def _comment(found: _Comment) -> Comment:
    return Comment(found.id, found.user.login if found.user else "", found.body or "", found.html_url)
