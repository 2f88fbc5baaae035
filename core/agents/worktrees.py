"""The clone's worktrees as agents: their names, who made them, and who may write in them now."""

import os
from pathlib import Path
from typing import Literal

from msgspec import Struct, structs

from .. import config, context, documents, locks, memos, sessions, store
from ..context import Context
from ..errors import StewardError
from ..journal.writer import record
from ..releases import inbox, notices
from ..repo import Repo
from ..sessions import Session
from . import leases, watches

Maker = Literal["steward", "host", "git"]
_WROTE = "session-wrote"


class Entry(Struct):
    """What the store knows of a worktree."""

    root: str
    name: str = ""
    made_by: Maker = "git"
    branch: str = ""
    base: str = ""  # the branch that it merges into, where that is not the usual one
    ready: bool = True  # False while `agent new` is at work, or if it was killed
    paused: bool = False
    writer: str = ""  # the session that wrote there last

    @property
    def is_missing(self) -> bool:
        return not os.path.exists(f"{self.root}/.git")


class Agent(Struct):
    name: str
    repo: Repo
    branch: str | None
    entry: Entry
    context: Context | None
    problem: str = ""  # why its context file cannot be read

    @property
    def made_by(self) -> Maker:
        return self.entry.made_by

    @property
    def given(self) -> Context:
        """Its context or, where it has never had one, what its first session will be given."""
        if self.context:
            return self.context
        return Context(writable_paths=[] if self.problem else list(config.load(self.repo).default_writable))


def entry_of(repo: Repo) -> Entry | None:
    row = store.connect(repo).execute("SELECT * FROM worktrees WHERE root = ?", (str(repo.root),)).fetchone()
    return Entry(*row) if row else None


def entries(repo: Repo) -> list[Entry]:
    if not repo.state.exists():
        return []
    return [Entry(*row) for row in store.connect(repo).execute("SELECT * FROM worktrees")]


def missing(repo: Repo, name: str) -> Entry | None:
    """The agent of this name, if its worktree was deleted by hand or its removal was killed."""
    return next((entry for entry in entries(repo) if entry.name == name and entry.is_missing), None)


def refuse_if_missing(repo: Repo, name: str) -> None:
    if entry := missing(repo, name):
        hint = f"Clear up with `steward agent remove {name}`, which keeps its unmerged commits."
        raise StewardError(f"The worktree of {name} is gone from {entry.root}.", hint)


def save(repo: Repo, entry: Entry, status: str) -> None:
    with store.transaction(repo) as db:
        db.execute("REPLACE INTO worktrees VALUES (?, ?, ?, ?, ?, ?, ?, ?)", structs.astuple(entry))
        record(repo, "agent", status=status, agent=entry.name, worktree=entry.root, branch=entry.branch)


def forget(repo: Repo, root: str) -> None:
    """Drop all that was held for a worktree that is gone."""
    with store.transaction(repo) as db:
        row = db.execute("SELECT name FROM worktrees WHERE root = ?", (root,)).fetchone()
        db.execute("DELETE FROM worktrees WHERE root = ?", (root,))
        leases.end_all(repo, root)
        for request in inbox.pending(repo):
            if request.worktree == root and request.kind in ("call", "breach"):
                inbox.close(repo, request, "Its worktree was removed.")
        record(repo, "agent", status="removed", agent=row[0] if row else Path(root).name, worktree=root)


def agents(repo: Repo) -> list[Agent]:
    """Every worktree, the main checkout first."""
    known = {entry.root: entry for entry in entries(repo)}
    return [_agent(each, known.get(str(each.root))) for each in repo.worktrees()]


def agent_in(repo: Repo) -> Agent:
    return _agent(repo, entry_of(repo) if repo.state.exists() else None)


def named(repo: Repo, name: str | None) -> Agent:
    """The agent with this name, branch or folder. With no name, the one whose worktree `repo` is."""
    if not name:
        return agent_in(repo)
    everyone = agents(repo)
    found = [agent for agent in everyone if agent.name == name] or [
        agent
        for agent in everyone
        if name in (agent.branch, agent.repo.root.name) or Path(name).resolve() == agent.repo.root
    ]
    # The main checkout's default name, agent-1, is one that people give too.
    found = [agent for agent in found if agent.made_by == "steward"] or found
    if len(found) > 1:
        folders = ", ".join(str(agent.repo.root) for agent in found)
        raise StewardError(f"Several worktrees answer to {name!r}: {folders}.", "Give the folder instead.")
    if not found:
        refuse_if_missing(repo, name)
        hint = documents.suggestion(name, [agent.name for agent in everyone])
        raise StewardError(f"There is no agent {name!r}.", hint)
    return found[0]


