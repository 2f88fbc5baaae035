"""The `agents` section of the config."""

from ..documents import Document


class AgentSettings(Document):
    pass
