"""`agent check`: changes outside the write set, and conflicts to come. No worktree is touched."""

from concurrent.futures import ThreadPoolExecutor
from typing import Literal

from msgspec import Struct

from .. import config, git, merging, scope
from ..paths import PathSet
from ..releases import inbox
from . import branches, contracts, leases, merged, worktrees
from .worktrees import Agent

# The newest of the remote's unmerged branches that are tried.
MAX_REMOTE_BRANCHES = 200


class Conflict(Struct):
    kind: Literal["base", "agent", "remote"]
    other: str  # the ref, or the agent's name
    files: list[str]

    def __str__(self) -> str:
        return f"the {'remote branch' if self.kind == 'remote' else self.kind} {self.other}"


class Report(Struct, kw_only=True):
    name: str
    branch: str | None
    base: str
    ok: bool = True
    changed: list[str]
    outside: list[str] = []  # changes outside the write set that the steward did not release
    conflicts: list[Conflict] = []
    rebase: list[str] = []  # contracts in the write set that have changed on the base since
    leased: dict[str, str] = {}  # contracts that it changed though another agent holds them
    advice: list[str] = []


def check(agent: Agent) -> Report:
    repo, base = agent.repo, branches.base_of(agent)
    settings = config.load(repo)
    allowed = scope.Scope(repo, settings, agent.given)
    with branches.scratch_objects(repo) as env:
        ours = branches.as_commit(repo, env) or base
        squashed = merged.newest_squashed(repo.root, base, env)
        fork = squashed or git.ask(repo.root, "merge-base", "HEAD", base) or base
        # The base as it would be had it merged those commits in the ordinary way.
        target = branches.commit(repo, f"{base}^{{tree}}", [base, squashed], env) if squashed else base
        report = Report(
            name=agent.name,
            branch=agent.branch,
            base=base,
            changed=merged.changed(repo.root, fork, ours, env),
        )
        own = _own_changes(agent, fork, ours, env)
        if report.changed:
            with_base = Conflict("base", base, merging.trial(repo.root, ours, target, env).conflicts)
            report.conflicts = _conflicts(agent, with_base, ours, set(report.changed), env)
    released = _released(agent)
    review = (allowed.manifest() or "").removesuffix(".yaml") + ".review.yaml"
    report.outside = [
        path for path in own if not (allowed.may_write(path) or released.covers(path) or path == review)
    ]
    moved = merged.changed(repo.root, fork, base)
    report.rebase = [
        path
        for path in moved
        if allowed.writable.covers(path) and contracts.is_contract(repo, settings, path)
    ]
    if repo.state.exists():
        report.leased = {lease.path: lease.agent for lease in leases.held_by_others(repo, report.changed)}
    report.ok = not (report.outside or report.conflicts)
    report.advice = _advice(agent, report)
    return report


def _own_changes(agent: Agent, fork: str, ours: str, env: dict[str, str]) -> list[str]:
    """What differs from the base or, for an agent that was started ahead of the base, from that start."""
    root = agent.repo.root
    start = git.commit_of(root, (agent.context and agent.context.base_commit) or fork) or fork
    ahead = start != fork and git.is_ancestor(root, fork, start) and git.is_ancestor(root, start, "HEAD")
    return merged.changed(root, start if ahead else fork, ours, env)


def _released(agent: Agent) -> PathSet:
    """What the steward let this worktree write outside its write set."""
    approved = inbox.answered(agent.repo, limit=5000) if agent.repo.state.exists() else []
    ours = (each for each in approved if each.worktree == str(agent.repo.root) and each.status == "approved")
    shown = (objection for request in ours for objection in request.objections if not objection.reading)
    return PathSet(path for objection in shown for path in objection.paths if not path.startswith("/"))


def _conflicts(
    agent: Agent, with_base: Conflict, ours: str, changed: set[str], env: dict[str, str]
) -> list[Conflict]:
    root, base = agent.repo.root, with_base.other
    of_base = set(merged.changed_since_fork(root, "HEAD", base))
    others = [other for other in worktrees.agents(agent.repo) if other.repo.root != root]

    def conflicts(theirs: str | None, theirs_changed: list[str]) -> list[str]:
        # What the other merely has from the base is the base's conflict, and is reported as that.
        files = merging.trial(root, ours, theirs, env).conflicts if theirs else []
        own = [path for path in files if path in theirs_changed or path not in of_base]
        return [] if theirs and own and merged.is_merged(root, theirs, base, env) else own

    def with_agent(other: Agent) -> Conflict:
        theirs = merged.changed_since_fork(other.repo.root, base, "HEAD") + git.uncommitted(other.repo.root)
        commit = branches.as_commit(other.repo, env) if _may_collide(changed, theirs) else None
        return Conflict("agent", other.name, conflicts(commit, theirs))

    def with_remote(name: str) -> Conflict:
        ref = f"refs/remotes/{name}"
        theirs = merged.changed_since_fork(root, base, ref)
        return Conflict("remote", name, conflicts(ref, theirs) if _may_collide(changed, theirs) else [])

    newest = ("--sort=-committerdate", f"--count={MAX_REMOTE_BRANCHES}", f"--no-merged={base}")
    remotes = git.run(root, "for-each-ref", *newest, "--format=%(refname:lstrip=2)", "refs/remotes").split()
    here = {"HEAD", agent.branch, *(other.branch for other in others)}
    with ThreadPoolExecutor(branches.PARALLEL_GITS) as pool:
        with_agents = pool.map(with_agent, others)
        with_remotes = pool.map(with_remote, [name for name in remotes if name.partition("/")[2] not in here])
    return [conflict for conflict in (with_base, *with_agents, *with_remotes) if conflict.files]


def _may_collide(ours: set[str], theirs: list[str]) -> bool:
    """Whether both changed one path, or one has a file where the other has a folder."""

    def folders(paths: set[str] | list[str]) -> set[str]:
        return {path[:index] for path in paths for index, letter in enumerate(path) if letter == "/"}

    return not (
        ours.isdisjoint(theirs) and ours.isdisjoint(folders(theirs)) and folders(ours).isdisjoint(theirs)
    )


def _advice(agent: Agent, report: Report) -> list[str]:
    advice = [agent.problem] if agent.problem else []
    if report.rebase:
        advice.append(
            f"Rebase on {report.base} before writing {', '.join(report.rebase)}: changed there since."
        )
    elif any(conflict.kind == "base" for conflict in report.conflicts):
        advice.append(f"Rebase on {report.base} and resolve the conflicts: git rebase {report.base}")
    advice += [
        f"{holder} holds the lease on {path}. Rebase once its change is merged."
        for path, holder in report.leased.items()
    ]
    if report.outside:
        advice.append(
            f"Undo the changes outside the write set, or have it widened: steward agent scope {agent.name} --add PATH"
        )
    return advice
