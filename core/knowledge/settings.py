"""The `knowledge` section of the config."""

from typing import Annotated

from msgspec import Meta

from ..documents import Document


class KnowledgeSettings(Document):
    direct_reads: Annotated[bool, Meta(description="If false, agents read entries only through steward.")] = (
        True
    )
    context_limit: Annotated[
        int, Meta(ge=500, description="The most characters that a session is given at its start.")
    ] = 8000
    rule_commands: Annotated[
        dict[str, str], Meta(description="Machine rules by name. {file} is the example that is checked.")
    ] = {}
