"""Changes on their way to the hub: a file in the worktree, and its mirror in the state folder."""

import contextlib
from pathlib import Path
from typing import Literal

import msgspec
from msgspec import Struct

from ... import clock, files, locks
from ...errors import StewardError
from ...journal.writer import record
from ...repo import Repo
from ...scope import STAGING
from . import change as changes
from . import layout, reminder
from .change import Change

State = Literal["PENDING", "COMMITTED", "ACKED"]


class Staged(Struct):
    version: Literal[1]
    content: Change
    hash: str
    staged_at: str
    worktree: str
    earlier: list[str]  # hashes that this clone staged under the name before, and so may replace
    seen: str  # the hub's commit at the last `hub pull` before staging: what it held may be replaced too
    state: State = "PENDING"
    error: str = ""
    conflict: bool = False
    cleared: bool = False  # its ACK was reported and its file is gone; only `earlier` still matters

    @property
    def name(self) -> str:
        return self.content.change_name


def file_of(root: Path, name: str) -> Path:
    return root / STAGING / f"{name}{layout.STAGED_SUFFIX}"


def write_file(root: Path, content: Change) -> None:
    path = file_of(root, content.change_name)
    if path.is_symlink():
        path.unlink()
    if not path.resolve().is_relative_to(root):
        raise StewardError(f"{path.parent} is a link out of the repository.", "Make it a folder.")
    files.write_atomic(path, content.as_yaml())


def stage(repo: Repo, content: Change) -> bool:
    """Says whether this very content had been cleared before."""
    with _locked(repo):
        known = _load(repo, content.change_name)
        _remove_copies(repo, content.change_name)
        write_file(repo.root, content)
        if not known or known.hash != content.hash() or known.conflict or known.cleared:
            _adopt(repo, content, known)
    return known is not None and known.cleared and known.hash == content.hash()


def gather(repo: Repo) -> tuple[list[Staged], dict[str, str]]:
    """Make files and mirrors agree. Gives what is staged in any worktree, and why some files cannot be read."""
    with _locked(repo):
        return _gather(repo)


def in_worktree(repo: Repo) -> tuple[list[Change], dict[str, str]]:
    service = layout.membership(repo).service
    found: list[Change] = []
    faults: dict[str, str] = {}
    for path in layout.staged_files(repo.root):
        name = path.name.removesuffix(layout.STAGED_SUFFIX)
        try:
            found.append(changes.parse(files.read_bytes(path), str(path), service, name))
        except StewardError as error:
            faults[name] = str(error)
    return found, faults


def mirrored(repo: Repo) -> list[Staged]:
    """What waits for its ACK to be reported, oldest first."""
    found = (_load(repo, path.stem) for path in layout.mirrors(repo).glob("*.json"))
    return sorted((each for each in found if each and not each.cleared), key=lambda each: each.staged_at)


def note(repo: Repo, staged: Staged, state: State, error: str = "", conflict: bool = False) -> None:
    """Remember how far a change got, unless it was staged anew meanwhile."""
    if (staged.state, staged.error, staged.conflict) == (state, error, conflict):
        return
    staged.state, staged.error, staged.conflict = state, error, conflict
    with _locked(repo):
        current = _load(repo, staged.name)
        if current and (current.hash, current.staged_at) == (staged.hash, staged.staged_at):
            _save(repo, msgspec.structs.replace(staged, cleared=current.cleared))


def clear(repo: Repo, hashes: dict[str, str]) -> None:
    """Stop keeping these changes, but only with this content: an old ACK must not clear what replaced it."""
    with _locked(repo):
        staged, faults = _gather(repo)
        for each in staged:
            if hashes.get(each.name) == each.hash and each.name not in faults:
                _forget(repo, each.name)


def drop(repo: Repo, name: str) -> None:
    """Give up a staged change. What the hub already has stays there."""
    with _locked(repo):
        staged, faults = _gather(repo)
        if name not in faults and all(each.name != name for each in staged):
            raise StewardError(f"No change called {name!r} is staged.", "See `steward hub status`.")
        _forget(repo, name)


def _gather(repo: Repo) -> tuple[list[Staged], dict[str, str]]:
    faults: dict[str, str] = {}
    for worktree in repo.worktrees():
        found, unreadable = in_worktree(worktree)
        faults |= unreadable
        for content in found:
            known = _load(repo, content.change_name)
            # Written by hand, or in a sandbox that cannot reach the mirror.
            if not known or known.hash != content.hash() or known.cleared:
                _remove_copies(worktree, content.change_name)
                _adopt(worktree, content, known)
    staged = mirrored(repo)
    for each in staged:
        home = Path(each.worktree) if Path(each.worktree, ".git").exists() else repo.root
        if not any(file_of(worktree.root, each.name).exists() for worktree in repo.worktrees()):
            write_file(home, each.content)
    return staged, faults


def _forget(repo: Repo, name: str) -> None:
    _remove_copies(repo, name)
    file_of(repo.root, name).unlink(missing_ok=True)
    if known := _load(repo, name):
        _save(repo, msgspec.structs.replace(known, cleared=True))


def _adopt(repo: Repo, content: Change, known: Staged | None) -> None:
    seen = layout.folder(repo) / "seen"
    earlier = list(dict.fromkeys([*known.earlier, known.hash])) if known else []
    commit = files.read_text(seen) if seen.is_file() else ""
    _save(repo, Staged(1, content, content.hash(), clock.now(), str(repo.root), earlier, commit))
    reminder.settle(repo)


def _remove_copies(repo: Repo, name: str) -> None:
    """A change's file is in one worktree only, so that one which differs from the mirror is the newer."""
    for other in repo.worktrees():
        if other.root != repo.root:
            file_of(other.root, name).unlink(missing_ok=True)


def _mirror(repo: Repo, name: str) -> Path:
    return layout.mirrors(repo) / f"{name}.json"


def _load(repo: Repo, name: str) -> Staged | None:
    try:
        return msgspec.json.decode(_mirror(repo, name).read_bytes(), type=Staged)
    except FileNotFoundError, msgspec.DecodeError:  # a damaged mirror is made again from its file
        return None


def _save(repo: Repo, staged: Staged) -> None:
    files.write_atomic(_mirror(repo, staged.name), msgspec.json.encode(staged))
    facts = {"change": staged.name, "state": staged.state, "hash": staged.hash, "error": staged.error}
    record(repo, "backflow", service=staged.content.service, worktree=staged.worktree, **facts)


def _locked(repo: Repo) -> contextlib.AbstractContextManager[None]:
    repo.ensure_state()
    return locks.locked(layout.folder(repo) / "staging.lock", timeout=60)
