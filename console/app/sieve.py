"""Finds the lines of a journal that hold some words in any case, without parsing the others."""

from collections.abc import Iterator
from itertools import product

lazy from ahocorasick_rs import BytesAhoCorasick

# Short enough that its spellings are few, and are all looked for in one vectorised pass.
PROBE_BYTES = 4


class Sieve:
    """Most of a search is spent lowering blocks that hold no match.

    A piece of a needle that one block lacks is likely missing from the next too, and looking for each of
    its spellings is several times as fast as lowering the block.
    """

    def __init__(self, needles: list[bytes]) -> None:
        """The needles are in lower case."""
        self._needles = sorted(filter(None, needles), key=len, reverse=True)
        self._probe: BytesAhoCorasick | None = None

    def lines(self, block: bytes) -> list[tuple[int, bytes]]:
        """The lines that hold every needle, each with its offset in the block."""
        if self._probe and not self._probe.find_matches_as_indexes(block):
            return []
        lowered = block.lower() if self._needles else block
        missing = next((needle for needle in self._needles if needle not in lowered), None)
        self._probe = _probe_for(missing, lowered) if missing else None
        return [] if missing else list(self._holding_all(block, lowered))

    def _holding_all(self, block: bytes, lowered: bytes) -> Iterator[tuple[int, bytes]]:
        longest, *others = self._needles or [b""]
        end = -1
        while (at := lowered.find(longest, end + 1)) >= 0 and (end := lowered.find(b"\n", at)) >= 0:
            start = lowered.rfind(b"\n", 0, at) + 1
            if all(map(lowered[start:end].__contains__, others)):
                yield start, block[start:end]


def _probe_for(needle: bytes, lowered: bytes) -> BytesAhoCorasick | None:
    for start in range(max(1, len(needle) - PROBE_BYTES + 1)):
        piece = needle[start : start + PROBE_BYTES]
        if piece not in lowered:
            spellings = product(*zip(piece, piece.upper(), strict=True))
            return BytesAhoCorasick(list(set(map(bytes, spellings))))
    return None
