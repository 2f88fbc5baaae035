"""What follows from the changes that opaque calls made: snapshots, leases and breaches."""

from ...core import git, paths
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
from ..hosts.protected import PROJECT_SETTINGS
from ..rules.self_protection import protected
from ..scene import Scene
from . import guard_files

_MAX_SNAPSHOTS = 2000


def weigh(scene: Scene, watch: Watch, changes: list[Change], tampered: list[Change]) -> list[Request]:
    repo = scene.repo
    first = {change.path: change.before for change in reversed(changes)}
    changes = [
        Change(path, first[path], after)
        for path, after in {each.path: each.after for each in changes}.items()
    ]
    running = watch.running
    ours = [each for each in running if each.session == scene.call.session] or running
    call = next((each for each in ours if each.id == snapshots.call_name(scene.facts)), ours[-1])
    kept = [change for change in changes[:_MAX_SNAPSHOTS] if not versions.is_secret(change.path)]
    snapshots.record(repo, kept, agent=scene.agent, session=call.session, call=call.id)

    lasting = (
        path
        for session in {each.session for each in running}
        for path in grants.released_paths(repo, session)
    )
    released = paths.PathSet(path.removesuffix("*") or "." for path in (*watch.released, *lasting))
    changes = [change for change in changes if not released.covers(change.path)]
    scope = _scope_given(scene, tampered)
    guarded = [change for change in tampered if not released.covers(change.path)] + _forged_reviews(
        scene, changes
    )
    others = [each for each in changes if each.path not in {change.path for change in guarded}]
    inside = [change for change in others if scope.may_write(change.path)]
    outside = [
        change
        for change in others
        if not scope.may_write(change.path) and not _is_stewards_or_hosts(scene, change)
    ]
    writable = ", ".join(scope.context.writable_paths) or "empty"
    findings = [
        Finding("self", "which is part of what guards this repository", guarded),
        Finding("write-set", f"outside {scene.agent}'s write set ({writable})", outside),
        *_lease_findings(scene, inside, call),
    ]
    prompt = scene.session.prompt if scene.session else ""
    blame = Blame(
        scene.call.host,
        call.session,
        scene.agent,
        scene.call.tool,
        prompt,
        [each.subject for each in watch.calls],
    )
    return [request for finding in findings if (request := _file(scene, finding, blame))]


def _file(scene: Scene, finding: Finding, blame: Blame) -> Request | None:
    mode = scene.config.mode(finding.rule)
    if mode == "off" or not (changes := versions.still_differing(scene.repo, finding.changes)):
        return None
    if mode == "observe" or scene.config.mode("write-set") == "observe":
        reason = f"Changed {breaches.listed([change.path for change in changes])}, {finding.why}."
        scene.facts["observed"] = cleaned([{"rule": finding.rule, "reason": reason}])
        return None
    return breaches.report(scene.repo, Finding(finding.rule, finding.why, changes), blame)


def _scope_given(scene: Scene, tampered: list[Change]) -> Scope:
    if rewritten := next((change for change in tampered if change.path == CONTEXT_FILE), None):
        return Scope(scene.repo, scene.config, guard_files.context_before(scene.repo, rewritten))
    return scene.scope or Scope(scene.repo, scene.config, Context(writable_paths=[]))


def _is_review(scene: Scene, change: Change) -> bool:
    return change.path.endswith(".review.yaml") and protected(scene.repo).covers(
        f"{scene.root}/{change.path}"
    )


def _forged_reviews(scene: Scene, changes: list[Change]) -> list[Change]:
    return [
        change for change in changes if _is_review(scene, change) and not _is_stewards_or_hosts(scene, change)
    ]


def _is_stewards_or_hosts(scene: Scene, change: Change) -> bool:
    """A review that steward committed, alone, or the file in which a host keeps its user's answers."""
    if not _is_review(scene, change):
        return change.path in PROJECT_SETTINGS and change.path.endswith(".local.json")
    repo = scene.repo
    last = ("log", "-1", "--format=", "--name-only", "--full-diff", "--", f":(literal){change.path}")
    committed = versions.in_commit(repo, git.commit_of(repo.root, "HEAD"), [change.path]).get(change.path)
    return versions.same(committed, change.after) and git.ask(repo.root, *last) == change.path


def _lease_findings(scene: Scene, changes: list[Change], call: OpenCall) -> list[Finding]:
    findings: list[Finding] = []
    for change in changes if scene.config.mode("lease") != "off" else ():
        if change.path.isprintable() and contracts.is_contract(
            scene.repo, scene.config, change.path, exists=bool(change.before)
        ):
            held = leases.take(
                scene.repo, [change.path], agent=scene.agent, session=call.session, call=call.id, written=True
            )
            findings += [
                Finding("lease", f"on which {lease.agent} holds the lease", [change]) for lease in held
            ]
    return findings
