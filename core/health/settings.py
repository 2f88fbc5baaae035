"""The `health` section of the config."""

from typing import Annotated

from msgspec import Meta

from ..documents import Document


class HealthSettings(Document):
    paths: Annotated[
        list[str],
        Meta(description="Folders to check. Default: wiki/ in a hub, else docs/knowledge/, else all."),
    ] = []
    stale_days: Annotated[int, Meta(ge=1, le=36500)] = 30
    stuck_hours: Annotated[float, Meta(ge=0, le=876000, description="Backflow older than this is stuck.")] = (
        24
    )
    churn_lines: Annotated[
        int, Meta(ge=1, description="A folder with this many changed lines in a week should have backflow.")
    ] = 200
    discouraged: Annotated[
        dict[str, str], Meta(description="Words to avoid, each with the one to use, beside the glossary's.")
    ] = {}
