"""The `manifest` section of the config."""

from ..documents import Document


class ManifestSettings(Document):
    pass
