"""Reading and replacing files that people and other processes also touch."""

import os
import stat
from pathlib import Path
from typing import BinaryIO

from .errors import StewardError

MIB = 1024 * 1024
DOCUMENT_LIMIT = 8 * MIB


def read_bytes(path: Path | str, limit: int = DOCUMENT_LIMIT) -> bytes:
    """Read a regular file. A pipe or a device is refused, since it could block for ever."""
    try:
        status = os.stat(path)
        if not stat.S_ISREG(status.st_mode):
            raise StewardError(f"{path} is not a regular file.")
        refuse_if_over(limit, status.st_size, path)
        with open(path, "rb", buffering=0) as file:
            return file.read()
    except OSError as error:
        raise StewardError(f"{path} cannot be read: {error.strerror}.") from error


def read_stream(stream: BinaryIO, name: str, limit: int = DOCUMENT_LIMIT) -> bytes:
    data = stream.read(limit + 1)
    refuse_if_over(limit, len(data), name)
    return data


def refuse_if_over(limit: int, size: int, name: Path | str) -> None:
    if size > limit:
        raise StewardError(f"{name} is larger than the limit of {limit / MIB:g} MiB.")


def decode(data: bytes, name: str) -> str:
    """UTF-8 text without its BOM, and with every line ending as a line feed."""
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise StewardError(f"{name}:{line}: the encoding is not UTF-8.", "Save it as UTF-8.") from error
    return text.replace("\r\n", "\n").replace("\r", "\n")


def read_text(path: Path | str, limit: int = DOCUMENT_LIMIT) -> str:
    return decode(read_bytes(path, limit), str(path))


def write_atomic(path: Path, content: str | bytes, mode: int | None = None) -> None:
    """Replace a file whole or not at all. A link is written through, and the old mode is kept."""
    target = Path(os.path.realpath(path))
    target.parent.mkdir(parents=True, exist_ok=True)
    if mode is None and target.exists():
        mode = stat.S_IMODE(target.stat().st_mode)
    draft = target.with_name(f".steward-{os.urandom(6).hex()}.tmp")
    try:
        with open(draft, "xb") as file:
            if mode is not None:
                os.chmod(draft, mode)
            file.write(content.encode() if isinstance(content, str) else content)
        os.replace(draft, target)
    finally:
        draft.unlink(missing_ok=True)


def fingerprint(path: Path | str) -> tuple[int, int, int, int] | None:
    """What changes whenever the file does, or None if it is missing. A key for caches."""
    try:
        status = os.stat(path)
    except OSError:
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