def adopt(worktree: Repo, parent: Repo) -> None:
    """Give a worktree that a host made the write set of the one that it was made from."""
    inherited = context.find(parent)
    with locks.locked(worktree.ensure_state() / "adopting.lock"):
        if inherited is None or not _never_had_a_context(worktree):
            return
        name = worktree.root.name
        context.create(worktree, inherited.writable_paths, inherited.readable_paths, name)
        if inherited.clearance != context.load(worktree).clearance:
            context.update(worktree, clearance=inherited.clearance)
        paused = bool((parent_entry := entry_of(parent)) and parent_entry.paused)
        save(
            worktree,
            Entry(str(worktree.root), name, "host", worktree.branch() or "", paused=paused),
            "adopted",
        )


def set_scope(agent: Agent, writable: list[str] | None, readable: list[str] | None = None) -> Context:
    """Change the write set, the read set or both. A missing or broken context file is made anew."""
    if agent.context is None:
        if writable is None:
            raise StewardError(agent.problem or f"{agent.name} has no write set yet.", "Give --writable too.")
        return context.create(agent.repo, writable, readable, agent.entry.name or None)
    changes = {"writable_paths": writable, "readable_paths": readable}
    updated = context.update(
        agent.repo, **{key: value for key, value in changes.items() if value is not None}
    )
    if writable is not None and writable != agent.context.writable_paths and live_sessions(agent.repo):
        notices.post(agent.repo, agent.repo.root, f"The steward set your write set to: {', '.join(writable)}")
    return updated


def set_paused(agent: Agent, paused: bool) -> None:
    """Deny every write in the worktree, or stop doing so."""
    with store.transaction(agent.repo):
        entry = entry_of(agent.repo) or Entry(str(agent.repo.root), agent.name)
        if entry.paused != paused:
            entry.paused = paused
            save(agent.repo, entry, "paused" if paused else "resumed")
            if not paused:
                notices.post(
                    agent.repo, agent.repo.root, "The steward resumed your work. You may write again."
                )


def live_sessions(repo: Repo) -> list[Session]:
    """The sessions at work in this worktree, oldest first. A session's subagents count as itself."""
    found: dict[str, Session] = {}
    for session in sessions.live(repo) if repo.state.exists() else ():
        if session.worktree == str(repo.root):
            found.setdefault(session.id, session)
    return list(found.values())


def first_session(repo: Repo, entry: Entry) -> Session | None:
    """The one live session that may write: the one that wrote last, else the one that came first."""
    live = live_sessions(repo)
    return next((session for session in live if session.id == entry.writer), live[0] if live else None)


def writing_sessions(repo: Repo) -> list[str]:
    """The live sessions that have written in this worktree."""
    return [each.id for each in live_sessions(repo) if memos.get(repo, _WROTE, f"{each.id} {repo.root}")]


def note_write(repo: Repo, session: str) -> None:
    memos.first_time(repo, _WROTE, f"{session} {repo.root}")


def hand_over(repo: Repo, session: str) -> None:
    """Make a session the one that writes in an agent's worktree."""
    with store.transaction(repo):
        if entry := entry_of(repo):
            entry.writer = session
            save(repo, entry, "occupied")


def vacate(agent: Agent) -> list[Session]:
    """End the worktree's sessions, as when their host died without saying so."""
    ended = live_sessions(agent.repo)
    for session in ended:
        sessions.end(agent.repo, session)
    return ended


def run_lock(repo: Repo) -> Path:
    """Held for as long as `agent run` is at work in the worktree."""
    return repo.state / "running" / f"{watches.key_of(repo)}.lock"


def finish_lock(repo: Repo) -> Path:
    """Held for as long as `agent finish` is."""
    return run_lock(repo).with_suffix(".finish.lock")


def _agent(repo: Repo, entry: Entry | None) -> Agent:
    entry = entry or Entry(str(repo.root))
    try:
        loaded, problem = context.load(repo), ""
    except StewardError as error:
        loaded, problem = None, "" if _never_had_a_context(repo) else error.message
    name = (loaded and loaded.agent_id) or entry.name or context.default_agent(repo)
    return Agent(name, repo, repo.branch(), entry, loaded, problem)


def _never_had_a_context(repo: Repo) -> bool:
    return not os.path.lexists(context.path_of(repo)) and not context.marker_of(repo).exists()
