"""Each file's last commit, from one pass over git's log. Only commits since the last loop are read."""

import contextlib
from pathlib import Path
from typing import NamedTuple

import msgspec
from msgspec import Struct

from .. import files, git
from ..repo import Repo


class Commit(NamedTuple):
    order: int  # higher is later, even within one second
    time: int


class _Cache(Struct):
    version: int = 1
    head: str = ""
    count: int = 0
    last: dict[str, Commit] = {}


def last_commits(repo: Repo, head: str, state: Path) -> dict[str, Commit]:
    """By path from the repository's root. In a shallow clone, files last changed before its start are missing."""
    path = state / "commits.msgpack"
    cache = _Cache()
    with contextlib.suppress(OSError, msgspec.DecodeError):
        cache = msgspec.msgpack.decode(path.read_bytes(), type=_Cache)
    shallow = repo.common_dir / "shallow"
    if cache.head == head:
        return cache.last
    if not cache.head or git.ask(repo.root, "merge-base", "--is-ancestor", cache.head, head) is None:
        cache = _Cache()
    cut = files.read_text(shallow).split() if shallow.exists() else []
    options = ("--format=%x01%ct", "--name-only", "--no-renames", "--root", "--date-order", "--reverse", "-z")
    known = [f"^{commit}" for commit in (cache.head, *cut) if commit]
    log = git.run(repo.root, "log", "--no-show-signature", *options, head, *known, "--", timeout=600)
    for commit in log.encode(errors="replace").decode().split("\x01")[1:]:
        when, _, names = commit.partition("\0")
        cache.count += 1
        cache.last.update(dict.fromkeys(names.strip("\n\0").split("\0"), Commit(cache.count, int(when))))
    cache.head = head
    if not cut:
        with contextlib.suppress(OSError):
            files.write_atomic(path, msgspec.msgpack.encode(cache))
    return cache.last
