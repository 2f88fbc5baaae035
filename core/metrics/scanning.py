"""The journal as tallies. Each segment is read once; after that only what it has gained."""

import itertools
from collections.abc import Callable, Iterator
from pathlib import Path

from msgspec import Struct

from .. import cache, files
from ..journal import segments
from . import counting
from .counting import Counting, Line, Tally

Progress = Callable[[float, float], None]

BLOCK_RECORDS = 5000
# A period with no more records than this is read again second by second, so that a new journal has a trend.
FINE_RECORDS = 20_000
_CACHE = "metrics/journal.v1"
_HOUR, _SECOND = len("2027-01-31T09"), len("2027-01-31T09:00:00")


class _Block(Struct, array_like=True):
    """Consecutive lines of one hour."""

    start: int
    end: int
    tally: Tally


class _Segment(Struct, array_like=True):
    fingerprint: tuple[int, int, int, int] | None = None
    ending: bytes = b""  # of the last block, whose hash vouches for all before it
    blocks: list[_Block] = []


def tallies(
    state: Path, since: str = "", progress: Progress | None = None
) -> tuple[list[Tally], list[Tally]]:
    """Those before `since`, and those from then on."""
    folder = segments.folder_of(state)
    blocks = [
        (folder / name, block) for name, each in _current(state, progress).items() for block in each.blocks
    ]
    before = [block.tally for _, block in blocks if block.tally.first < since]
    wanted = [(path, block) for path, block in blocks if block.tally.last >= since]
    fine = sum(block.tally.records for _, block in wanted) <= FINE_RECORDS
    within: list[Tally] = []
    for path, block in wanted:
        within += _reread(path, block, since) if fine or block.tally.first < since else [block.tally]
    return before, within


def _current(state: Path, progress: Progress | None) -> dict[str, _Segment]:
    known = cache.read(state / _CACHE, dict[str, _Segment]) or {}
    now = {path: found for path in segments.segments(state) if (found := files.fingerprint(path))}
    current = {path.name: known.get(path.name) or _Segment() for path in now}
    changed = [path for path in now if current[path.name].fingerprint != now[path]]
    total, done = sum(now[path][1] for path in changed), 0
    for path in changed:
        try:
            current[path.name] = _extended(path, current[path.name], now[path])
        except FileNotFoundError:  # pruned meanwhile
            del current[path.name]
        done += now[path][1]
        if progress:
            progress(done, total)
    if changed or len(known) != len(current):
        cache.write(state / _CACHE, current)
    return current


def _extended(path: Path, old: _Segment, fingerprint: tuple[int, int, int, int]) -> _Segment:
    grown = old.blocks and old.fingerprint and fingerprint[1] > old.fingerprint[1]
    intact = grown and _ending(path, old.blocks) == old.ending
    # The last block is read again, so that the blocks are the same however often the journal was looked at.
    blocks, start = (old.blocks[:-1], old.blocks[-1].start) if intact else ([], 0)
    for _, hour in itertools.groupby(_lines(path, start), key=lambda each: each[0].time[:_HOUR]):
        while taken := list(itertools.islice(hour, BLOCK_RECORDS)):
            blocks.append(_Block(start, taken[-1][1], Counting().tally([line for line, _ in taken])))
            start = taken[-1][1]
    return _Segment(fingerprint, _ending(path, blocks), blocks)


def _reread(path: Path, block: _Block, since: str) -> list[Tally]:
    try:
        inside = itertools.takewhile(lambda each: each[1] <= block.end, _lines(path, block.start))
        lines = [line for line, _ in inside if line.time >= since]
    except FileNotFoundError:
        return []
    counter = Counting()
    return [
        counter.tally(list(second))
        for _, second in itertools.groupby(lines, lambda line: line.time[:_SECOND])
    ]


def _lines(path: Path, offset: int) -> Iterator[tuple[Line, int]]:
    """Each whole record, and where it ends. Reporting damaged ones is `steward log verify`'s job."""
    with open(path, "rb") as file:
        file.seek(offset)
        for raw in file:
            offset += len(raw)
            if raw[-1] == 10:
                try:
                    yield counting.decode(raw), offset
                except ValueError, RecursionError:
                    continue


def _ending(path: Path, blocks: list[_Block]) -> bytes:
    if not blocks:
        return b""
    with open(path, "rb") as file:
        file.seek(max(0, blocks[-1].end - 32))
        return file.read(32)
