"""The `runs` section of the config."""

from ..documents import Document


class RunSettings(Document):
    pass
