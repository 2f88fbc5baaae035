"""Finding discouraged words in a page's prose, in one pass however many there are."""

import functools
import re

import ahocorasick

from ...knowledge.entry import Entry
from ..facts import Reference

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
        self._discouraged = ahocorasick.Automaton()
        self._all = ahocorasick.Automaton()
        for word in approved:
            self._all.add_word(word, (word, False))
        for word in discouraged:
            self._discouraged.add_word(word, word)
            self._all.add_word(word, (word, True))
        self._discouraged.make_automaton()
        self._all.make_automaton()

    def may_use(self, lowered: str) -> bool:
        return next(self._discouraged.iter(lowered), None) is not None

    def uses(self, entry: Entry) -> list[Reference]:
        if not self.may_use(entry.body.lower()):
            return []
        from .prose import Prose

        lines = ((number, line.lower()) for number, line in Prose(entry).lines.items())
        suspects = ((number, line) for number, line in lines if self.may_use(line))
        return [
            Reference(number, word)
            for number, line in suspects
            if not _WARNING.search(line)
            for word in dict.fromkeys(self._in_line(_NOT_PROSE.sub(" ", line)))
        ]

    def _in_line(self, line: str) -> list[str]:
        spans = sorted(
            (end + 1 - len(word), -end - 1, word, bad) for end, (word, bad) in self._all.iter(line)
        )
        found, covered = [], 0
        for start, negative_end, word, bad in spans:
            end = -negative_end
            if end > covered and _stands_alone(line, start, end):
                covered = end
                if bad and not _RULED_OUT.search(line, max(0, start - 20), start):
                    found.append(word)
        return found


finder = functools.lru_cache(maxsize=2)(Finder)


def _stands_alone(line: str, start: int, end: int) -> bool:
    """Latin words end at a boundary, perhaps after a plural. Chinese has none to look for."""
    joined_before = start > 0 and re.fullmatch(r"[a-z0-9_/.-][a-z0-9]", line[start - 1 : start + 1])
    joined_after = re.match(r"[a-z0-9](?!(?:e?s)?(?![a-z0-9_]))", line[end - 1 : end + 3])
    return not (joined_before or joined_after)
