"""`agent list`: every worktree at a glance."""

import functools
import itertools
import os
from concurrent.futures import ThreadPoolExecutor

from msgspec import Struct

from .. import git, locks, paths
from ..errors import StewardError
from ..paths import PathSet
from ..repo import Repo
from . import branches, breaches, leases, worktrees
from .leases import Lease
from .worktrees import Agent, Maker

_literal_part = functools.cache(paths.literal_part)


class SessionSummary(Struct):
    id: str
    host: str
    seen: str


class LeaseSummary(Struct):
    path: str
    agent: str
    worktree: str
    branch: str
    time: str
    last_heard: str
    stale: bool


class Overlap(Struct):
    agent: str
    paths: list[str]


class Summary(Struct, kw_only=True):
    name: str
    path: str
    branch: str | None
    made_by: Maker
    main: bool = False
    missing: bool = False  # its folder was deleted by hand
    writable_paths: list[str] = []
    readable_paths: list[str] | None = None
    base: str | None = None
    ahead: int | None = None
    behind: int | None = None
    sessions: list[SessionSummary] = []
    leases: list[LeaseSummary] = []
    breaches: list[str] = []
    overlaps: list[Overlap] = []
    paused: bool = False
    running: bool = False  # under `agent run`
    warnings: list[str] = []

    @property
    def state(self) -> str:
        states = {
            "missing": self.missing,
            "paused": self.paused,
            "breach": self.breaches,
            "running": self.running,
        }
        return next(
            (state for state, holds in states.items() if holds), "active" if self.sessions else "idle"
        )

    @property
    def distance(self) -> str:
        return f"+{self.ahead} -{self.behind}" if self.base else ""


def summaries(repo: Repo) -> list[Summary]:
    everyone, held = worktrees.agents(repo), lease_summaries(repo)
    # Most agents share one base, and finding it starts git several times.
    bases = {key: _base_of(agent) for key, agent in {agent.entry.base: agent for agent in everyone}.items()}
    with ThreadPoolExecutor(branches.PARALLEL_GITS) as pool:
        distances = pool.map(lambda agent: _distance(agent, bases[agent.entry.base]), everyone)
        found = [_summary(agent, everyone, held) for agent in everyone]
    for summary, distance in zip(found, distances, strict=True):
        summary.base, summary.ahead, summary.behind = distance or (None, None, None)
    for entry in worktrees.entries(repo):
        if entry.made_by == "steward" and entry.is_missing:
            gone = Summary(
                name=entry.name, path=entry.root, branch=entry.branch, made_by="steward", missing=True
            )
            gone.warnings.append(f"Its worktree is gone. Clear up with `steward agent remove {entry.name}`.")
            found.append(gone)
    return found


def lease_summaries(repo: Repo) -> list[LeaseSummary]:
    held = leases.in_force(repo, tidy=os.access(repo.state, os.W_OK)) if repo.state.exists() else []
    return [_lease_summary(repo, lease) for lease in held]


def _base_of(agent: Agent) -> str | None:
    try:
        return branches.base_of(agent)
    except StewardError:  # no commit yet, or no base branch
        return None


def _distance(agent: Agent, base: str | None) -> tuple[str, int, int] | None:
    try:
        return (base, *branches.distance(agent, base)) if base else None
    except git.GitError:  # its branch has no commit yet
        return None


def _summary(agent: Agent, everyone: list[Agent], held: list[LeaseSummary]) -> Summary:
    repo = agent.repo
    summary = Summary(
        name=agent.name,
        path=str(repo.root),
        branch=agent.branch,
        made_by=agent.made_by,
        main=repo.root == repo.main,
        writable_paths=agent.given.writable_paths,
        readable_paths=agent.given.readable_paths,
        sessions=[SessionSummary(each.id, each.host, each.seen) for each in worktrees.live_sessions(repo)],
        leases=[lease for lease in held if lease.worktree == str(repo.root)],
        breaches=[request.subject for request in breaches.standing(repo)] if repo.state.exists() else [],
        overlaps=overlaps(agent, everyone),
        paused=bool(agent.entry.paused),
        running=locks.is_held(worktrees.run_lock(repo)),
    )
    if agent.problem:
        summary.warnings.append(
            f"It may write nothing: {agent.problem} Run `steward agent scope {agent.name} --writable PATH`."
        )
    if not agent.entry.ready:
        summary.warnings.append("`steward agent new` has not finished it. If that was killed, run it again.")
    if summary.main and len(writers := worktrees.writing_sessions(repo)) > 1:
        summary.warnings.append(
            f"{len(writers)} live sessions write in the main checkout ({', '.join(writers)})."
            " Give each its own worktree with `steward agent new`."
        )
    return summary


def overlaps(agent: Agent, everyone: list[Agent]) -> list[Overlap]:
    """The other agents that may write some of the same files. The main checkout counts only while in use."""
    others = (other for other in everyone if other.context and other.repo != agent.repo)
    active = (
        each for each in others if each.repo.root != each.repo.main or worktrees.live_sessions(each.repo)
    )
    found = (
        Overlap(other.name, _shared(agent.given.writable_paths, other.given.writable_paths))
        for other in active
    )
    return [overlap for overlap in found if overlap.paths]


def _shared(ours: list[str], theirs: list[str]) -> list[str]:
    """Of each two patterns that meet, the narrower."""
    pairs = (pair for pair in itertools.product(ours, theirs) if _start_alike(*pair))
    meeting = (pair for pair in pairs if _meet(*pair) or _meet(*pair[::-1]))
    return list(dict.fromkeys(max(pair, key=lambda each: len(paths.tidy(each))) for pair in meeting))


def _start_alike(one: str, other: str) -> bool:
    one, other = _literal_part(one), _literal_part(other)
    return one.startswith(other) or other.startswith(one)


def _meet(one: str, other: str) -> bool:
    """Whether some path that `other` names is in `one`. Two globs are compared by a sample of each."""
    wide, pattern = PathSet([one]), paths.tidy(other)
    if wide.covers(pattern) or wide.covers(pattern.replace("**", "x").replace("*", "x")):
        return True
    # `**/*.md` and `docs/` meet in docs/x.md.
    is_folder = pattern == paths.literal_part(other) and (
        other.endswith("/") or not os.path.splitext(pattern)[1]
    )
    return is_folder and wide.covers(f"{pattern}/{paths.tidy(one).rpartition('/')[2].replace('*', 'x')}")


def _lease_summary(repo: Repo, lease: Lease) -> LeaseSummary:
    heard, stale = leases.last_heard(repo, lease), leases.is_stale(repo, lease)
    return LeaseSummary(lease.path, lease.agent, lease.worktree, lease.branch, lease.time, heard, stale)
