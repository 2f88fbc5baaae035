"""Finds the lines of a journal that hold some words in any case, without parsing the others."""

import re
from collections.abc import Iterator
from itertools import product

lazy from ahocorasick_rs import BytesAhoCorasick, MatchKind

# Short enough that its spellings are few, and are all looked for in one vectorised pass.
PROBE_BYTES = 4
# Trying this many lines in vain costs about as much as choosing a probe again.
MISSES_ALLOWED = 4000
# No record holds these. With fewer first bytes to look for, the library would stop at each of them
# instead of comparing whole vectors, and take three times as long.
_PADDING = [bytes([byte] * PROBE_BYTES) for byte in range(1, 5)]


class Sieve:
    """Lowering a whole journal is slow, so it looks for each spelling of the words' rarest piece."""

    def __init__(self, needles: list[bytes]) -> None:
        """The needles are in lower case."""
        self._needles = list(filter(None, needles))
        self._probe: BytesAhoCorasick | None = None
        self._misses = 0

    def lines(self, block: bytes) -> Iterator[tuple[int, bytes]]:
        """The lines that hold every needle, each with its offset in the block."""
        end = -1
        for at in self._candidates(block):
            if at <= end:
                continue
            start, end = block.rfind(b"\n", 0, at) + 1, block.find(b"\n", at)
            if end < 0:
                return
            line = block[start:end]
            if all(map(line.lower().__contains__, self._needles)):
                yield start, line
            else:
                self._misses += 1

    def _candidates(self, block: bytes) -> list[int]:
        """An offset in each line that may match."""
        if not self._needles:
            return [found.start() for found in re.finditer(b"\n", block)]
        if not self._probe or self._misses > MISSES_ALLOWED:
            self._probe, self._misses = _rarest_piece(self._needles, block.lower()), 0
        return [start for _, start, _ in self._probe.find_matches_as_indexes(block)]


def _rarest_piece(needles: list[bytes], sample: bytes) -> BytesAhoCorasick:
    pieces = [
        needle[start : start + PROBE_BYTES]
        for needle in needles
        for start in range(max(1, len(needle) - PROBE_BYTES + 1))
    ]
    piece = next((each for each in pieces if each not in sample), None) or min(pieces, key=sample.count)
    spellings = set(map(bytes, product(*zip(piece, piece.upper(), strict=True))))
    return BytesAhoCorasick([*spellings, *_PADDING], MatchKind.LeftmostFirst)
