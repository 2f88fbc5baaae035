"""Messages that wait for an agent's next event."""

from pathlib import Path

from .. import store
from ..journal.writer import record
from ..masking import mask
from ..repo import Repo

# A message for a session that has ended goes to whoever works in its worktree next.
_DUE = """
    SELECT id, text FROM notices WHERE worktree = ?1 AND (
        session IN ('', ?2)
        OR EXISTS (SELECT 1 FROM sessions WHERE sessions.id = session AND subagent = '' AND ended NOTNULL)
    ) ORDER BY id
"""


def post(repo: Repo, worktree: Path | str, text: str, *, session: str = "", request: str = "") -> None:
    """Tell one session, or with no session the next one that is heard in the worktree."""
    with store.transaction(repo) as db:
        db.execute(
            "INSERT INTO notices VALUES (NULL, ?, ?, ?, ?)", (str(worktree), session, request, mask(text))
        )
        record(repo, "notice", worktree=str(worktree), session=session, subject=text)


def are_due(repo: Repo, session: str) -> bool:
    return store.connect(repo).execute(_DUE, (str(repo.root), session)).fetchone() is not None


def take(repo: Repo, session: str) -> list[str]:
    """The messages for a session in the worktree `repo`. Each is handed out once."""
    with store.transaction(repo) as db:
        rows = db.execute(_DUE, (str(repo.root), session)).fetchall()
        if rows:
            record(repo, "notice", status="delivered", worktree=str(repo.root), session=session)
        db.executemany("DELETE FROM notices WHERE id = ?", [(row["id"],) for row in rows])
    return [row["text"] for row in rows]


def withdraw(repo: Repo, request: str) -> None:
    """Drop what was to be said about a request, because the agent knows or it is no longer so."""
    with store.transaction(repo) as db:
        db.execute("DELETE FROM notices WHERE request = ?", (request,))
