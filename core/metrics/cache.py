"""Results that are slow to work out and safe to lose."""

import contextlib
from pathlib import Path
from typing import TypeVar

import msgspec

from .. import files

T = TypeVar("T")

FORMAT_VERSION = 1


def read(state: Path, name: str, model: type[T]) -> T | None:
    try:
        return msgspec.msgpack.decode(_path(state, name).read_bytes(), type=model)
    except (OSError, ValueError):
        return None


def write(state: Path, name: str, value: object) -> None:
    with contextlib.suppress(OSError):  # inside an agent's mount the state is read-only
        files.write_atomic(_path(state, name), msgspec.msgpack.encode(value))


def _path(state: Path, name: str) -> Path:
    return state / "metrics" / f"{name}.v{FORMAT_VERSION}"
