"""The `knowledge` section of the config."""

from ..documents import Document


class KnowledgeSettings(Document):
    pass
