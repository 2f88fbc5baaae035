"""Finding discouraged words in a page's prose, in one pass however many there are."""

import functools
import re

from ahocorasick_rs import AhoCorasick

from ...knowledge.entry import Entry
from ..facts import Reference
from .prose import Prose

_NOT_PROSE = re.compile(r"`[^`]*`|\]\([^()]*\)|\[\[[^\[\]]*\]\]|https?://\S+|<[^<>]*>|~~[^~]*~~")
# A line that warns against a word has to spell it.
_WARNING = re.compile(
    r"discouraged|(?<!to )\bavoid|\b(?:do not|don't|never) (?:use|say|write|call)|formerly"
    r"|不推荐|不要[用使写说叫]|避免使用|禁用词|旧称|曾称"
)
_RULED_OUT = re.compile(r"(?:\bnot|instead of|rather than|而不是|而非)[ *\"“「']*$")


class Finder:
    def __init__(self, discouraged: tuple[str, ...], approved: tuple[str, ...]) -> None:
        """Both in lower case. A discouraged word inside an approved one is not in use."""
        self._words = (*discouraged, *approved)
        self._discouraged_count = len(discouraged)
        self._discouraged = AhoCorasick(discouraged)
        self._all = AhoCorasick(self._words)

    def may_use(self, lowered: str) -> bool:
        return bool(self._discouraged.find_matches_as_indexes(lowered))

    def uses(self, entry: Entry) -> list[Reference]:
        if not self.may_use(entry.body.lower()):
            return []
        lines = ((number, line.lower()) for number, line in Prose(entry).lines.items())
        suspects = ((number, line) for number, line in lines if self.may_use(line))
        return [
            Reference(number, word)
            for number, line in suspects
            if not _WARNING.search(line)
            for word in dict.fromkeys(self._in_line(_NOT_PROSE.sub(" ", line)))
        ]

    def _in_line(self, line: str) -> list[str]:
        matches = self._all.find_matches_as_indexes(line, overlapping=True)
        found, covered = [], 0
        # The leftmost first, and of those the longest.
        for index, start, end in sorted(matches, key=lambda match: (match[1], -match[2], match[0])):
            if end > covered and _stands_alone(line, start, end):
                covered = end
                if index < self._discouraged_count and not _RULED_OUT.search(line, max(0, start - 20), start):
                    found.append(self._words[index])
        return found


finder = functools.lru_cache(maxsize=2)(Finder)


def _stands_alone(line: str, start: int, end: int) -> bool:
    """Latin words end at a boundary, perhaps after a plural. Chinese has none to look for."""
    joined_before = start > 0 and re.fullmatch(r"[a-z0-9_/.-][a-z0-9]", line[start - 1 : start + 1])
    joined_after = re.match(r"[a-z0-9](?!(?:e?s)?(?![a-z0-9_]))", line[end - 1 : end + 3])
    return not (joined_before or joined_after)
