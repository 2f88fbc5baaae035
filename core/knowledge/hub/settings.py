"""The `hub` section of the config, which `steward hub join` writes."""

from typing import Annotated

from msgspec import Meta

from ...documents import Document


class HubSettings(Document):
    url: Annotated[str, Meta(description="The hub's git URL or path.")] = ""
    service: Annotated[str, Meta(description="This repository's name in the hub.")] = ""
    timeout_seconds: Annotated[float, Meta(gt=0, description="The longest wait for the hub's remote.")] = 30
