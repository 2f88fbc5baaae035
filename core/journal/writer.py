"""Appending to the journal, safely under many writers and `kill -9`."""

import errno
import os
import threading
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import msgspec

from .. import clock, files, locks
from ..errors import StewardError
from ..masking import mask
from ..repo import Repo
from . import reader, segments
from .segments import FORMAT_VERSION, HASH_KEY, START, Link, Record
lazy from .. import endpoint

SEGMENT_BYTES = 16 * 1024 * 1024
TEXT_LIMIT = 16_000
LOCK_SECONDS = 3

_encode = msgspec.json.Encoder().encode
_BINARY = getattr(os, "O_BINARY", 0)


class JournalError(StewardError):
    """The journal cannot be written."""


def is_read_only(error: StewardError) -> bool:
    """Whether a write failed because the state folder is mounted read-only, as it is inside `agent run`."""
    return getattr(error.__cause__, "errno", None) == errno.EROFS


class Journal:
    """The writer for one state folder. Threads may share it."""

    def __init__(self, state: Path) -> None:
        self.state = state
        self._head_path = state / segments.HEAD
        self._folder = segments.folder_of(state)
        self._threads = threading.Lock()
        self._head_fd = self._segment_fd = -1
        self._last = START
        self._head = b""
        self._size = 0
        self._day = ""

    def __del__(self) -> None:
        for fd in (self._head_fd, self._segment_fd):
            if fd >= 0:
                os.close(fd)

    def append(self, kind: str, fields: Record) -> Record:
        """Store one record whose text is already masked, and return it."""
        return self._locked(lambda: self._write([{"kind": kind, **fields}]))

    def extend(self, records: Iterable[Record]) -> None:
        """Store many masked records, each with its `kind` and perhaps its own `time`."""
        self._locked(lambda: self._write(records))

    def check_writable(self) -> None:
        """Raise what storing a record would, and store none."""

        def try_out() -> Record:
            self._folder.mkdir(mode=0o700, exist_ok=True)
            files.write_atomic(self._folder / "trial", bytes(4096))
            (self._folder / "trial").unlink(missing_ok=True)
            return {}

        self._locked(try_out)

    def last_seq(self) -> int | None:
        """The newest record's number, or None if another process has written since this one did."""
        with self._threads:
            return self._last.seq if self._is_current() else None

    def _is_current(self) -> bool:
        if self._segment_fd < 0:
            return False
        status = os.fstat(self._segment_fd)
        return status.st_size == self._size and status.st_nlink > 0 and self._read_head() == self._head

    def _locked(self, work: Callable[[], Record]) -> Record:
        if not self._threads.acquire(timeout=LOCK_SECONDS):
            raise JournalError(f"The journal in {self.state} is busy.", "Run `steward engine stop`.")
        try:
            if self._head_fd < 0 or not os.fstat(self._head_fd).st_nlink:
                self._open_head()
            if not locks.try_acquire(self._head_fd):
                locks.acquire(self._head_fd, self._head_path, LOCK_SECONDS)
            try:
                if not self._is_current():
                    self._catch_up()
                return work()
            finally:
                locks.release(self._head_fd)
        except OSError as error:
            self._head = b""
            raise JournalError(
                f"The journal in {self.state} cannot be written: {error.strerror}.",
                "A person must free space (`steward log prune --before DATE`) or mend the folder's permissions.",
            ) from error
        finally:
            self._threads.release()

    def _write(self, records: Iterable[Record]) -> Record:
        record: Record = {}
        seq, previous = self._last
        now = clock.now()
        for fields in records:
            seq += 1
            record = {"v": FORMAT_VERSION, "seq": seq, "time": now, **fields, "prev": previous}
            day = record["time"][:10]
            if day > self._day or self._size >= SEGMENT_BYTES:
                self._open_segment(self._folder / f"{seq:012d}-{max(day, self._day)}.jsonl")
            body = _encode(record)[:-1]
            record["hash"] = previous = segments.digest(body)
            self._append_bytes(b'%b%b%b"}\n' % (body, HASH_KEY, previous.encode()))
        self._last = Link(seq, previous)
        self._head = self._last.encode()
        os.lseek(self._head_fd, 0, os.SEEK_SET)
        os.write(self._head_fd, self._head)
        return record

    def _append_bytes(self, data: bytes) -> None:
        while data:
            written = os.write(self._segment_fd, data)
            self._size += written
            data = data[written:]

    def _catch_up(self) -> None:
        """Find the chain's end after another writer, sealing a line that one left torn."""
        found = segments.segments(self.state)
        torn = False
        if found:
            self._open_segment(found[-1])
            if torn := self._ends_mid_line():
                self._append_bytes(b"\n")
        else:
            self._day, self._size = "", 0
        whole = (record for record in reader.newest(self.state) if _is_linked(record))
        last = next((Link(record["seq"], record["hash"]) for record in whole), None)
        last = last or segments.read_link(self.state, segments.CHECKPOINT) or START
        head = segments.read_link(self.state, segments.HEAD) or START
        # Going on from the head keeps a cut-off tail visible to `verify`.
        self._last = head if head.seq > last.seq + torn else last

    def _ends_mid_line(self) -> bool:
        if not self._size:
            return False
        os.lseek(self._segment_fd, -1, os.SEEK_END)
        return os.read(self._segment_fd, 1) != b"\n"

    def _read_head(self) -> bytes:
        os.lseek(self._head_fd, 0, os.SEEK_SET)
        return os.read(self._head_fd, 128)

    def _open_head(self) -> None:
        self.state.mkdir(mode=0o700, exist_ok=True)
        old, self._head_fd = self._head_fd, locks.open_lock(self._head_path)
        if old >= 0:
            os.close(old)

    def _open_segment(self, path: Path) -> None:
        self._folder.mkdir(mode=0o700, exist_ok=True)
        flags = os.O_RDWR | os.O_APPEND | os.O_CREAT | _BINARY
        old, self._segment_fd = self._segment_fd, os.open(path, flags, 0o600)
        if old >= 0:
            os.close(old)
        self._size = os.fstat(self._segment_fd).st_size
        self._day = segments.day_of(path)


_journals: dict[Path, Journal] = {}
# A child shares its parent's descriptors, and with them its locks.
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_journals.clear)


def journal_of(repo: Repo) -> Journal:
    return _journals.get(repo.state) or _journals.setdefault(repo.state, Journal(repo.state))


def record(repo: Repo, kind: str, /, **fields: Any) -> Record:
    """Journal that something happened. Secrets in the fields are masked, and long text is cut."""
    fields = cleaned(fields)
    try:
        return journal_of(repo).append(kind, fields)
    except JournalError as error:
        if not is_read_only(error):
            raise
    # Inside `agent run` the state folder is read-only, and the engine outside writes for us.
    return msgspec.json.decode(endpoint.ask(repo.state, "record", _encode({**fields, "kind": kind})))


def cleaned(value: Any) -> Any:
    if isinstance(value, str):
        # Masked before the cut, which could otherwise leave half a secret unrecognised.
        text = mask(value[: 2 * TEXT_LIMIT])
        return text if len(value) <= TEXT_LIMIT else f"{text[:TEXT_LIMIT]}…"
    if isinstance(value, dict):
        return {key: cleaned(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [cleaned(item) for item in value]
    return cleaned(str(value)) if isinstance(value, Path) else value


def _is_linked(record: Record) -> bool:
    return type(record.get("seq")) is int and isinstance(record.get("hash"), str)
