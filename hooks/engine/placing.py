"""Which worktree an event belongs to: that of its session's first event, wherever `cd` has led since."""

import os
import time
from pathlib import Path

from ...core import context, sessions, store
from ...core import repo as repos
from ...core.config import Config
from ...core.errors import StewardError
from ...core.repo import Repo
from ...core.sessions import SEEN_STEP_SECONDS, Session
from ..call import Call
from .memory import Memory, keep
lazy from ...core.agents import worktrees


def place(main: Repo, memory: Memory, call: Call) -> tuple[Repo, Session | None]:
    if not call.session:
        return worktree_of(main, call.cwd) or main, None
    who, cache = (call.session, call.subagent), memory.sessions
    known = cache.get(who)
    if known and time.monotonic() < known[2] and call.event != "SessionStart":
        return known[1], known[0]
    store.settle(main)
    session = sessions.get(main, *who)
    worktree = session and _existing(main, session.worktree)
    if session is None:
        session = _begin(main, call)
        worktree = _existing(main, session.worktree)
    else:
        resumed = bool(session.ended) and call.event == "SessionStart"
        if worktree is None or resumed:
            worktree = worktree_of(main, call.cwd) or worktree or main
            sessions.move(worktree, session, _agent_of(worktree))
        sessions.touch(main, session)
    keep(cache, who, (session, worktree or main, time.monotonic() + SEEN_STEP_SECONDS))
    return worktree or main, session


def follow_host(origin: Repo, session: Session, folder: str) -> None:
    """The host's own worktree tool has moved the session."""
    if (worktree := worktree_of(origin, folder)) and worktree != origin:
        _inherit(worktree, origin)
        sessions.move(worktree, session, _agent_of(worktree))


def welcome(worktree: Repo, config: Config) -> None:
    """At a session's start, give a new clone or worktree its context file."""
    if worktree != repos.for_user():
        # A host that starts in a worktree of its own making puts it inside the one that it came from.
        if worktree.root != worktree.main and (parent := worktree_of(worktree, str(worktree.root.parent))):
            _inherit(worktree, parent)
        context.create_once(worktree, config.default_writable)


def worktree_of(main: Repo, folder: str) -> Repo | None:
    """The worktree of this clone that holds `folder`, looking past submodules and nested repositories."""
    found = repos.find(folder)
    while found and found.common_dir != main.common_dir:
        found = repos.find(found.root.parent) if found.root != found.root.parent else None
    return found


def _begin(main: Repo, call: Call) -> Session:
    parent = sessions.get(main, call.session) if call.subagent else None
    origin = _existing(main, parent.worktree) if parent else None
    worktree = worktree_of(main, call.cwd) or origin or main
    if origin and origin != worktree:
        _inherit(worktree, origin)
    return sessions.begin(worktree, call.session, call.subagent, call.host, _agent_of(worktree))


def _existing(main: Repo, root: str) -> Repo | None:
    found = main if root == str(main.root) else repos.at(Path(root))
    # The store of a copied repository names the original's worktrees.
    return found if found and found.common_dir == main.common_dir else None


def _inherit(worktree: Repo, parent: Repo) -> None:
    if not os.path.lexists(context.path_of(worktree)):
        worktrees.adopt(worktree, parent)


def _agent_of(worktree: Repo) -> str:
    try:
        return context.load(worktree).agent_id or context.default_agent(worktree)
    except StewardError:
        return context.default_agent(worktree)
