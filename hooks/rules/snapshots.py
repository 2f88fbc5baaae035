"""Bookkeeping: the content of each file that a call names, before and after it."""

import threading
from collections.abc import Sequence

import msgspec

from ...core import files, git, memos
from ...core.agents import blobs, ignoring, snapshots, versions
from ...core.agents.versions import Change, Version
from ...core.releases.request import Objection
from ..scene import Scene
from .rule import Rule

_HELD_BYTES = 4 * files.MIB
_HELD_FILES = 512
_TOPIC = "before-call"


class Snapshots(Rule):
    """Opaque calls are left to the after-call check, which finds their files and records them."""

    name = None
    safety = False
    writes_only = True
    events = ("PostToolUse",)

    def __init__(self) -> None:
        # Files as they were last seen, by absolute path, with their content until it has been stored.
        self._seen: dict[str, tuple[Version | None, bytes | None]] = {}
        self._held_bytes = 0
        self._lock = threading.Lock()

    def admit(self, scene: Scene) -> Sequence[Objection]:
        repo = scene.repo
        # The call is waiting: the content is only held here, and judged and stored afterwards.
        for full, path in _files(scene).items():
            if scene.resident:
                now, seen = versions.glance(repo, full), self._seen.get(full)
                if not seen or not versions.same(seen[0], now):
                    self._hold(full, now, now and versions.read(repo, full, versions.size_limit(repo)))
            elif not ignoring.is_ignored(repo, path):
                memos.put(repo, _TOPIC, full, [msgspec.to_builtins(versions.capture(repo, path))])
        return ()

    def notice(self, scene: Scene) -> Sequence[Objection]:
        changes: list[Change] = []
        for full, path in _files(scene).items():
            if not ignoring.is_ignored(scene.repo, path):
                before = self._before(scene, full, path)
                after = versions.capture(scene.repo, path)
                self._hold(full, after, None)
                if not versions.same(before, after):
                    changes.append(Change(path, before, after))
        call = snapshots.call_name(scene.facts)
        snapshots.record(scene.repo, changes, agent=scene.agent, session=scene.call.session, call=call)
        return ()

    def _hold(self, full: str, version: Version | None, content: bytes | None) -> None:
        with self._lock:
            self._held_bytes += len(content or b"") - len(self._seen.pop(full, (None, None))[1] or b"")
            self._seen[full] = version, content
            while len(self._seen) > 1 and (self._held_bytes > _HELD_BYTES or len(self._seen) > _HELD_FILES):
                self._held_bytes -= len(self._seen.pop(next(iter(self._seen)))[1] or b"")

    def _before(self, scene: Scene, full: str, path: str) -> Version | None:
        repo = scene.repo
        if noted := memos.get(repo, _TOPIC, full):
            memos.drop(repo, _TOPIC, full)
        if seen := self._seen.get(full):
            version, content = seen
            return (
                Version(blobs.put(repo, content), version.mode, version.stamp)
                if version and content is not None
                else version
            )
        if noted:
            return msgspec.convert(noted[0], Version | None)
        # The engine was restarted during the call. The last version that is known stands in.
        if last := snapshots.latest(repo, path):
            now = versions.glance(repo, path)
            return None if last.after is None else Version(last.after, now.mode if now else versions.FILE)
        return versions.in_commit(repo, git.commit_of(repo.root, "HEAD"), [path]).get(path)


def _files(scene: Scene) -> dict[str, str]:
    """The worktree's files that the call writes or deletes: each one's absolute path, and that from the root."""
    if not scene.effects.writes or "watched" in scene.facts:
        return {}
    return {
        write.path: path
        for write in scene.effects.writes
        if write.change in ("write", "delete")
        and not write.tree
        and (path := scene.inside(write.path))
        and not path.startswith(".git/")
        and not versions.is_secret(path)
    }


RULES = [Snapshots()]
