"""What the analysers find, before it is written into a manifest.

A description ends with its rule in brackets, which is how a redraft tells it from one that a person wrote.
"""

from collections.abc import Callable
from typing import Literal, NamedTuple

CompatibilityType = Literal["breaking", "deprecation", "behavior", "compatible"]
MigrationType = Literal["data", "lock", "schema", "irreversible"]

# A file of one version of the repository, or None if that version lacks it.
Read = Callable[[str], bytes | None]

NOT_ANALYSED = "not-analysed"


class Change(NamedTuple):
    """One change to a contract. `rule` is stable; for OpenAPI it follows oasdiff's ids."""

    type: CompatibilityType
    rule: str
    subject: str  # the operation, type or file
    text: str
    field: str = ""

    @property
    def description(self) -> str:
        return f"{self.subject}: {self.text} [{self.rule}]"


class Hazard(NamedTuple):
    """One thing that a migration does and that can hurt."""

    type: MigrationType
    rule: str
    path: str
    line: int
    text: str
    table: str = ""
    column: str = ""

    @property
    def target(self) -> str:
        return ".".join(filter(None, (self.table, self.column)))

    @property
    def description(self) -> str:
        return f"{self.path}{f':{self.line}' if self.line else ''}: {self.text} [{self.rule}]"


def not_analysed(subject: str, reason: str) -> Change:
    return Change("behavior", NOT_ANALYSED, subject, f"not analysed, so it may break callers: {reason}")
