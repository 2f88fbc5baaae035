"""What follows from the changes that opaque calls made: snapshots, leases and breaches."""

import copy

from ...core import config, git, paths
from ...core.agents import breaches, contracts, leases, snapshots, versions
from ...core.agents.breaches import Blame, Finding
from ...core.agents.versions import Change
from ...core.agents.watches import OpenCall, Watch
from ...core.context import Context
from ...core.journal.writer import cleaned
from ...core.releases import grants
from ...core.releases.request import Request
from ...core.repo import CONTEXT_FILE
from ...core.scope import Scope
from ...core.text import listed
from ..hosts.protected import PROJECT_SETTINGS
from ..rules.self_protection import protected
from ..scene import Scene
from . import guard_files

_MAX_SNAPSHOTS = 2000


def weigh(scene: Scene, watch: Watch, changes: list[Change], tampered: list[Change]) -> list[Request]:
    """Record what the running calls changed, and file the breaches among it."""
    scene, changes = _as_given(scene, tampered), _combined(changes)
    ours = [each for each in watch.running if each.session == scene.call.session] or watch.running
    call = next((each for each in ours if each.id == snapshots.call_name(scene.facts)), ours[-1])
    kept = [change for change in changes[:_MAX_SNAPSHOTS] if not versions.is_secret(change.path)]
    snapshots.record(scene.repo, kept, agent=scene.agent, session=call.session, call=call.id)

    released = _released(scene, watch)
    changes = [change for change in changes if not released.covers(change.path)]
    tampered = [change for change in tampered if not released.covers(change.path)]
    blame = Blame(
        host=scene.call.host,
        session=call.session,
        agent=scene.agent,
        tool=scene.call.tool,
        prompt=scene.session.prompt if scene.session else "",
        commands=[each.subject for each in watch.calls],
    )
    filed = (_file(scene, finding, blame) for finding in _findings(scene, changes, tampered, call))
    return [request for request in filed if request]


def _as_given(scene: Scene, tampered: list[Change]) -> Scene:
    """A call that rewrites the config or its context is judged by what they said before."""
    repo, given = scene.repo, copy.copy(scene)
    for change in tampered:
        if change.path == CONTEXT_FILE:
            given.context = guard_files.as_it_was(repo, change, Context(writable_paths=[]))
        elif repo.root / change.path == config.path_of(repo):
            given.config = guard_files.as_it_was(repo, change, config.DEFAULTS)
    return given


def _combined(changes: list[Change]) -> list[Change]:
    """One change for each path, from its first version to its last."""
    first = {change.path: change.before for change in reversed(changes)}
    last = {change.path: change.after for change in changes}
    return [Change(path, first[path], after) for path, after in last.items()]


def _released(scene: Scene, watch: Watch) -> paths.PathSet:
    released = list(watch.released)
    for session in {each.session for each in watch.running}:
        released += grants.released_paths(scene.repo, session)
    return paths.PathSet(path.removesuffix("*") or "." for path in released)


def _findings(scene: Scene, changes: list[Change], tampered: list[Change], call: OpenCall) -> list[Finding]:
    scope = scene.scope or Scope(scene.repo, scene.config, Context(writable_paths=[]))
    guarding, inside, outside = list(tampered), [], []
    tampered_paths = {change.path for change in tampered}
    for change in changes:
        if change.path in tampered_paths or _is_hosts_answers(change):
            continue
        if _is_review(scene, change):
            if not _was_committed_alone(scene, change):
                guarding.append(change)
        elif scope.may_write(change.path):
            inside.append(change)
        else:
            outside.append(change)
    writable = ", ".join(scope.context.writable_paths) or "empty"
    return [
        Finding("self", "which is part of what guards this repository", guarding),
        Finding("write-set", f"outside {scene.agent}'s write set ({writable})", outside),
        *_lease_findings(scene, inside, call),
    ]


def _file(scene: Scene, finding: Finding, blame: Blame) -> Request | None:
    mode = scene.config.mode(finding.rule)
    if mode == "off" or not (changes := versions.still_differing(scene.repo, finding.changes)):
        return None
    if mode == "observe" or scene.config.mode("write-set") == "observe":
        reason = f"Changed {listed(change.path for change in changes)}, {finding.why}."
        scene.facts["observed"] = cleaned([{"rule": finding.rule, "reason": reason}])
        return None
    return breaches.report(scene.repo, Finding(finding.rule, finding.why, changes), blame)


def _is_hosts_answers(change: Change) -> bool:
    """The file in which a host keeps its user's "always allow"."""
    return change.path in PROJECT_SETTINGS and change.path.endswith(".local.json")


def _is_review(scene: Scene, change: Change) -> bool:
    full = f"{scene.root}/{change.path}"
    return change.path.endswith(".review.yaml") and protected(scene.repo).covers(full)


def _was_committed_alone(scene: Scene, change: Change) -> bool:
    """That is how steward itself adds a review."""
    repo = scene.repo
    last = ("log", "-1", "--format=", "--name-only", "--full-diff", "--", f":(literal){change.path}")
    committed = versions.in_commit(repo, git.commit_of(repo.root, "HEAD"), [change.path]).get(change.path)
    return versions.same(committed, change.after) and git.ask(repo.root, *last) == change.path


def _lease_findings(scene: Scene, changes: list[Change], call: OpenCall) -> list[Finding]:
    """Take the lease on each changed contract. One that another agent holds is a breach."""
    if scene.config.mode("lease") == "off":
        return []
    repo, findings = scene.repo, []
    for change in changes:
        if contracts.is_contract(repo, scene.config, change.path, exists=bool(change.before)):
            held = leases.take(
                repo, [change.path], agent=scene.agent, session=call.session, call=call.id, written=True
            )
            findings += [
                Finding("lease", f"on which {lease.agent} holds the lease", [change]) for lease in held
            ]
    return findings
