"""A window on the journals that slides over all of history, at a cost that does not depend on its length."""

import heapq
import os
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO, NamedTuple

import msgspec

from ...core.journal import segments
from ...core.journal.reader import Position
from ...core.journal.segments import Record
from ...core.repo import Repo
from . import query
from .feed import Entry
from .sieve import Sieve

BLOCK_BYTES = 128 * 1024
READ_AHEAD_BYTES = 1024 * 1024
FIELDS = (
    "agent",
    "session",
    "subagent",
    "host",
    "tool",
    "verdict",
    "rule",
    "kind",
    "status",
    "request",
    "time",
)
_SEARCHED = (*FIELDS, "subject", "reason", "note", "event", "answered_by")
_SEARCHED_IN_LISTS = ("writes", "reads")

Cursors = dict[Repo, Position]


class Search:
    """Which records Live shows. A term is text from anywhere in a record, or `field:start-of-value`."""

    def __init__(self, typed: str = "") -> None:
        self._words: list[query.Term] = []
        self._fields: list[tuple[str, query.Term]] = []
        needles = []
        for term in query.terms(typed):
            field, colon, value = term.word.partition(":")
            if colon and field in FIELDS:
                self._fields.append((field, query.Term(value, term.negated)))
                stored = b'"%b":"%b' % (field.encode(), _stored(value)) if value.isascii() else _needle(value)
            else:
                self._words.append(term)
                stored = _needle(term.word)
            if not term.negated and (value or field not in FIELDS or not colon):
                needles.append(stored)
        self.sieve = Sieve(needles)
        self._any_kind = any(field == "kind" and not term.negated for field, term in self._fields)

    def matches(self, record: Record) -> bool:
        if not (self._any_kind or is_news(record)):
            return False
        for field, term in self._fields:
            if query.folded(str(record.get(field, ""))).startswith(term.word) == term.negated and term.word:
                return False
        return not self._words or query.matches(self._words, _text_of(record))


class Page(NamedTuple):
    entries: list[Entry]  # in the order in which they were found
    cursors: Cursors
    reached: str  # the time that the scan got to
    finished: bool


def is_news(record: Record) -> bool:
    """Whether Live shows a record without being asked for its kind."""
    kind, status = record["kind"], record.get("status")
    if kind == "request":
        return status in ("approved", "rejected", "revoked") or (
            status == "pending" and record.get("request_kind") != "call"
        )
    if kind == "event":
        return record.get("event") == "UserPromptSubmit" or "verdict" in record
    return kind in ("decision", "alert", "corrupt", "session") or (kind, status) == ("briefing", "gave_up")


def page(search: Search, cursors: Cursors, ends: Cursors | None, limit: int, seconds: float) -> Page:
    """The next matches before `cursors`, or with `ends` those from `cursors` up to there. It stops when time is up."""
    deadline = time.monotonic() + seconds
    scans = [_scan(search, repo, cursor, ends[repo] if ends else None) for repo, cursor in cursors.items()]
    entries: list[Entry] = []
    cursors = dict(cursors)
    for moment, repo, cursor, entry in heapq.merge(*scans, key=lambda step: step[0], reverse=not ends):
        cursors[repo] = cursor
        if entry:
            entries.append(entry)
        if len(entries) >= limit or time.monotonic() > deadline:
            return Page(entries, cursors, moment, False)
    return Page(entries, dict(ends or cursors), "", True)


def _scan(
    search: Search, repo: Repo, cursor: Position, end: Position | None
) -> Iterator[tuple[str, Repo, Position, Entry | None]]:
    """Each match, and a step with no entry after each block, so that the caller can stop or go on from there."""
    moment = "" if end else "~"
    for start, block in _blocks(repo.state, cursor, end):
        lines = list(search.sieve.lines(block))
        for offset, line in lines if end else reversed(lines):
            if search.matches(record := segments.parse(line)):
                position = Position(start.segment, start.offset + offset)
                moment, after = str(record["time"]) or moment, position.after(line)
                yield moment, repo, after if end else position, Entry(repo, position, after, record)
        edge = block[block.rfind(b"\n", 0, -1) + 1 :] if end else block[: block.find(b"\n")]
        moment = str(segments.parse(edge)["time"]) or moment
        yield moment, repo, Position(start.segment, start.offset + len(block)) if end else start, None


def _blocks(state: Path, cursor: Position, end: Position | None) -> Iterator[tuple[Position, bytes]]:
    first, last = (cursor, end) if end else (Position("", 0), cursor)
    within = [path for path in segments.segments(state) if first.segment <= path.name <= last.segment]
    for path in within if end else reversed(within):
        try:
            # A small buffer, since it serves only to find the end of a line.
            with open(path, "rb", buffering=1024) as file:
                size = os.fstat(file.fileno()).st_size
                start = first.offset if path.name == first.segment else 0
                stop = min(size, last.offset) if path.name == last.segment else size
                for offset, block in _forward(file, start, stop) if end else _backward(file, stop):
                    yield Position(path.name, offset), block
        except FileNotFoundError:  # pruned meanwhile
            continue


def _forward(file: BinaryIO, start: int, stop: int) -> Iterator[tuple[int, bytes]]:
    file.seek(start)
    while start < stop and (block := (file.read(BLOCK_BYTES) + file.readline())[: stop - start]):
        yield start, block
        start += len(block)


def _backward(file: BinaryIO, stop: int) -> Iterator[tuple[int, bytes]]:
    reach = BLOCK_BYTES
    # The system reads ahead only forwards. It is told to once it is clear that a page is not enough.
    advised = stop
    while stop:
        if stop < advised - READ_AHEAD_BYTES and sys.platform == "linux":
            advised, span = stop, 2 * READ_AHEAD_BYTES
            os.posix_fadvise(file.fileno(), max(0, stop - span), span, os.POSIX_FADV_WILLNEED)
        if start := file.seek(max(0, stop - reach)):
            start += len(file.readline())
        if start < stop:
            yield start, file.read(stop - start)
            stop, reach = start, BLOCK_BYTES
        else:
            reach *= 2


def _needle(word: str) -> bytes:
    """Bytes fold only ASCII, so this is the longest stretch with no other letter that has a capital."""
    marked = "".join(each if each.isascii() or each.upper() == each else "\n" for each in word)
    return _stored(max(marked.split("\n"), key=len))


def _stored(text: str) -> bytes:
    return msgspec.json.encode(text)[1:-1]


def _text_of(record: Record) -> str:
    return "\n".join(str(record.get(field, "")) for field in (*_SEARCHED, *_SEARCHED_IN_LISTS))
