"""The filter that `/` takes."""

import re
from typing import NamedTuple


class Term(NamedTuple):
    word: str  # in lower case
    negated: bool


def terms(query: str) -> list[Term]:
    """Each word, or phrase in quotes, must occur. One after `!` must not."""
    found = re.findall(r'(!?)((?:"[^"]*"?|[^\s"])*)', query.lower())
    return [Term(word, bool(bang)) for bang, typed in found if (word := typed.replace('"', ""))]


def matches(wanted: list[Term], text: str) -> bool:
    lowered = text.lower()
    return all((word in lowered) != negated for word, negated in wanted)
