"""Files of results that are slow to work out and safe to lose. Put the format's version in the name."""

import contextlib
from pathlib import Path

import msgspec

from . import files


def read[T](path: Path, model: type[T]) -> T | None:
    """What was kept, or None if it is missing or damaged."""
    try:
        return msgspec.msgpack.decode(path.read_bytes(), type=model)
    except OSError, ValueError:
        return None


def write(path: Path, value: object) -> None:
    with contextlib.suppress(OSError):  # inside an agent's mount the state is read-only
        files.write_atomic(path, msgspec.msgpack.encode(value))
