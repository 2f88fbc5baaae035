"""Agents' sessions, and the worktree that each belongs to."""

import time

from msgspec import Struct, structs

from . import clock, store
from .journal.writer import cleaned, record
from .repo import Repo

# `seen` is refreshed at most this often, so that an ordinary call writes nothing to the store.
SEEN_STEP_SECONDS = 30
# Not every host says when a session ends.
SILENT_AFTER_SECONDS = 30 * 60


class Session(Struct):
    id: str
    subagent: str  # "" for the session itself
    host: str
    worktree: str
    agent: str
    started: str
    seen: str
    ended: str | None = None
    prompt: str = ""  # the latest, masked


def get(repo: Repo, session: str, subagent: str = "") -> Session | None:
    query = "SELECT * FROM sessions WHERE id = ? AND subagent = ?"
    row = store.connect(repo).execute(query, (session, subagent)).fetchone()
    return Session(*row) if row else None


def begin(repo: Repo, session: str, subagent: str, host: str, agent: str) -> Session:
    """Bind a session to the worktree `repo`, unless an earlier event has bound it already."""
    now = clock.now()
    with store.transaction(repo) as db:
        if known := get(repo, session, subagent):
            return known
        new = Session(session, subagent, host, str(repo.root), agent, now, now)
        db.execute("INSERT INTO sessions VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", structs.astuple(new))
        _journal(repo, new, "began")
    return new


def touch(repo: Repo, session: Session) -> None:
    """Note that the session is alive, and alive again if it had ended."""
    _set(repo, session, seen=clock.now(), ended=None)


def remember_prompt(repo: Repo, session: Session, prompt: str) -> None:
    _set(repo, session, prompt=cleaned(prompt[:2000]))


def move(repo: Repo, session: Session, agent: str) -> None:
    """Bind the session to the worktree `repo` from now on."""
    with store.transaction(repo):
        _set(repo, session, worktree=str(repo.root), agent=agent)
        _journal(repo, session, "moved")


def end(repo: Repo, session: Session) -> None:
    """End a subagent, or a session with all its subagents."""
    session.ended = clock.now()
    with store.transaction(repo) as db:
        query = "UPDATE sessions SET ended = ?1 WHERE id = ?2 AND (?3 = '' OR subagent = ?3)"
        db.execute(query, (session.ended, session.id, session.subagent))
        _journal(repo, session, "ended")


def recent(repo: Repo, seconds: float) -> list[Session]:
    """Sessions of every worktree that were heard within `seconds`, oldest first."""
    query = "SELECT * FROM sessions WHERE seen >= ? ORDER BY started"
    return [
        Session(*row) for row in store.connect(repo).execute(query, (clock.stamp(time.time() - seconds),))
    ]


def live(repo: Repo) -> list[Session]:
    return [session for session in recent(repo, SILENT_AFTER_SECONDS) if not session.ended]


def _set(repo: Repo, session: Session, **values: str | None) -> None:
    assignments = ", ".join(f"{column} = ?" for column in values)
    with store.transaction(repo) as db:
        query = f"UPDATE sessions SET {assignments} WHERE id = ? AND subagent = ?"
        db.execute(query, (*values.values(), session.id, session.subagent))
    for column, value in values.items():
        setattr(session, column, value)


def _journal(repo: Repo, session: Session, status: str) -> None:
    record(
        repo,
        "session",
        status=status,
        host=session.host,
        session=session.id,
        subagent=session.subagent,
        agent=session.agent,
        worktree=session.worktree,
    )
