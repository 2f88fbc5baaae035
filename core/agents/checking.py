"""`agent check`: changes outside the write set, and conflicts to come. No worktree is touched."""

from typing import Literal

from msgspec import Struct

from .. import config, git, scope
from ..context import Context
from ..paths import PathSet
from ..releases import inbox
from . import branches, contracts, leases, merging, worktrees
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
    found = [Conflict("base", base, merging.trial(root, ours, base, env).conflicts)]

    def with_branch(theirs: str) -> list[str]:
        # What the other merely has from the base is the base's conflict, and is reported as that.
        fork = git.call(root, "merge-base", theirs, base, env=env).stdout.decode().strip()
        theirs_changed = branches.changed(root, fork, theirs, env) if fork else []
        if not _may_collide(changed, theirs_changed):
            return []
        files = merging.trial(root, ours, theirs, env).conflicts
        return [path for path in files if path in theirs_changed or path not in found[0].files]

    tried = {agent.branch}
    for other in worktrees.agents(agent.repo):
        if other.repo.root != root and (theirs := branches.as_commit(other.repo, env)):
            tried.add(other.branch)
            found.append(Conflict("agent", other.name, with_branch(theirs)))
    listing = (
        "for-each-ref",
        "--sort=-committerdate",
        f"--count={MAX_REMOTE_BRANCHES}",
        f"--no-merged={base}",
    )
    for ref in git.run(root, *listing, "--format=%(refname:lstrip=2)", "refs/remotes").split():
        if ref.partition("/")[2] not in (*tried, "HEAD"):
            files = with_branch(f"refs/remotes/{ref}")
            if files and not merging.is_merged(root, f"refs/remotes/{ref}", base, env):
                found.append(Conflict("remote", ref, files))
    return [conflict for conflict in found if conflict.files]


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
