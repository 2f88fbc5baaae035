"""Reads rules.yaml, the table of what statements and clauses put at risk."""

import functools
import re
from pathlib import Path
from typing import Any, NamedTuple

from ... import files, yamlio
from ..changes import MigrationType


class Risk(NamedTuple):
    type: MigrationType
    rule: str
    text: str


class Rule(NamedTuple):
    pattern: re.Pattern[str]
    risks: list[Risk]
    when: str
    read_on: bool


@functools.cache
def load() -> dict[str, list[Rule]]:
    path = Path(__file__).with_suffix(".yaml")
    tables = yamlio.parse(files.read_text(path), path.name)
    return {name: [_rule(entry) for entry in entries] for name, entries in tables.items()}


def _rule(entry: dict[str, Any]) -> Rule:
    pattern = entry["match"].replace("[IF EXISTS] ", "(?:IF (?:NOT )?EXISTS )?+")
    pattern = pattern.replace("[CONSTRAINT] ", "(?:CONSTRAINT (?:[^ ]+ )?)?")
    pattern = re.sub(r"\[([A-Z][A-Z ]+)\] ", r"(?:\1 )?+", pattern)
    pattern = re.sub(r"(?<!\?P)<(\w+)>", r"(?P<\1>[^ ]+)", pattern)
    pattern = re.sub(r"<(\w+)…>", r"(?P<\1>.+?)(?: CASCADE| RESTRICT)?$", pattern)
    risks = [Risk(*key.split(), text=text) for key, text in entry.get("risks", {}).items()]
    compiled = re.compile(f"(?:{pattern})(?= |$)", re.I)
    return Rule(compiled, risks, entry.get("when", ""), entry.get("read_on", False))
