"""Whether a person is at a console, and so whether a blocked call is worth holding."""

import os
from contextlib import suppress
from pathlib import Path

from .. import locks
from ..repo import Repo


class Presence:
    """Held by a console while it is open. The system lets go if the console dies."""

    def __init__(self, repo: Repo) -> None:
        folder = _folder(repo)
        repo.ensure_state()
        folder.mkdir(exist_ok=True)
        self._away = folder / "away"
        self._path = folder / f"{os.urandom(6).hex()}.console"
        # Locked before it gets its name, so that nobody takes it for a dead console's.
        draft = self._path.with_suffix(".new")
        self._fd = locks.open_lock(draft)
        locks.acquire(self._fd, draft, timeout=1)
        draft.rename(self._path)
        self.key_pressed()

    def key_pressed(self) -> None:
        self._away.unlink(missing_ok=True)

    def close(self) -> None:
        self._path.unlink(missing_ok=True)
        os.close(self._fd)


def console_is_open(repo: Repo) -> bool:
    for console in _folder(repo).glob("*.console"):
        if locks.is_held(console):
            return True
        console.unlink(missing_ok=True)
    return False


def is_away(repo: Repo) -> bool:
    return (_folder(repo) / "away").exists()


def is_attended(repo: Repo) -> bool:
    return console_is_open(repo) and not is_away(repo)


def mark_away(repo: Repo) -> None:
    """A hold lapsed unanswered: hold no more calls until a key is pressed."""
    with suppress(FileNotFoundError):
        (_folder(repo) / "away").touch()


def _folder(repo: Repo) -> Path:
    return repo.state / "consoles"
