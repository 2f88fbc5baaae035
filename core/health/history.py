"""Each file's last commit, from one pass over git's log. Only commits since the last loop are read."""

from pathlib import Path
from typing import NamedTuple

from msgspec import Struct

from .. import cache, files, git
from ..repo import Repo


class Commit(NamedTuple):
    order: int  # higher is later, even within one second
    time: int


class _Seen(Struct):
    head: str = ""
    count: int = 0
    last: dict[str, Commit] = {}


def last_commits(repo: Repo, head: str, state: Path) -> dict[str, Commit]:
    """By path from the repository's root. In a shallow clone, files last changed before its start are missing."""
    path = state / "commits-1.msgpack"
    seen = cache.read(path, _Seen) or _Seen()
    if seen.head == head:
        return seen.last
    if seen.head and not git.is_ancestor(repo.root, seen.head, head):
        seen = _Seen()
    shallow = repo.common_dir / "shallow"
    cut = files.read_text(shallow).split() if shallow.exists() else []
    options = ("--format=%x01%ct", "--name-only", "--no-renames", "--root", "--date-order", "--reverse", "-z")
    known = [f"^{commit}" for commit in (seen.head, *cut) if commit]
    log = git.run(repo.root, "log", "--no-show-signature", *options, head, *known, "--", timeout=600)
    for commit in log.encode(errors="replace").decode().split("\x01")[1:]:
        when, _, names = commit.partition("\0")
        seen.count += 1
        seen.last.update(dict.fromkeys(names.strip("\n\0").split("\0"), Commit(seen.count, int(when))))
    seen.head = head
    if not cut:
        cache.write(path, seen)
    return seen.last
