"""The `health` section of the config."""

from ..documents import Document


class HealthSettings(Document):
    pass
