"""Checking the hash chain. It finds damage, not a rewrite by someone who owns the folder."""

from collections.abc import Callable
from pathlib import Path

import msgspec
from msgspec import Struct

from . import reader, segments
from .segments import HASH_KEY, START, Link

_PROGRESS_EVERY = 20_000


class Verification(Struct):
    ok: bool = True
    records: int = 0
    problem: str = ""
    seq: int | None = None  # the first record that is wrong or missing
    warnings: list[str] = []

    def failed(self, seq: int, problem: str) -> Verification:
        self.ok, self.seq, self.problem = False, seq, problem
        return self


def verify(state: Path, progress: Callable[[float, float], None] | None = None) -> Verification:
    result = Verification()
    # Read first: whatever is appended meanwhile only takes the chain past it.
    head = segments.read_link(state, segments.HEAD)
    checkpoint = last = segments.read_link(state, segments.CHECKPOINT) or START
    files = segments.segments(state)
    # A prune that was interrupted leaves segments that the checkpoint has replaced.
    first = next((file.name for file in files if segments.first_seq(file) == checkpoint.seq + 1), "")
    segment, number, unreadable = "", 0, ""
    for position, line in reader.lines_forward(state, reader.Position(first, 0)):
        segment, number = position.segment, number + 1 if position.segment == segment else 1
        record, wanted = segments.parse(line), last.seq + 1
        if record["kind"] == "corrupt" and "seq" not in record:
            unreadable = f"{segment}:{number}"
            if _is_whole_object(line):
                return result.failed(
                    wanted, f"{unreadable}: this is no record, where record {wanted} belongs."
                )
            result.warnings.append(f"{unreadable}: a torn line, left by a writer that was stopped.")
            continue
        if problem := _fault(line, record, last, unreadable):
            return result.failed(wanted, f"{segment}:{number}: {problem}")
        last, unreadable = Link(wanted, record["hash"]), ""
        if head and head.seq == last.seq and head.hash != last.hash:
            return result.failed(wanted, f"{segment}:{number}: record {wanted} was replaced.")
        result.records += 1
        if progress and head and not result.records % _PROGRESS_EVERY:
            progress(result.records, head.seq - checkpoint.seq)
    torn = bool(files) and files[-1].stat().st_size > _end_offset(state, files[-1])
    if torn:
        result.warnings.append(f"{files[-1].name}: the last line is torn. The next writer seals it.")
    if head and head.seq == last.seq + 1 and unreadable and not torn:
        return result.failed(head.seq, f"{unreadable}: record {head.seq} was damaged.")
    if head and head.seq > last.seq + torn:
        lost = (
            f"record {head.seq} is"
            if head.seq == last.seq + 1
            else f"records {last.seq + 1} to {head.seq} are"
        )
        return result.failed(last.seq + 1, f"The tail was cut off: {lost} missing.")
    if not head and result.records > 1:
        return result.failed(last.seq, "The head is missing, so a cut-off tail could not be seen.")
    return result


def _fault(line: bytes, record: segments.Record, last: Link, unreadable: str) -> str:
    wanted = last.seq + 1
    body, _, ending = line.rpartition(HASH_KEY)
    if ending != b'%b"}' % segments.digest(body).encode() or "hash" not in record:
        return f"record {wanted} was changed."
    if record["seq"] != wanted:
        fate = f"was damaged (see {unreadable})" if unreadable else "was removed or moved"
        return f"record {wanted} {fate}; record {record['seq']} stands in its place."
    return "" if record.get("prev") == last.hash else f"record {wanted} does not follow record {last.seq}."


def _is_whole_object(line: bytes) -> bool:
    """A writer that is stopped leaves the start of an object, never all of one."""
    try:
        return isinstance(msgspec.json.decode(line), dict)
    except ValueError, RecursionError:
        return False


def _end_offset(state: Path, segment: Path) -> int:
    end = reader.end(state)
    return end.offset if end.segment == segment.name else 0
