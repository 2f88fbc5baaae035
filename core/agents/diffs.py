"""Unified diffs of kept versions, for a person to read."""

import itertools
import tempfile
from collections.abc import Sequence
from pathlib import Path

from .. import git
from ..repo import Repo
from . import blobs, versions

MAX_FILES = 50
MAX_LINES = 2000

# A path with the ids of its content before and after: None where it was absent, "" where it was not kept.
Sides = tuple[str, str | None, str | None]


def render(repo: Repo, changed: Sequence[Sides]) -> str:
    parts = [_one(repo, *sides) for sides in changed[:MAX_FILES]]
    parts += [f"… and {len(changed) - MAX_FILES} more files\n"] * (len(changed) > MAX_FILES)
    return "".join(parts)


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
    lines = _hunks(old, new)
    if len(lines) > MAX_LINES:
        lines[MAX_LINES:] = [f"… and {len(lines) - MAX_LINES} more lines"]
    return header + "".join(f"{line}\n" for line in lines or ["(no line differs)"])


def _hunks(old: bytes, new: bytes) -> list[str]:
    # git's diff, since difflib can take minutes on a long file of similar lines.
    with tempfile.TemporaryDirectory(prefix="steward-diff-") as folder:
        Path(folder, "old").write_bytes(old)
        Path(folder, "new").write_bytes(new)
        options = ("--no-index", "--no-color", "--no-ext-diff", "--no-textconv")
        diff = git.call(folder, "diff", *options, "old", "new").stdout.decode(errors="replace")
    lines = diff.removesuffix("\n").split("\n")
    return list(itertools.dropwhile(lambda line: not line.startswith("@@"), lines))
