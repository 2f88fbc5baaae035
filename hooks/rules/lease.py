"""Rule `lease`: a shared contract has one writer at a time, across all worktrees."""

import itertools
import os
from collections.abc import Sequence

from ...core import clock
from ...core.agents import contracts, ignoring, leases, snapshots
from ...core.agents.leases import Lease
from ...core.releases.request import Objection
from ..effects import Write
from ..scene import Scene
from . import breach
from .rule import Rule

_FILES_WALKED = 2000


class Leases(Rule):
    name = "lease"
    writes_only = True
    events = ("PostToolUse", "UserPromptSubmit", "Stop", "SessionEnd")

    def judge(self, scene: Scene) -> Sequence[Objection]:
        wanted = _contracts(scene)
        if not wanted or not scene.repo.state.exists():
            return ()
        scene.facts["contracts"] = wanted
        return [_objection(scene, lease) for lease in leases.held_by_others(scene.repo, wanted)]

    def admit(self, scene: Scene) -> Sequence[Objection]:
        if "contracts" not in scene.facts:
            return ()
        # The steward's release lets one write through. The lease stays with its holder.
        lifted = {
            path for objection in scene.released if objection.rule == self.name for path in objection.paths
        }
        wanted = [path for path in _contracts(scene) if path not in lifted]
        call = snapshots.call_name(scene.facts)
        lost = leases.take(scene.repo, wanted, agent=scene.agent, session=scene.call.session, call=call)
        return [_objection(scene, lease) for lease in lost]

    def notice(self, scene: Scene) -> Sequence[Objection]:
        if scene.call.event != "PostToolUse":
            leases.writes_are_over(scene.repo, scene.call.session)
        elif not scene.effects.read_only:
            leases.writes_are_over(scene.repo, scene.call.session, snapshots.call_name(scene.facts))
        return ()


def _contracts(scene: Scene) -> list[str]:
    """The contracts that the call changes. A generated copy in a build folder is none."""
    return [
        path
        for write in scene.effects.writes
        for path in _files(scene, write)
        if contracts.is_contract(scene.repo, scene.config, path, content=write.content)
        and not ignoring.is_ignored(scene.repo, path)
        and not breach.restores(scene, write)
    ]


def _files(scene: Scene, write: Write) -> list[str]:
    path = scene.inside(write.path)
    if not path or write.change not in ("write", "delete"):
        return []
    if not write.tree:
        return [path]
    if write.change == "write" or (scene.scope and scene.scope.is_build_output(path)):
        return []  # the check after the call sees what was written
    below = (f"{top}/{name}" for top, _, names in os.walk(write.path) for name in names)
    return [path + file[len(write.path) :] for file in itertools.islice(below, _FILES_WALKED)]


def _objection(scene: Scene, lease: Lease) -> Objection:
    is_stale = leases.is_stale(scene.repo, lease)
    silent = (
        f", and has been silent for {clock.age(leases.last_heard(scene.repo, lease))}" if is_stale else ""
    )
    reason = (
        f"{lease.path} is a shared contract, and {lease.agent} holds its lease (branch {lease.branch or 'none'}){silent}."
        " Work on something else until that change is merged, then rebase."
    )
    return Objection("lease", reason, (lease.path,))


RULES = [Leases()]
