"""The passage of an entry that answers a query best."""

import re
import unicodedata
from typing import NamedTuple

from .entry import Entry

LENGTH = 320
_ENDING = re.compile(r"(?<=\w{4})(?:ing|ed|ies|es|s|e|y)\Z")
# A list of links, or the date and name of a change that digest lists as a page's origin.
_ONLY_POINTS = re.compile(r"[-* ]*+(?:\w+: )?(?:\[[^\[\]]*\][, ]*)+|- [\d-]{10}, `[^`]+`")


class Excerpt(NamedTuple):
    text: str
    first_line: int
    last_line: int


def best(page: Entry, terms: list[str]) -> Excerpt:
    """It starts at the line that holds the most of the query, a rare term counting for more than a common one."""
    prose = page.prose
    lines = prose.split("\n")
    folded = unicodedata.normalize("NFKC", prose).lower()
    stems = {_ENDING.sub("", term) for term in terms}
    weights = {stem: 1 + 1 / count for stem in stems if (count := folded.count(stem))}
    title = page.title.lower()
    filled = {
        number: line
        for number, line in enumerate(folded.split("\n"))
        if line.strip(" =-|:") and line.strip("# ") != title
    }
    telling = {number: line for number, line in filled.items() if not _ONLY_POINTS.fullmatch(line)} or filled
    scores = {
        number: sum(weight for stem, weight in weights.items() if stem in line)
        for number, line in telling.items()
    }
    first = max(scores, key=scores.__getitem__, default=0)
    # In wrapped text the sentence may have begun on the line before.
    if first - 1 in scores and len(lines[first - 1]) < LENGTH / 2:
        first -= 1
    text, last = _from_first_term(lines[first].lstrip("# "), list(weights)), first
    for number in range(first + 1, len(lines)):
        if len(text) >= LENGTH or (_is_heading(lines[number]) and not _is_heading(lines[last])):
            break
        if number in scores:
            text, last = f"{text} {lines[number].lstrip('# ')}", number
    text = " ".join(text.split())
    text = text if len(text) <= LENGTH else f"{text[:LENGTH].rstrip()}…"
    return Excerpt(text, page.body_line + first, page.body_line + last)


def _is_heading(line: str) -> bool:
    return line.startswith("#")


def _from_first_term(line: str, stems: list[str]) -> str:
    folded = line.lower()
    start = min((at for stem in stems if (at := folded.find(stem)) >= 0), default=0)
    return line if start < LENGTH * 0.6 else f"…{line[start - LENGTH // 4 : start + 2 * LENGTH]}"
