"""The `hub` section of the config."""

from ...documents import Document


class HubSettings(Document):
    pass
