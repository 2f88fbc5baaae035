"""Pictures of a worktree, kept up to date from a watcher where one can run and from git elsewhere."""

import contextlib
import sys
import threading
import time

from msgspec import structs

from .. import files, git
from ..errors import StewardError
from ..repo import Repo
from . import blobs, gitmarks, nesting, pictures
from .pictures import Files, Picture
from .watcher import Watcher

# Past this many touched files, git's scan gives a smaller picture sooner than reading each would.
_MAX_TOUCHED = 300
# Linux gives each user 128 watchers by default, and editors need some.
_MAX_TRACKERS = 48
_IDLE_SECONDS = 600


class Tracker:
    """One worktree's latest picture, in a process that stays."""

    def __init__(self, repo: Repo) -> None:
        self._repo = repo
        self._lock = threading.Lock()
        self._watcher: Watcher | None = None
        self._can_watch = True
        self._picture: Picture | None = None
        self._scanned_files = 0
        self._settings: object = None
        self.used = time.monotonic()

    def picture(self) -> Picture:
        with self._lock:
            self.used = time.monotonic()
            marks, started = gitmarks.take(self._repo), time.time_ns()
            # Taken out meanwhile: after a failure half way, the events that were read are gone.
            last, self._picture = self._picture, None
            known = last.files if last and self._settings == self._read_settings() else None
            touched = self._touched() if known is not None else None
            if touched is None:
                self._watch_anew()
            if last is None or known is None or touched is None or self._is_crowded(known, touched):
                self._picture = pictures.scan(self._repo, known or {})
                self._scanned_files = len(self._picture.files)
            else:
                known = known | pictures.captured(self._repo, touched, {}) if touched else known
                self._picture = Picture(last.commit, known, marks, started, last.nested)
            return self._picture

    def close(self) -> None:
        with self._lock:
            self._can_watch = False
            self._watch_anew()

    def _is_crowded(self, known: Files, touched: set[str]) -> bool:
        return len(touched) > _MAX_TOUCHED or len(known) > self._scanned_files + 2 * _MAX_TOUCHED

    def _touched(self) -> set[str] | None:
        try:
            return self._watcher.touched() if self._watcher else None
        except OSError:
            return None

    def _watch_anew(self) -> None:
        """Comes before the scan, so that a change made meanwhile is seen by one or the other."""
        old, self._watcher, self._settings = self._watcher, None, self._read_settings()
        if old:
            old.close()
        if self._can_watch:
            try:
                self._watcher = Watcher(self._repo, git.commit_of(self._repo.root, "HEAD"))
            except OSError:  # the system has no more watches to give
                self._can_watch = False

    def _read_settings(self) -> object:
        """What makes all that was remembered void when it changes."""
        root, exclude = files.fingerprint(self._repo.root), self._repo.common_dir / "info/exclude"
        return root and root[0], files.fingerprint(exclude), files.fingerprint(blobs.sweep_mark(self._repo))


_trackers: dict[Repo, Tracker] = {}
_trackers_lock = threading.Lock()


def _of(repo: Repo) -> Tracker | None:
    """The worktree's tracker, if there is room for one. One that has long been idle makes room."""
    with _trackers_lock:
        if repo not in _trackers and len(_trackers) >= _MAX_TRACKERS:
            idlest = min(_trackers, key=lambda each: _trackers[each].used)
            if time.monotonic() - _trackers[idlest].used < _IDLE_SECONDS:
                return None
            _trackers.pop(idlest).close()
        return _trackers.get(repo) or _trackers.setdefault(repo, Tracker(repo))


def prepare(repo: Repo) -> None:
    """Get ready in the background, so that a session's first opaque call does not wait for a scan."""

    def work() -> None:
        with contextlib.suppress(StewardError):  # that call's own scan will report it
            picture(repo, None, resident=True)

    if sys.platform == "linux":
        threading.Thread(target=work, name="first picture", daemon=True).start()


def picture(repo: Repo, last: Picture | None, *, resident: bool) -> Picture:
    """A picture of the worktree and the repositories inside it. `last` spares reading files again."""
    tracker = _of(repo) if resident and sys.platform == "linux" else None
    own = tracker.picture() if tracker else pictures.scan(repo, last.files if last else {})
    inner = {
        folder: picture(nested, last.inner.get(folder) if last else None, resident=resident)
        for folder in own.nested
        if (nested := nesting.at(repo, folder))
    }
    return structs.replace(own, inner=inner)
