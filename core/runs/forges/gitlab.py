"""GitLab, where a pull request is a merge request and a comment is a note."""

import os
from datetime import datetime
from urllib.parse import quote

from msgspec import Struct

from ..model import UNKNOWN
from .forge import Build, BuildState, Comment, Forge, Pull, PullState, Review, time_of

_STATES: dict[str, BuildState] = {"success": "success", "failed": "failure", "skipped": "skipped"}
_PULL_STATES: dict[str, PullState] = {"opened": "open", "merged": "merged"}


class _User(Struct):
    username: str


class _Pipeline(Struct):
    id: int
    sha: str
    status: str
    ref: str | None = None
    updated_at: datetime | None = None


class _Commit(Struct):
    parent_ids: list[str]


class _Job(Struct):
    id: int
    name: str
    status: str
    allow_failure: bool | None = None
    finished_at: datetime | None = None


class _Request(Struct):
    iid: int
    state: str
    source_branch: str
    target_branch: str
    sha: str | None = None
    title: str = ""
    author: _User | None = None
    draft: bool | None = None
    labels: list[str] = []
    created_at: datetime | None = None
    updated_at: datetime | None = None
    web_url: str = ""
    head_pipeline: _Pipeline | None = None


class _Approver(Struct):
    user: _User
    approved_at: datetime | None = None


class _Approvals(Struct):
    approved_by: list[_Approver] = []


class _Reviewer(Struct):
    user: _User
    state: str


class _Version(Struct):
    head_commit_sha: str | None
    created_at: datetime


class _Note(Struct):
    id: int
    body: str
    author: _User | None = None
    system: bool | None = None
    created_at: datetime | None = None


class GitLab(Forge):
    name = "gitlab"
    head_ref = "refs/merge-requests/{}/head"

    @property
    def path(self) -> str:
        return f"/projects/{quote(self.project, safe='')}"

    def pull(self, number: int) -> Pull:
        return _pull(self.api.get(self._request(number), _Request))

    def open_pulls(self) -> list[Pull]:
        query = {"state": "opened", "order_by": "created_at", "sort": "asc"}
        return [_pull(each) for each in self.api.each(f"{self.path}/merge_requests", _Request, **query)]

    def reviews(self, pull: Pull) -> list[Review]:
        request = self._request(pull.number)
        standing: dict[str, Review] = {}
        if approvers := self.api.get(f"{request}/approvals", _Approvals).approved_by:
            # An approval names no commit, and may outlive a push. It is current if it came after the head did.
            versions = self.api.each(f"{request}/versions", _Version)
            pushed = max(
                (each.created_at for each in versions if each.head_commit_sha == pull.head), default=None
            )
            for each in approvers:
                user = each.user.username
                when = each.approved_at or self._approval_time(pull, user)
                standing[user] = Review(user, True, bool(when and pushed and when >= pushed), time_of(when))
        for reviewer in self.api.each(f"{request}/reviewers", _Reviewer):
            if reviewer.state == "requested_changes":
                standing[reviewer.user.username] = Review(reviewer.user.username, False, True, UNKNOWN)
        return list(standing.values())

    def builds(self, pull: Pull) -> list[Build]:
        pipeline = self.api.get(self._request(pull.number), _Request).head_pipeline
        if pipeline is None:
            return []
        commit = pull.head if self._tried_merging(pipeline, pull.head) else pipeline.sha
        if str(pipeline.id) != os.environ.get("CI_PIPELINE_ID"):
            state = _STATES.get(pipeline.status, "pending")
            return [Build("pipeline", state, commit, time_of(pipeline.updated_at))]
        return [
            Build(job.name, _STATES.get(job.status, "pending"), commit, time_of(job.finished_at))
            for job in self.api.each(f"{self.path}/pipelines/{pipeline.id}/jobs", _Job)
            if str(job.id) != os.environ.get("CI_JOB_ID") and not job.allow_failure
        ]

    def comments(self, number: int) -> list[Comment]:
        return [self._comment(number, note) for note in self._notes(number) if not note.system]

    def post_comment(self, number: int, body: str) -> Comment:
        return self._comment(number, self.api.post(f"{self._request(number)}/notes", _Note, body=body))

    def delete_comment(self, number: int, comment: Comment) -> None:
        self.api.delete(f"{self._request(number)}/notes/{comment.id}")

    def own_name(self) -> str:
        return self.api.get("/user", _User).username

    def _request(self, number: int) -> str:
        return f"{self.path}/merge_requests/{number}"

    def _tried_merging(self, pipeline: _Pipeline, head: str) -> bool:
        """Merged results pipelines and merge trains build a trial merge of the head, not the head itself."""
        if not (pipeline.ref or "").startswith("refs/merge-requests/") or pipeline.sha == head:
            return False
        return head in self.api.get(f"{self.path}/repository/commits/{pipeline.sha}", _Commit).parent_ids

    def _notes(self, number: int) -> list[_Note]:
        return list(self.api.each(f"{self._request(number)}/notes", _Note, sort="asc"))

    def _approval_time(self, pull: Pull, user: str) -> datetime | None:
        """Older servers give it only as a system note."""
        own = (note for note in self._notes(pull.number) if note.system and note.author == _User(user))
        times = (note.created_at for note in own if note.body == "approved this merge request")
        return max(filter(None, times), default=None)

    def _comment(self, number: int, note: _Note) -> Comment:
        url = (
            f"{self.api.url.removesuffix('/api/v4')}/{self.project}/-/merge_requests/{number}#note_{note.id}"
        )
        return Comment(note.id, note.author.username if note.author else "", note.body, url)


def _pull(found: _Request) -> Pull:
    return Pull(
        number=found.iid,
        title=found.title,
        author=found.author.username if found.author else "",
        state=_PULL_STATES.get(found.state, "closed"),
        draft=bool(found.draft),
        head=found.sha or "",
        branch=found.source_branch,
        base_branch=found.target_branch,
        labels=found.labels,
        created_at=time_of(found.created_at),
        updated_at=time_of(found.updated_at),
        url=found.web_url,
    )
