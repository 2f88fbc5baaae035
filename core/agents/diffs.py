"""Unified diffs of kept versions, for a person to read."""

import time
from collections.abc import Sequence

from .. import diffs
from ..repo import Repo
from . import blobs, versions

MAX_FILES = 50
MAX_LINES = 2000
MAX_SECONDS = 1.5

# A path with the ids of its content before and after: None where it was absent, "" where it was not kept.
Sides = tuple[str, str | None, str | None]


def render(repo: Repo, changed: Sequence[Sides]) -> str:
    deadline = time.monotonic() + MAX_SECONDS
    parts = [_one(repo, *sides) for sides in changed[:MAX_FILES] if time.monotonic() < deadline]
    left = len(changed) - len(parts)
    return "".join(parts) + (f"… and {left} more files\n" if left else "")


def _one(repo: Repo, path: str, before: str | None, after: str | None) -> str:
    name = path.lstrip("/")
    header = f"--- {'/dev/null' if before is None else f'a/{name}'}\n"
    header += f"+++ {'/dev/null' if after is None else f'b/{name}'}\n"
    if versions.is_secret(path):
        return f"{header}(a secret file: not shown)\n"
    old, new = (b"" if blob is None else blobs.get(repo, blob) for blob in (before, after))
    if old is None or new is None:
        return f"{header}(not kept: very large, or dropped since)\n"
    if b"\0" in old or b"\0" in new:
        return f"{header}(binary: {len(old)} bytes, then {len(new)})\n"
    unified = diffs.unified(old.decode(errors="replace"), new.decode(errors="replace"), "")
    lines = unified.split("\n")[2:-1] or ["(no line differs)"]
    if len(lines) > MAX_LINES:
        lines[MAX_LINES:] = [f"… and {len(lines) - MAX_LINES} more lines"]
    return header + "".join(f"{line}\n" for line in lines)
