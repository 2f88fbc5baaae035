"""The journal's files: JSON Lines segments, each named for its first record's number and day."""

import hashlib
import os
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

FORMAT_VERSION = 1
GENESIS = "0" * 64
# In the state folder, so that they outlast the loss of every segment.
HEAD = "journal.head"
CHECKPOINT = "journal.checkpoint"
# Every line ends in this, the hash of all that stands before it, and `"}`.
HASH_KEY = b',"hash":"'

Record = dict[str, Any]
_decode = msgspec.json.Decoder(Record).decode


class Link(NamedTuple):
    """A record's place in the chain."""

    seq: int
    hash: str

    def encode(self) -> bytes:
        return b"%d %020d %b\n" % (FORMAT_VERSION, self.seq, self.hash.encode())


START = Link(0, GENESIS)


def folder_of(state: Path) -> Path:
    return state / "journal"


def segments(state: Path) -> list[Path]:
    """Oldest first."""
    folder = folder_of(state)
    try:
        return [folder / name for name in sorted(os.listdir(folder)) if name.endswith(".jsonl")]
    except FileNotFoundError:
        return []


def first_seq(segment: Path) -> int:
    number = segment.name.partition("-")[0]
    return int(number) if number.isdecimal() else 0


def day_of(segment: Path) -> str:
    return segment.stem.partition("-")[2]


def parse(line: bytes) -> Record:
    """The record on a line. A line that is not one becomes a record of kind `corrupt`."""
    try:
        record = _decode(line)
        if "seq" in record and "kind" in record and "time" in record:
            return record
    except msgspec.DecodeError, UnicodeDecodeError, RecursionError:
        pass
    return {"kind": "corrupt", "time": "", "subject": line[:200].decode(errors="replace").rstrip("\n")}


def digest(body: bytes) -> str:
    return hashlib.sha256(body).hexdigest()


def read_link(state: Path, name: str) -> Link | None:
    """The head or the checkpoint, or None if it is missing or damaged."""
    try:
        _, seq, hash_ = (state / name).read_text("ascii").split()
        return Link(int(seq), hash_)
    except OSError, ValueError:
        return None
