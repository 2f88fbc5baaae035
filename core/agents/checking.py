"""`agent check`: changes outside the write set, and conflicts to come. No worktree is touched."""

from concurrent.futures import ThreadPoolExecutor
from typing import Literal

from msgspec import Struct

from .. import config, git, merging, scope
from ..context import Context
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
        return {"base": "the base ", "agent": "the agent ", "remote": "the remote branch "}[
            self.kind
        ] + self.other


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
    allowed = scope.Scope(repo, settings, agent.context or Context(writable_paths=[]))
    with branches.scratch_objects(repo) as env:
        ours = branches.as_commit(repo, env) or base
        fork = git.ask(repo.root, "merge-base", "HEAD", base) or base
        report = Report(
            name=agent.name,
            branch=agent.branch,
            base=base,
            changed=branches.changed(repo.root, fork, ours, env),
        )
        own = _own_changes(agent, fork, ours, env)
        report.conflicts = _conflicts(agent, base, ours, set(report.changed), env) if report.changed else []
    released = _released(agent)
    review = (allowed.manifest() or "").removesuffix(".yaml") + ".review.yaml"
    report.outside = [
        path for path in own if not (allowed.may_write(path) or released.covers(path) or path == review)
    ]
    moved = branches.changed(repo.root, fork, base)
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
    steps = ((fork, start), (start, "HEAD"))
    ahead = start != fork and all(
        git.ask(root, "merge-base", "--is-ancestor", *step) is not None for step in steps
    )
    return branches.changed(root, start if ahead else fork, ours, env)


def _released(agent: Agent) -> PathSet:
    """What the steward let this worktree write outside its write set."""
    approved = inbox.answered(agent.repo, limit=5000) if agent.repo.state.exists() else []
    ours = (each for each in approved if each.worktree == str(agent.repo.root) and each.status == "approved")
    shown = (objection for request in ours for objection in request.objections if not objection.reading)
    return PathSet(path for objection in shown for path in objection.paths if not path.startswith("/"))


def _conflicts(agent: Agent, base: str, ours: str, changed: set[str], env: dict[str, str]) -> list[Conflict]:
    root = agent.repo.root
    with_base = Conflict("base", base, merging.trial(root, ours, base, env).conflicts)
    others = [other for other in worktrees.agents(agent.repo) if other.repo.root != root]

    def conflicts(theirs: str | None, theirs_changed: list[str]) -> list[str]:
        # What the other merely has from the base is the base's conflict, and is reported as that.
        files = merging.trial(root, ours, theirs, env).conflicts if theirs else []
        return [path for path in files if path in theirs_changed or path not in with_base.files]

    def with_agent(other: Agent) -> Conflict:
        theirs = branches.committed(other.repo.root, base, "HEAD") + branches.uncommitted(other.repo)
        commit = branches.as_commit(other.repo, env) if _may_collide(changed, theirs) else None
        return Conflict("agent", other.name, conflicts(commit, theirs))

    def with_remote(name: str) -> Conflict:
        ref = f"refs/remotes/{name}"
        theirs = branches.committed(root, base, ref)
        files = conflicts(ref, theirs) if _may_collide(changed, theirs) else []
        return Conflict("remote", name, [] if files and merged.is_merged(root, ref, base, env) else files)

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
