"""Dropping old segments, with a checkpoint that lets the rest of the chain verify."""

from itertools import pairwise

from msgspec import Struct

from .. import files, locks, reserve
from ..repo import Repo
from . import reader, segments
from .segments import Link
from .writer import record
lazy from ..agents import snapshots


class Pruned(Struct):
    segments: int = 0
    records: int = 0
    bytes: int = 0


def prune(repo: Repo, before: str) -> Pruned:
    """Drop the leading segments whose records are all older than `before`, and snapshots only they used."""
    reserve.spend(repo)
    pruned = Pruned()
    with locks.locked(repo.ensure_state() / "prune.lock"):
        # Journalled first: on a new day this opens a new segment, which frees the last one to go.
        record(repo, "prune", subject=f"records before {before}")
        for segment, following in pairwise(segments.segments(repo.state)):
            older = reader.lines_backward(repo.state, reader.Position(following.name, 0))
            last = next((found for _, line in older if "hash" in (found := segments.parse(line))), None)
            if last and last["time"] >= before:
                break
            if last:
                checkpoint = Link(last["seq"], last["hash"]).encode()
                files.write_atomic(repo.state / segments.CHECKPOINT, checkpoint, 0o600)
                pruned.records += last["seq"] - segments.first_seq(segment) + 1
            pruned.segments += 1
            pruned.bytes += segment.stat().st_size
            segment.unlink()
        snapshots.drop_unused(repo)
    reserve.keep(repo)
    return pruned
