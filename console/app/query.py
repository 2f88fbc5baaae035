"""The filter that `/` takes."""

import re
from typing import NamedTuple


class Term(NamedTuple):
    word: str  # in lower case
    negated: bool


def terms(query: str) -> list[Term]:
    """Each word, or phrase in quotes, must occur. One after `!` must not."""
    found = re.findall(r'(!?)((?:"[^"]*"?|[^\s"])*)', folded(query))
    return [Term(word, bool(bang)) for bang, typed in found if (word := typed.replace('"', ""))]


def folded(text: str) -> str:
    """In lower case. Two capitals would become ASCII, which a search of raw bytes could not foresee."""
    return text.replace("İ", "ï").replace("\N{KELVIN SIGN}", "ķ").lower()


def matches(wanted: list[Term], text: str) -> bool:
    lowered = folded(text)
    return all((word in lowered) != negated for word, negated in wanted)
