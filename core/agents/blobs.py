"""File contents in the state folder: once each, by hash, compressed, with secrets masked."""

import contextlib
import hashlib
import os
import zlib
from pathlib import Path

from .. import files, git, memos, store
from ..masking import mask
from ..repo import Repo

_TOTAL = ("snapshots", "bytes")


def folder(repo: Repo) -> Path:
    return repo.state / "snapshots"


def id_of(content: bytes) -> str:
    """The id that git gives this content, so that a committed version needs no copy of its own."""
    return hashlib.sha1(b"blob %d\0%b" % (len(content), content), usedforsecurity=False).hexdigest()


def put(repo: Repo, content: bytes) -> str:
    blob = id_of(content)
    path = _path(repo, blob)
    try:
        os.utime(path)  # the oldest are dropped first, and this one is in use again
    except FileNotFoundError:
        packed = zlib.compress(masked(content), 3)
        files.write_atomic(path, packed, 0o600)
        with store.transaction(repo):
            memos.put(repo, *_TOTAL, total_bytes(repo) + len(packed))
    return blob


def get(repo: Repo, blob: str) -> bytes | None:
    """The content as it was kept here, else as git has it, else None."""
    if not blob:
        return None
    with contextlib.suppress(FileNotFoundError, zlib.error):
        return zlib.decompress(_path(repo, blob).read_bytes())
    done = git.call(repo.common_dir, "cat-file", "blob", blob)
    return None if done.returncode else masked(done.stdout)


def masked(content: bytes) -> bytes:
    # Latin-1 gives every byte back as it was, whatever the file's encoding.
    return mask(content.decode("latin-1")).encode("latin-1")


def total_bytes(repo: Repo) -> int:
    return memos.get(repo, *_TOTAL, 0)


def sweep(repo: Repo, spared: set[str], down_to: float = 0) -> int:
    """Drop blobs that are not spared, oldest first, until `down_to` bytes are left. Returns how many."""
    found = [(path.stat(), path) for path in folder(repo).glob("??/[0-9a-f]*")]
    total, dropped = sum(status.st_size for status, _ in found), 0
    for status, path in sorted(found, key=lambda each: each[0].st_mtime_ns):
        if total > down_to and path.parent.name + path.name not in spared:
            path.unlink(missing_ok=True)
            total, dropped = total - status.st_size, dropped + 1
    memos.put(repo, *_TOTAL, total)
    if dropped:
        files.write_atomic(sweep_mark(repo), b"")
    return dropped


def sweep_mark(repo: Repo) -> Path:
    """Replaced by each sweep, which tells a running engine that what it remembers may be gone."""
    return repo.state / "snapshots.swept"


def _path(repo: Repo, blob: str) -> Path:
    return repo.state / f"snapshots/{blob[:2]}/{blob[2:]}"
