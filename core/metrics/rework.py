"""How much of what agents wrote a person then changed."""

import itertools
import os
from collections import defaultdict
from collections.abc import Iterator

lazy from rapidfuzz.distance import Levenshtein

from .. import cache, clock, config, git
from ..agents import blobs, snapshots, versions
from ..agents.snapshots import Snapshot
from ..errors import StewardError
from ..repo import Repo
from .figure import Sample

THRESHOLD = 0.30
_GONE = "gone"
_CACHE = "metrics/rework.v1"


def samples(repo: Repo, since: str = "") -> tuple[list[Sample], list[str]]:
    """One sample for each file that an agent wrote, and the paths of those that were reworked."""
    by_path: dict[str, list[Snapshot]] = defaultdict(list)
    for snapshot in snapshots.history(repo, since):
        if not os.path.isabs(snapshot.path):
            by_path[snapshot.path].append(snapshot)
    if not by_path:
        return [], []
    lookup = _Lookup(repo, min(writes[0].time for writes in by_path.values()))
    found: list[Sample] = []
    reworked: list[str] = []
    for path, writes in by_path.items():
        if not any(write.after for write in writes):
            continue
        distances = [lookup.distance(*pair) for pair in set(_changes_by_others(lookup, path, writes))]
        is_reworked = any(distance is not None and distance > THRESHOLD for distance in distances)
        if is_reworked or None not in distances:
            found.append(Sample(writes[-1].time, is_reworked, 1))
            reworked += [path] * is_reworked
    lookup.save()
    return found, reworked


def _changes_by_others(lookup: _Lookup, path: str, writes: list[Snapshot]) -> Iterator[tuple[str, str]]:
    """Each version that an agent left, with what it had become when an agent next touched it, or is now."""
    by_agents = {_id(write.after) for write in writes}
    lines: dict[tuple[str, str], list[str]] = defaultdict(list)
    for write in writes:
        line = lines[write.worktree, write.branch]
        line += [_id(write.before), _id(write.after)] if line else [_id(write.after)]
    histories = [[*line, *lookup.now(worktree, branch, path)] for (worktree, branch), line in lines.items()]
    for history in (*histories, lookup.on_base(path)):
        left = None
        for is_agents, stretch in itertools.groupby(history, by_agents.__contains__):
            *_, latest = stretch
            if is_agents:
                left = latest
            elif left and left != _GONE:
                yield left, latest


def _id(blob: str | None) -> str:
    return _GONE if blob is None else blob


class _Lookup:
    """Versions of files by id, from the snapshots, git and the disk."""

    def __init__(self, repo: Repo, since: str) -> None:
        self._repo = repo
        self._limit = versions.size_limit(repo)
        self._worktrees = {(str(each.root), each.branch() or ""): each for each in repo.worktrees()}
        self._on_disk: dict[str, tuple[Repo, str]] = {}
        self._tips: dict[str, dict[str, str]] = {}
        self._known = cache.read(repo.state / _CACHE, dict[str, float]) or {}
        self._used: dict[str, float] = {}
        try:
            self._base = git.base_ref(repo.root, config.load(repo).base_branch)
        except StewardError:
            self._base = ""
        self._merged = _history(repo, self._base, since) if self._base else {}

    def now(self, worktree: str, branch: str, path: str) -> list[str]:
        """The file in that worktree, or on that branch if it is checked out there no longer. Empty if unknown."""
        if checkout := self._worktrees.get((worktree, branch)):
            if not os.path.lexists(checkout.root / path):
                moved = branch == self._base and self._merged.get(path, [_GONE])[-1] != _GONE
                return [] if moved else [_GONE]
            if (content := versions.read(checkout, path, self._limit)) is None:
                return []
            self._on_disk[blob := blobs.id_of(content)] = checkout, path
            return [blob]
        if branch not in self._tips:
            listing = git.ask(self._repo.root, "ls-tree", "-rz", f"refs/heads/{branch}") or ""
            entries = (entry.partition("\t") for entry in listing.split("\0") if entry)
            self._tips[branch] = {name: facts.split()[2] for facts, _, name in entries}
        return [self._tips[branch][path]] if path in self._tips[branch] else []

    def on_base(self, path: str) -> list[str]:
        if path not in self._merged:
            return []
        checkouts = [place for place in self._worktrees if place[1] == self._base]
        return self._merged[path] + (self.now(*checkouts[0], path) if checkouts else [])

    def distance(self, written: str, later: str) -> float | None:
        """The normalised edit distance between their lines, or None if one of them was not kept."""
        key = f"{written} {later}"
        if key not in self._known:
            old, new = self._content(written), self._content(later)
            if old is None or new is None:
                return None
            self._known[key] = Levenshtein.normalized_distance(old.splitlines(), new.splitlines())
        self._used[key] = self._known[key]
        return self._known[key]

    def save(self) -> None:
        cache.write(self._repo.state / _CACHE, self._used)

    def _content(self, blob: str) -> bytes | None:
        if blob in self._on_disk:
            content = versions.read(*self._on_disk[blob], self._limit)
            return content and blobs.masked(content)
        return b"" if blob == _GONE else snapshots.content(self._repo, blob)


def _history(repo: Repo, base: str, since: str) -> dict[str, list[str]]:
    """The versions that each file has had on the base, oldest first. A file that was moved ends at the move."""
    options = ("--raw", "-z", "--no-abbrev", "--find-renames", "--format=", "--topo-order", "--reverse")
    fields = iter(
        git.names(repo.root, "log", *options, f"--since={int(clock.epoch(since)) - 1} +0000", base, "--")
    )
    history: dict[str, list[str]] = defaultdict(list)
    for facts in fields:
        *_, blob, letter = facts.split()
        path = next(fields)
        if letter.startswith("R"):
            history[next(fields)].append(blob)
            history[path].append(blob)
        else:
            history[path].append(_GONE if letter == "D" else blob)
    return history
