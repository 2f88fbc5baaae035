"""Many files of many commits, from one git process."""

import io
import os
import sys
from pathlib import Path
from subprocess import Popen
from typing import IO

from . import files, git
from .errors import StewardError

_BATCH = "--batch=%(objectsize) %(objecttype)"


class Reader:
    """Reads files one after another, where each may name the next. git starts at the first.

    GitPython's own object reads refuse a git older than 2.42, such as Debian 12's.
    """

    def __init__(self, root: Path) -> None:
        self._root = root
        self._process: Popen[bytes] | None = None

    def read(self, name: str, limit: int = sys.maxsize) -> bytes | None:
        """The content of a `commit:path` or a blob id, or None where there is no such file."""
        if not name.isprintable():  # which the batch protocol cannot carry
            return git.blob(self._root, *name.split(":", 1))
        process = self._process = self._process or git.start(self._root, "cat-file", _BATCH)
        assert process.stdin and process.stdout
        process.stdin.write(_asked([name]))
        process.stdin.flush()
        try:
            return _next_blob(process.stdout, name, limit)
        except StewardError:
            self.close()
            raise

    def close(self) -> None:
        if process := self._process:
            self._process = None
            with process:
                process.kill()


def contents(root: Path, names: list[str]) -> list[bytes | None]:
    """The content of each `commit:path`, or None where there is no such file."""
    answers = io.BytesIO(git.call(root, "cat-file", _BATCH, stdin=_asked(names)).stdout)
    return [_next_blob(answers, name) for name in names]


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


def _next_blob(answers: IO[bytes], name: str, limit: int = sys.maxsize) -> bytes | None:
    header = answers.readline()
    if not header:
        raise git.GitError(f"git stopped while reading {name}.", "Run `git fsck`.")
    size, _, kind = header.rstrip().partition(b" ")
    if not (size.isdigit() and kind.isalpha()):
        return None
    files.refuse_if_over(limit, int(size), name)
    content = answers.read(int(size))
    answers.read(1)
    return content if kind == b"blob" else None


def _asked(names: list[str]) -> bytes:
    return b"".join(os.fsencode(name.replace("\n", "?")) + b"\n" for name in names)
