"""Gitea and Forgejo, whose API follows GitHub's but for CI."""

import os
from datetime import datetime

from msgspec import Struct

from .forge import Build, Pull, time_of
from .github import GitHub, state_of


class _Status(Struct):
    id: int
    context: str
    status: str
    updated_at: datetime | None = None


class Gitea(GitHub):
    name = "gitea"
    oldest_first = {"sort": "oldest"}

    def builds(self, pull: Pull) -> list[Build]:
        history = sorted(
            self.api.each(f"{self.path}/commits/{pull.head}/statuses", _Status), key=lambda each: each.id
        )
        this_job = f"{os.environ.get('GITHUB_WORKFLOW')} / {os.environ.get('GITHUB_JOB')} ("
        return [
            Build(context, state_of(latest.status), pull.head, time_of(latest.updated_at))
            for context, latest in {each.context: each for each in history}.items()
            if not context.startswith(this_job)
        ]
