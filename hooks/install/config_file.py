"""The config that init writes: short, with the rest left to its schema."""

import json
from pathlib import Path
from typing import Any, get_args

lazy from ruamel.yaml.scalarstring import DoubleQuotedScalarString

from ...core import documents
from ...core.config import Config, Mode, RuleName
from ...core.errors import StewardError
from .parts import Part
lazy from ...core.yaml_editing import edited

SCHEMA_NAME = "config.schema.json"
RULES: tuple[RuleName, ...] = get_args(RuleName)
# The others need a repository.
USER_RULES: tuple[RuleName, ...] = ("destructive", "secrets", "team", "batching")

_TEMPLATE = """\
# yaml-language-server: $schema={schema}
# Settings for steward. `steward schema config` describes every key.
# In a new clone, install steward and run `steward init`.
version: 1

# What an agent may write in a new clone or worktree: folders, files or globs.
# Change one worktree's with `steward agent scope`.
default_writable: {writable}

# enforce, observe (only journal it) or off. `steward rules list` says what each does.
rules:
{rules}

# How long a blocked call waits for an answer while a console is open.
hold_seconds: 60

# Rules of your own. `steward rules check` runs their examples.
# team_rules:
#   - name: use-pnpm
#     command: ^npm install
#     message: This project uses pnpm.
#     examples: {{match: [npm install left-pad], no_match: [pnpm install]}}
"""


class ConfigFile(Part):
    """A config that is there already changes only in what was asked for."""

    def __init__(
        self, path: Path, writable: list[str] | None = None, rules: list[RuleName] | None = None
    ) -> None:
        super().__init__(path)
        self.writable = writable
        self.modes: dict[RuleName, Mode] | None = None
        if rules is not None:
            self.modes = {rule: "enforce" if rule in rules else "off" for rule in RULES}

    def parse(self, text: str) -> Config:
        return documents.parse(text, str(self.path), Config)

    def added(self, text: str) -> str:
        old = self.parse(text)
        writable = self.writable or old.default_writable
        modes = self.modes or _modes(old)
        if not text.strip() or text == _render(old.default_writable, _modes(old)):
            return _render(writable, modes)
        if (writable, modes) == (old.default_writable, _modes(old)):
            return text

        def change(document: dict[str, Any]) -> None:
            if writable != old.default_writable:
                _set_writable(document, writable)
            if modes != _modes(old):
                _set_modes(document, modes)

        return edited(text, change)

    def removed(self, text: str) -> str:
        """A config that a person has edited is theirs, and stays."""
        try:
            config = self.parse(text)
        except StewardError:
            return text
        return "" if text == _render(config.default_writable, _modes(config)) else text


def schema_text() -> str:
    return json.dumps(documents.schema(Config), indent=2) + "\n"


def _modes(config: Config) -> dict[RuleName, Mode]:
    return {rule: config.mode(rule) for rule in RULES}


def _render(writable: list[str], modes: dict[RuleName, Mode]) -> str:
    # Other YAML readers take a bare `off` for false.
    rules = "\n".join(
        f"  {rule}: {json.dumps(mode) if mode == 'off' else mode}" for rule, mode in modes.items()
    )
    return _TEMPLATE.format(
        schema=SCHEMA_NAME, writable=json.dumps(writable, ensure_ascii=False), rules=rules
    )


def _set_writable(document: dict[str, Any], writable: list[str]) -> None:
    # The list itself stays, and with it its style and comments.
    patterns = document.get("default_writable")
    if not isinstance(patterns, list):
        patterns = document["default_writable"] = []
    patterns.clear()
    patterns.extend(map(_quoted, writable))


def _set_modes(document: dict[str, Any], modes: dict[RuleName, Mode]) -> None:
    document["rules"] = document.get("rules") or {}
    document["rules"].update({rule: _quoted(mode) if mode == "off" else mode for rule, mode in modes.items()})


def _quoted(text: str) -> str:
    return DoubleQuotedScalarString(text)
