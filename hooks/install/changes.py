"""Planning changes to files, making them with a backup, and planning their undoing."""

import functools
import hashlib
import os
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Literal

from msgspec import Struct

from ...core import files
from ...core.errors import StewardError
from ...core.repo import Repo
from .parts import Part, WholeFile

Action = Literal["create", "update", "remove", "keep"]


class Change(Struct, frozen=True):
    path: Path
    old: bytes | None  # None: there is no file
    new: bytes | None
    back_up: bool = True

    @property
    def action(self) -> Action:
        if self.old == self.new:
            return "keep"
        return "create" if self.old is None else "remove" if self.new is None else "update"


def adding(parts: Iterable[Part]) -> list[Change]:
    """What it takes for every part to be in its file. Raises before anything is written."""
    changes = []
    for path, group in _by_file(parts).items():
        old = read(path)
        text = files.decode(old or b"", str(path))
        new = _add(group, text)
        if isinstance(group[0], WholeFile):
            changes.append(Change(path, old, new.encode()))
        else:
            changes.append(Change(path, old, old if new == text else _encode(new, old)))
    return changes


def removing(repo: Repo, parts: Iterable[Part]) -> list[Change]:
    """What it takes for no part to be in its file. One that has not changed since init gets its old bytes back."""
    changes = []
    for path, group in _by_file(parts).items():
        old = read(path)
        if old is None or (b"steward" not in old and not isinstance(group[0], WholeFile)):
            continue
        text = files.decode(old, str(path))
        rest = _remove(group, text)
        if rest != text or isinstance(group[0], WholeFile):
            original = _original(repo, group, rest)
            new = original if original is not None else _encode(rest, old) or None
            # What init can write again needs no backup, which matters on a full disk.
            changes.append(Change(path, old, new, back_up=text != _add(group, "")))
    return changes


def apply(repo: Repo, changes: Iterable[Change]) -> None:
    for change in changes:
        if change.action == "keep":
            continue
        if change.old is not None and change.back_up:
            _back_up(repo, change.path, change.old)
        if change.new is not None:
            files.write_atomic(change.path, change.new)
        else:
            _delete(change.path)


def read(path: Path) -> bytes | None:
    return files.read_bytes(path) if os.path.exists(path) else None


def backups(repo: Repo) -> Path:
    return repo.state / "backups"


def _by_file(parts: Iterable[Part]) -> dict[Path, list[Part]]:
    # Two names may be links to one file.
    groups: dict[str, list[Part]] = {}
    for part in parts:
        groups.setdefault(os.path.realpath(part.path), []).append(part)
    return {group[0].path: group for group in groups.values()}


def _add(parts: list[Part], text: str) -> str:
    return functools.reduce(lambda text, part: part.added(text), parts, text)


def _remove(parts: list[Part], text: str) -> str:
    return functools.reduce(lambda text, part: part.removed(text), parts, text)


def _encode(text: str, old: bytes | None) -> bytes:
    return (text.replace("\n", "\r\n") if old and b"\r\n" in old else text).encode()


def _backup_folder(repo: Repo, path: Path) -> Path:
    return backups(repo) / f"{path.name}-{hashlib.sha256(os.fsencode(path)).hexdigest()[:8]}"


def _back_up(repo: Repo, path: Path, content: bytes) -> None:
    repo.ensure_state()
    files.write_atomic(_backup_folder(repo, path) / f"{time.time_ns()}-{path.name}", content, mode=0o600)


def _original(repo: Repo, parts: list[Part], rest: str) -> bytes | None:
    """The file as it was before init, if `rest` shows that nobody has changed it since."""
    for backup in sorted(_backup_folder(repo, parts[0].path).glob("[0-9]*"), reverse=True):
        with suppress(StewardError):
            content = files.read_bytes(backup)
            text = files.decode(content, str(backup))
            if _remove(parts, text) == text:
                return content if _remove(parts, _add(parts, text)) == rest else None
    return None


def _delete(path: Path) -> None:
    Path(os.path.realpath(path)).unlink(missing_ok=True)
    with suppress(OSError):  # stops at the first folder that is not empty
        for folder in path.parents:
            if folder == Path.home():
                break
            folder.rmdir()
