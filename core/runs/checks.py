"""Turning a list of checks into a stored run."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from .. import clock, context
from ..errors import StewardError, UsageError
from . import archive, keys
from .keys import Key
from .ledger import Ledger
from .model import Header, NextRun, Run, Trigger
from .tree import Tree

Check = Callable[[Tree, Ledger], None]


def execute(
    tree: Tree,
    producer: str,
    checks: Mapping[str, Check],
    *,
    mode: str = "full",
    trigger: Trigger = "manual",
    inputs: Sequence[object] = (),
    next_run: NextRun | None = None,
) -> Run:
    """Run the checks on a local tree, and store the run. `inputs` is whatever else the outcome depends on."""
    ledger = Ledger(tree.scope)
    apply(tree, checks, ledger)
    return conclude(tree, producer, ledger, mode=mode, trigger=trigger, inputs=inputs, next_run=next_run)


def apply(tree: Tree, checks: Mapping[str, Check], ledger: Ledger) -> None:
    """Run each check under its name. One that cannot finish leaves the run incomplete, and the rest go on."""
    for name, check in checks.items():
        ledger.check = name
        try:
            check(tree, ledger)
        except UsageError:
            raise
        except StewardError as error:
            ledger.observe("local_checkout", f"the {name} check", str(error), status="failed")
    ledger.check = None


def conclude(
    tree: Tree,
    producer: str,
    ledger: Ledger,
    *,
    mode: str = "full",
    trigger: Trigger = "manual",
    inputs: Sequence[object] = (),
    next_run: NextRun | None = None,
) -> Run:
    """Decide and store a local run. It keeps the last one's key unless an input or the outcome has changed."""
    key = _local_key(tree, producer, mode, inputs)
    header = Header(str(key), trigger, mode, ledger.started_at, clock.now())
    return archive.add_local(tree.repo, ledger.close(header, key.scope | _scope(tree), next_run))


def previous(tree: Tree, producer: str, mode: str = "full") -> Run | None:
    """The last run of this job on this branch or folder."""
    return archive.latest_in(tree.repo, archive.series(_local_key(tree, producer, mode, ()), tree.folder))


def _local_key(tree: Tree, producer: str, mode: str, inputs: Sequence[object]) -> Key:
    approvals = [(each.user, each.approved) for each in tree.approvals or ()]
    digest = keys.digest(tree.base, tree.uncommitted, tree.folder, approvals, list(inputs))
    subject = keys.part(tree.branch or ("HEAD" if tree.head else "folder"))
    return Key(producer, tree.project, subject, f"{tree.head[:7] if tree.head else 'files'}-{digest}", mode)


def _scope(tree: Tree) -> dict[str, Any]:
    facts = {"branch": tree.branch, "head": tree.head, "base": tree.base_ref, "path": tree.folder}
    facts["agent"] = None if tree.folder else _agent(tree)
    return {name: value for name, value in facts.items() if value}


def _agent(tree: Tree) -> str | None:
    try:
        found = context.find(tree.repo)
    except StewardError:
        return None
    return found.agent_id if found else None
