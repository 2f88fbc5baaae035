"""The `runs` section of the config."""

from typing import Annotated, Literal

from msgspec import Meta

from ..documents import Document

ForgeKind = Literal["github", "gitlab", "gitea", "forgejo"]


class RunSettings(Document):
    remote: Annotated[str, Meta(description="The git remote whose forge holds the pull requests.")] = "origin"
    forge: Annotated[ForgeKind | None, Meta(description="Default: found from the remote.")] = None
    forge_timeout_seconds: Annotated[float, Meta(gt=0, description="For each request to the forge.")] = 15
    require_ci: Annotated[bool, Meta(description="A pull request with no build is incomplete.")] = True
    sla_hours: Annotated[float, Meta(gt=0, description="How long a pull request may stay open.")] = 72
    recheck_minutes: Annotated[int, Meta(ge=1, description="When a review or a queue is due again.")] = 60
