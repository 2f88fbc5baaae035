"""Which of a worktree's branches are briefed, and which of its sessions owe a briefing.

It is kept in the worktree's own git folder, which goes with the worktree and stays writable inside `agent run`.
"""

from collections.abc import Generator
from contextlib import contextmanager

import msgspec

from .. import files, locks
from ..journal.writer import record
from ..repo import Repo

MOST_DENIALS = 3
_FILE = "steward-briefing.json"
_MOST_SESSIONS = 50


class Debt(msgspec.Struct):
    denials: int = 0
    given_up: bool = False


class State(msgspec.Struct):
    version: int = 1
    branches: list[str] = []  # those that are briefed; "" is a detached HEAD
    sessions: dict[str, Debt] = {}


def owed(repo: Repo, session: str) -> Debt | None:
    state = _load(repo)
    debt = state.sessions.get(session)
    return debt if debt and not debt.given_up and _branch(repo) not in state.branches else None


def require(repo: Repo, session: str, agent: str, entries: list[str]) -> bool:
    """Note that a prompt named these entries. Returns whether the session now owes a briefing."""
    state = _load(repo)
    if _branch(repo) not in state.branches and session not in state.sessions:
        with _editing(repo) as state:
            state.sessions = dict([*state.sessions.items(), (session, Debt())][-_MOST_SESSIONS:])
        _journal(repo, "required", session=session, agent=agent, entries=entries)
    return owed(repo, session) is not None


def deny(repo: Repo, session: str, agent: str) -> None:
    """Count a denial. After the last, the session is let be."""
    with _editing(repo) as state:
        if debt := state.sessions.get(session):
            debt.denials += 1
            debt.given_up = debt.denials >= MOST_DENIALS
    if debt:
        _journal(
            repo, "gave_up" if debt.given_up else "denied", session=session, agent=agent, denials=debt.denials
        )


def settle(repo: Repo, agent: str, entries: list[str], symbols: list[str]) -> None:
    """The branch is briefed. So is the task at hand, even if it goes on to a new branch."""
    with _editing(repo) as state:
        state.branches = list(dict.fromkeys([*state.branches, _branch(repo)]))
        state.sessions = {}
    _journal(repo, "answered", agent=agent, entries=entries, symbols=symbols)


def _branch(repo: Repo) -> str:
    return repo.branch() or ""


def _load(repo: Repo) -> State:
    try:
        return msgspec.json.decode((repo.git_dir / _FILE).read_bytes(), type=State)
    except FileNotFoundError, msgspec.DecodeError:
        return State()


@contextmanager
def _editing(repo: Repo) -> Generator[State]:
    with locks.locked(repo.git_dir / "steward-briefing.lock", timeout=2):
        state = _load(repo)
        yield state
        files.write_atomic(repo.git_dir / _FILE, msgspec.json.encode(state))


def _journal(repo: Repo, status: str, **facts: object) -> None:
    record(repo, "briefing", status=status, worktree=repo.root, branch=_branch(repo), **facts)
