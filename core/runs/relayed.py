"""Runs that were made inside an agent's mount reach only the journal. They are stored from there."""

import mmap
from collections.abc import Iterator
from pathlib import Path

import msgspec

from .. import memos, store
from ..journal import reader, segments
from ..repo import Repo
from . import archive, keys
from .model import Run, is_time

_KEY = b'"unstored":'


def adopt(repo: Repo) -> None:
    """Store the relayed runs that the journal has gained since the last call."""
    if archive.is_read_only(repo):
        return
    start, end = _looked_up_to(repo), reader.end(repo.state)
    if start == end:
        return
    found = [
        run
        for segment in segments.segments(repo.state)
        if start.segment <= segment.name <= end.segment
        for run in _runs_in(segment, start, end)
    ]
    with store.transaction(repo):
        if _looked_up_to(repo) == start:
            for run, is_local in found:
                (archive.add_local if is_local else archive.add)(repo, run)
            memos.put(repo, "runs", "adopted", end)


def _looked_up_to(repo: Repo) -> reader.Position:
    return reader.Position(*memos.get(repo, "runs", "adopted", reader.BEGINNING))


def _runs_in(segment: Path, start: reader.Position, end: reader.Position) -> Iterator[tuple[Run, bool]]:
    at = start.offset if segment.name == start.segment else 0
    stop = end.offset if segment.name == end.segment else segment.stat().st_size
    if at >= stop:
        return
    with open(segment, "rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        while (hit := data.find(_KEY, at, stop)) >= 0:
            at = max(data.find(b"\n", hit), hit + 1)
            record = segments.parse(data[data.rfind(b"\n", 0, hit) + 1 : at])
            try:
                run = msgspec.convert(record.get("unstored"), Run)
            except msgspec.ValidationError:
                continue
            if keys.parse(run.key) and is_time(run.run.as_of):
                run.publication = None  # only the steward and the forge can say what was published
                yield run, bool(record.get("local"))
