"""Many files of many commits, from one call to git."""

import io
import os
from pathlib import Path

from . import git


def contents(root: Path, names: list[str]) -> list[bytes | None]:
    """The content of each `commit:path`, or None where there is no such file."""
    stream = io.BytesIO(
        git.call(root, "cat-file", "--batch=%(objectsize) %(objecttype)", stdin=_asked(names)).stdout
    )
    found: list[bytes | None] = []
    for _ in names:
        size, _, kind = stream.readline().rstrip().partition(b" ")
        data = stream.read(int(size) + 1)[:-1] if size.isdigit() and kind.isalpha() else None
        found.append(data if kind == b"blob" else None)
    return found


def ids(root: Path, names: list[str]) -> list[str]:
    """The id of each `commit:path`, or "" where there is none, from one call to git."""
    lines = (
        git.run(root, "cat-file", "--batch-check=%(objectname)", stdin=_asked(names)).split("\n")
        if names
        else []
    )
    return ["" if " " in line else line for line in lines]


def ids_in_worktree(root: Path, paths: list[str]) -> list[str]:
    """The ids that these files would have if they were committed."""
    present = [path for path in paths if os.path.isfile(root / path) and not os.path.islink(root / path)]
    asked = b"".join(b"./" + os.fsencode(path) + b"\n" for path in present if "\n" not in path)
    hashed = iter(git.run(root, "hash-object", "--stdin-paths", stdin=asked).split() if asked else ())
    known = {
        path: next(hashed) if "\n" not in path else git.run(root, "hash-object", "--", path)
        for path in present
    }
    for path in paths:
        if os.path.islink(root / path):
            known[path] = git.run(root, "hash-object", "--stdin", stdin=os.fsencode(os.readlink(root / path)))
    return [known.get(path, "") for path in paths]


def _asked(names: list[str]) -> bytes:
    return b"".join(os.fsencode(name.replace("\n", "?")) + b"\n" for name in names)
