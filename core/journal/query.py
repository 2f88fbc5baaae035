"""Picking records out of the journal."""

import itertools
from collections.abc import Iterator
from pathlib import Path

import msgspec

from . import reader
from .reader import Position
from .segments import Record, day_of, parse, segments


class Query(msgspec.Struct):
    since: str = ""
    # The value that each of these fields must have.
    fields: dict[str, str] = {}

    def matches(self, record: Record) -> bool:
        if record["kind"] == "corrupt":
            return not (self.since or self.fields)
        return str(record["time"]) >= self.since and all(record.get(k) == v for k, v in self.fields.items())

    def pick(self, lines: Iterator[tuple[Position, bytes]]) -> Iterator[tuple[bytes, Record]]:
        # Most lines can be passed over without being parsed.
        needles = [msgspec.json.encode({name: value})[1:-1] for name, value in self.fields.items()]
        for _, line in lines:
            if all(needle in line for needle in needles) and self.matches(record := parse(line)):
                yield line, record


def find(state: Path, query: Query, limit: int | None, end: Position) -> Iterator[tuple[bytes, Record]]:
    """The matching lines before `end` with their records, oldest first: all, or the newest `limit`."""
    first = next((each.name for each in segments(state) if day_of(each) >= query.since[:10]), None)
    if first is None:
        return iter(())
    if limit is None:
        lines = reader.lines_forward(state, Position(first, 0))
        return query.pick(itertools.takewhile(lambda line: line[0] < end, lines))
    lines = itertools.takewhile(lambda line: line[0].segment >= first, reader.lines_backward(state, end))
    return reversed(list(itertools.islice(query.pick(lines), limit)))
