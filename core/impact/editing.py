"""Writes a manifest: afresh, or over a person's file so that their comments and layout stay."""

import re
from typing import Any
lazy from difflib import SequenceMatcher

import msgspec
import yaml
lazy from ruamel.yaml import YAMLError

from ..errors import StewardError
from . import manifest as manifests
from .manifest import Manifest
lazy from .. import yaml_editing

_HEADER = "# Impact Manifest, format 1. Drafting again keeps what you write here, comments too.\n"
_CHOICES = {
    "compatibility_risks": "breaking | deprecation | behavior | compatible",
    "migration_risks": "data | lock | schema | irreversible",
    "rollback_plan": "blue-green | canary | feature-flag | revert | down-migration | none",
}
_WIDTH = 1_000_000  # A value that is not folded can be searched for, and replaced in one edit.
_ONE_LINE_EACH: dict[str, Any] = {
    "Dumper": getattr(yaml, "CSafeDumper", yaml.SafeDumper),
    "sort_keys": False,
    "allow_unicode": True,
    "width": _WIDTH,
}
_COMMENT = re.compile(r"(?:^|\s)(#.*)", re.M)


def render(manifest: Manifest) -> str:
    text = _HEADER
    for key, value in msgspec.to_builtins(manifest).items():
        first, _, rest = yaml.dump({key: value}, **_ONE_LINE_EACH).partition("\n")
        text += f"{first}  # {_CHOICES[key]}\n" if key in _CHOICES else f"{first}\n"
        text += re.sub(r"(?m)^(?=.)", "  ", rest) if isinstance(value, list) else rest
    return text


def revise(text: str, old: Manifest, new: Manifest, notes: list[str]) -> str:
    """The text of `old` changed into `new`. `notes` become comments at its end."""
    if old == new:
        return text
    revised = _edited(text, msgspec.to_builtins(old), msgspec.to_builtins(new))
    if not _reads_as(revised, new):  # as when a list that changed is shared through an anchor
        revised = render(new)
    kept = set(_COMMENT.findall(revised))
    orphans = [
        comment
        for comment in dict.fromkeys(_COMMENT.findall(text))
        if comment not in kept and comment not in revised
    ]
    return revised + "".join(
        f"{line}\n" for line in (*orphans, *(f"# {' '.join(note.split())}" for note in notes))
    )


def as_saved(text: str, original: bytes) -> bytes:
    """With the BOM and the line endings that the person's editor gave the file."""
    ending = "\r\n" if b"\r\n" in original else "\n"
    return text.replace("\n", ending).encode("utf-8-sig" if original.startswith(b"\xef\xbb\xbf") else "utf-8")


def _reads_as(text: str, expected: Manifest) -> bool:
    try:
        return manifests.parse(text, "") == expected
    except StewardError:
        return False


def _edited(text: str, old: dict[str, Any], new: dict[str, Any]) -> str:
    """Empty if it cannot be edited in place."""

    def change(document: Any) -> None:
        for key, value in new.items():
            if value != old[key] and isinstance(value, list):
                _edit_list(document[key], old[key], value)
            elif value != old[key]:
                document[key] = value

    try:
        return yaml_editing.edited(text, change)
    except YAMLError, ValueError:
        return ""


def _edit_list(written: Any, old: list[Any], new: list[Any]) -> None:
    if not old and isinstance(new[0], dict):
        written.fa.set_block_style()
    steps = SequenceMatcher(None, list(map(repr, old)), list(map(repr, new)), autojunk=False).get_opcodes()
    for action, start, end, new_start, new_end in reversed(steps):
        if action != "equal":
            for index in reversed(range(start, end)):
                del written[index]
            for item in reversed(new[new_start:new_end]):
                written.insert(start, item)
