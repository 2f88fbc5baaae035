"""The Impact Manifest's format."""

import io
import re
from collections.abc import Iterator
from typing import Annotated, Literal

from msgspec import Meta

from .. import documents, files, paths
from ..documents import Document
from ..yamlio import Location
from .changes import CompatibilityType, MigrationType
from .settings import AssetType

TODO = "TODO"
_UNFINISHED = re.compile(r"(?<![A-Za-z])TODO(?![A-Za-z])|^\s*(?i:todo)\s*(?::|$)")
_RULE_AT_END = re.compile(r" \[([a-z]+(?:-[a-zA-Z]+)*)\]\Z")

Text = Annotated[str, Meta(min_length=1)]


class Asset(Document):
    type: AssetType
    path: Text

    def __post_init__(self) -> None:
        self.path = paths.tidy(self.path)


class CompatibilityRisk(Document, omit_defaults=True):
    type: CompatibilityType
    description: Text
    migration: Annotated[str, Meta(description="What callers must do.")] = ""


class MigrationRisk(Document, omit_defaults=True):
    type: MigrationType
    description: Text
    rollback: Annotated[str, Meta(description="How to undo it.")] = ""


class RollbackPlan(Document):
    type: Literal["blue-green", "canary", "feature-flag", "revert", "down-migration", "none"]
    description: Text


class Manifest(Document, omit_defaults=True):
    """What a branch does to APIs and database schemas, and who must approve it."""

    base_commit: Annotated[Text, Meta(description="The merge base when it was drafted.")]
    knowledge_revision: Annotated[str | None, Meta(description="What the knowledge base stood at, if any.")]
    changed_assets: list[Asset]
    affected_services: list[Text]
    affected_consumers: list[Text]
    compatibility_risks: list[CompatibilityRisk]
    migration_risks: list[MigrationRisk]
    required_tests: list[Text]
    required_approvers: list[Text]
    rollback_plan: RollbackPlan
    version: Literal[1] = 1


Risk = CompatibilityRisk | MigrationRisk


def text_of(data: bytes, path: str) -> str:
    """A manifest's or a review's text, within the size limit."""
    return files.decode(files.read_stream(io.BytesIO(data), path), path)


def parse(text: str, path: str) -> Manifest:
    return documents.parse(text, path, Manifest)


def rule_of(risk: Risk) -> str | None:
    """The rule that found a risk, or None if a person described it."""
    found = _RULE_AT_END.search(risk.description)
    return found[1] if found else None


def advice_of(risk: Risk) -> str:
    return risk.migration if isinstance(risk, CompatibilityRisk) else risk.rollback


def unfinished(manifest: Manifest) -> Iterator[Location]:
    """The fields that a person has yet to fill in."""
    sections = (
        ("compatibility_risks", "migration", manifest.compatibility_risks),
        ("migration_risks", "rollback", manifest.migration_risks),
    )
    for section, key, risks in sections:
        for index, risk in enumerate(risks):
            # What steward found may quote the word, as in an enum of a task's states.
            if _UNFINISHED.search(risk.description) and not rule_of(risk):
                yield section, index, "description"
            if _UNFINISHED.search(advice_of(risk)) or (
                risk.type == "breaking" and not advice_of(risk).strip()
            ):
                yield section, index, key
    for section in ("affected_services", "affected_consumers", "required_tests", "required_approvers"):
        for index, name in enumerate(getattr(manifest, section)):
            if re.match(rf"{TODO}(?![\w-])", name):  # A service may well be called todo, or TODO-api.
                yield section, index
    if _UNFINISHED.search(manifest.rollback_plan.description):
        yield "rollback_plan", "description"
