"""Pictures of a worktree, kept up to date from a watcher where one can run and from git elsewhere."""

import contextlib
import sys
import threading
import time

from .. import files, git
from ..errors import StewardError
from ..repo import Repo
from . import blobs, pictures, provenance
from .pictures import Files, Picture

# A hook must answer within 10 s, whatever git does.
SCAN_SECONDS = 4
# Past this many touched files, git's scan gives a smaller picture sooner than reading each would.
_MAX_TOUCHED = 300
_MAX_TRACKERS = 24


class TooSlow(StewardError):
    """No picture could be had in the time that a hook has."""


class Tracker:
    """One worktree's latest picture, in a process that stays."""

    def __init__(self, repo: Repo) -> None:
        self._repo = repo
        self._lock = threading.Lock()
        self._watcher = None
        self._can_watch = sys.platform == "linux"
        self._picture: Picture | None = None
        self._scanned_files = 0
        self._settings: object = None

    def picture(self) -> Picture:
        if self._watcher is None and self._can_watch:
            # In a thread, so that a worktree too large to be ready in time is ready for a later call.
            self.prepare().join(SCAN_SECONDS)
            patience = 0.05
        else:
            patience = SCAN_SECONDS
        if not self._lock.acquire(timeout=patience):
            raise TooSlow(f"{self._repo.root} is still being scanned.")
        try:
            return self._refresh(SCAN_SECONDS)
        finally:
            self._lock.release()

    def prepare(self) -> threading.Thread:
        thread = threading.Thread(target=self._start_watching, name="steward-watcher", daemon=True)
        thread.start()
        return thread

    def close(self) -> None:
        with self._lock:
            self._can_watch = False
            self._stop_watching()

    def _start_watching(self) -> None:
        with self._lock, contextlib.suppress(StewardError):  # the next call's own scan reports it
            if self._watcher or not self._can_watch:
                return
            from .watcher import Watcher

            self._settings, self._picture = self._read_settings(), None
            try:
                watcher = Watcher(self._repo, git.commit_of(self._repo.root, "HEAD"))
            except OSError:
                self._can_watch = False
                return
            try:
                self._scan(timeout=300)
            finally:
                self._watcher = watcher

    def _refresh(self, timeout: float) -> Picture:
        marks, started = provenance.marks(self._repo), time.time_ns()
        # Taken out meanwhile: after a failure half way, the events that were read are gone.
        last, self._picture = self._picture, None
        touched = self._touched()
        if last is None or touched is None or len(touched) > _MAX_TOUCHED:
            return self._scan(timeout, last.files if last and self._watcher else {})
        known = last.files | pictures.captured(self._repo, touched, {}) if touched else last.files
        if len(known) > self._scanned_files + 2 * _MAX_TOUCHED:
            return self._scan(timeout, known)
        self._picture = Picture(last.commit, known, marks, started)
        return self._picture

    def _touched(self) -> set[str] | None:
        touched = None
        if self._watcher and self._settings == self._read_settings():
            with contextlib.suppress(OSError):
                touched = self._watcher.touched()
        if touched is None:
            self._stop_watching()
        return touched

    def _scan(self, timeout: float, known: Files | None = None) -> Picture:
        self._picture = pictures.scan(self._repo, known or {}, timeout)
        self._scanned_files = len(self._picture.files)
        return self._picture

    def _stop_watching(self) -> None:
        if self._watcher:
            self._watcher.close()
        self._watcher = None

    def _read_settings(self) -> object:
        """What makes all that was remembered void when it changes."""
        exclude = self._repo.common_dir / "info/exclude"
        return files.fingerprint(exclude), files.fingerprint(blobs.sweep_mark(self._repo))


_trackers: dict[Repo, Tracker] = {}
_trackers_lock = threading.Lock()


def of(repo: Repo) -> Tracker:
    """The worktree's tracker. The one that was used longest ago makes room for it."""
    with _trackers_lock:
        tracker = _trackers[repo] = _trackers.pop(repo, None) or Tracker(repo)
        oldest = _trackers.pop(next(iter(_trackers))) if len(_trackers) > _MAX_TRACKERS else None
    if oldest:
        oldest.close()
    return tracker


def prepare(repo: Repo) -> None:
    """Get ready in the background, so that a session's first opaque call does not wait for a scan."""
    if sys.platform == "linux":
        of(repo).prepare()


def picture(repo: Repo, known: Files, *, resident: bool) -> Picture:
    if resident and sys.platform == "linux":
        return of(repo).picture()
    return pictures.scan(repo, known, SCAN_SECONDS)
