"""A service's own clone of the hub. Only steward touches it, so it can mend whatever a crash left."""

import contextlib
import os
import shutil
import tempfile
import time
from collections.abc import Generator
from pathlib import Path

from ... import files, git, locks
from ...errors import StewardError
from ...journal.writer import record
from ...repo import Repo
from . import checkout as checkouts
from . import layout
from .checkout import Checkout
from .settings import HubSettings

FIRST_CLONE_FACTOR = 10
SANDBOXED = "The hub cannot be used from inside this sandbox. steward syncs with it from outside."
_SOURCE = ".git/steward-source"


def can_write(repo: Repo) -> bool:
    """False inside `agent run`, where the state folder is mounted read-only."""
    return os.access(repo.ensure_state(), os.W_OK)


@contextlib.contextmanager
def held(repo: Repo) -> Generator[Checkout]:
    """The clone, for this process alone. It is made if it is missing or is another hub's."""
    settings = layout.membership(repo)
    if not can_write(repo):
        raise checkouts.RemoteError(SANDBOXED)
    root = layout.clone(repo)
    with locks.locked(layout.git_lock(repo), checkouts.LOCK_SECONDS):
        if not is_current(repo):
            create(repo, settings)
        _clear_dead_locks(root / ".git")
        with checkouts.opened(root, settings.timeout_seconds) as checkout:
            yield checkout


def is_current(repo: Repo) -> bool:
    source = layout.clone(repo) / _SOURCE
    return source.is_file() and files.read_text(source) == layout.membership(repo).url


def create(repo: Repo, settings: HubSettings) -> None:
    """Clone beside the old one, which is replaced only by a whole clone of a real hub."""
    # A large hub may take long to clone, but one that is away must not take that long to say so.
    checkouts.talk(repo.main, "ls-remote", "--", settings.url, "HEAD", timeout=settings.timeout_seconds)
    folder = layout.folder(repo)
    for abandoned in folder.glob("cloning-*"):
        shutil.rmtree(abandoned, ignore_errors=True)
    with tempfile.TemporaryDirectory(prefix="cloning-", dir=folder, ignore_cleanup_errors=True) as scratch:
        fresh = Path(scratch, "new")
        # Without symlinks, a page in the hub cannot point at a file of this machine.
        options = (
            "--no-checkout",
            "--no-local",
            "--origin=origin",
            "-ccore.symlinks=false",
            "-ccore.autocrlf=false",
        )
        timeout = settings.timeout_seconds * FIRST_CLONE_FACTOR
        checkouts.talk(
            repo.main, "clone", "--quiet", *options, "--", settings.url, str(fresh), timeout=timeout
        )
        branch = checkouts.default_branch(fresh, "origin")
        git.call(fresh, "checkout", "--quiet", "--force", "-B", branch, f"origin/{branch}", timeout=timeout)
        if not layout.is_hub(fresh):
            hint = "Make one with `steward hub init DIR`, and push it there."
            raise StewardError(f"{settings.url} is not a hub: it has no wiki/ and signals/.", hint)
        files.write_atomic(fresh / _SOURCE, settings.url)
        if layout.clone(repo).exists():
            layout.clone(repo).rename(Path(scratch, "old"))
        fresh.rename(layout.clone(repo))
    (folder / "seen").unlink(missing_ok=True)
    (folder / "pulled").touch()


def fast_forward(repo: Repo, checkout: Checkout, tip: str) -> bool:
    """Bring the clone's files to `tip`, and say whether they had to move."""
    head = checkout.head()
    if not checkout.contains(tip, head):
        raise StewardError(
            "The hub's history was rewritten, so its clone cannot be fast-forwarded.",
            "If that was meant, run `steward hub join` again. No staged change is lost.",
        )
    if head != tip:
        git.run(checkout.root, "reset", "--quiet", "--hard", tip)
        record(repo, "hub", status="pulled", commit=tip)
    (layout.folder(repo) / "pulled").touch()
    return head != tip


def _clear_dead_locks(git_dir: Path) -> None:
    # A git that outlived its steward is given a moment to finish.
    deadline = time.monotonic() + 2
    for lock in (*git_dir.glob("*.lock"), *git_dir.glob("refs/**/*.lock")):
        while lock.exists() and time.monotonic() < deadline:
            time.sleep(0.02)
        lock.unlink(missing_ok=True)
