"""Keeps text from agents and files from acting on the terminal."""

import re

_SUSPECT = re.compile(r"[^ -~]")
_NAMED = {"\n": "\\n", "\r": "\\r", "\t": "\\t"}
# Python calls these unprintable, but they only make a gap or join an emoji.
_HARMLESS = "\u00a0\u3000\u200d"


def visible(text: str, *, lines: bool = False) -> str:
    """The text with control and direction characters spelled out. `lines` keeps line feeds and tabs."""
    if text.isprintable():
        return text
    kept = _HARMLESS + "\n\t" if lines else _HARMLESS
    return _SUSPECT.sub(lambda found: _spelled(found[0], kept), text)


def _spelled(character: str, kept: str) -> str:
    if character.isprintable() or character in kept:
        return character
    return _NAMED.get(character) or character.encode("unicode_escape").decode()
