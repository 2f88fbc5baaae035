"""Reading the journal from either end, at a cost that does not depend on its size."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from .segments import Record, day_of, parse, segments

_BLOCK = 64 * 1024


class Position(NamedTuple):
    """Where a line starts. Positions sort in journal order."""

    segment: str
    offset: int

    def after(self, line: bytes) -> Position:
        return Position(self.segment, self.offset + len(line) + 1)


BEGINNING = Position("", 0)


def end(state: Path) -> Position:
    """Where the next whole line will start."""
    return next((position.after(line) for position, line in lines_backward(state)), BEGINNING)


def lines_forward(state: Path, start: Position = BEGINNING) -> Iterator[tuple[Position, bytes]]:
    """Whole lines from `start` on, without their line feeds. One still being written is left out."""
    for segment in segments(state):
        name = segment.name
        if name < start.segment:
            continue
        offset = start.offset if name == start.segment else 0
        try:
            with open(segment, "rb") as file:
                file.seek(offset)
                for line in file:
                    if line[-1] == 10:
                        yield Position(name, offset), line[:-1]
                    offset += len(line)
        except FileNotFoundError:  # pruned meanwhile
            continue


def lines_backward(state: Path, before: Position | None = None) -> Iterator[tuple[Position, bytes]]:
    """Whole lines that start before `before`, newest first."""
    for segment in reversed(segments(state)):
        if before is None or segment.name <= before.segment:
            stop = before.offset if before and segment.name == before.segment else None
            try:
                yield from _segment_backward(segment, stop)
            except FileNotFoundError:
                return


def records(state: Path, since: str = "") -> Iterator[Record]:
    """Records, oldest first; with `since`, only those from that time on."""
    first = next((segment.name for segment in segments(state) if day_of(segment) >= since[:10]), None)
    if first is not None:
        for _, line in lines_forward(state, Position(first, 0)):
            record = parse(line)
            if not since or str(record["time"]) >= since:
                yield record


def newest(state: Path) -> Iterator[Record]:
    """Records, newest first."""
    return (parse(line) for _, line in lines_backward(state))


class Tail:
    """Follows the journal across new segments, truncation and removal."""

    def __init__(self, state: Path, start: Position | None = None) -> None:
        self.state = state
        self.position = start or end(state)

    def read(self) -> Iterator[tuple[Position, Record]]:
        """The records that were added since the last call."""
        latest = end(self.state)
        if latest < self.position:
            self.position = Position(latest.segment, 0)
        for position, line in lines_forward(self.state, self.position):
            self.position = position.after(line)
            yield position, parse(line)


def _segment_backward(segment: Path, stop: int | None) -> Iterator[tuple[Position, bytes]]:
    name = segment.name
    with open(segment, "rb") as file:
        size = file.seek(0, os.SEEK_END)
        position = size if stop is None else min(stop, size)
        carried, block, unfinished = b"", 4096, True
        while position:
            start = max(0, position - block)
            file.seek(start)
            data = file.read(position - start) + carried
            lines = data.split(b"\n")
            offset = start + len(data) + 1
            carried = lines.pop(0) if start else b""
            for line in reversed(lines):
                offset -= len(line) + 1
                if not unfinished:
                    yield Position(name, offset), line
                unfinished = False
            position, block = start, max(_BLOCK, len(carried))
