"""The part of the gate that asks whether the owners agree."""

import shlex

from ..errors import StewardError
from ..runs.ledger import Ledger
from ..runs.tree import Tree
from . import layout, signatures
from .proposal import Proposal
from .standing import Need
lazy from ..runs.approvals import from_forge


def review_file(proposal: Proposal, ledger: Ledger) -> None:
    """The file may hold only what steward recorded."""
    path = layout.review_path(proposal.branch)
    if path not in proposal.comparison.changed:
        return
    try:
        forged = set(signatures.parse(proposal.comparison.new(path), path)) - proposal.believed()
        names = ", ".join(sorted({one.owner for one in forged}))
        problem = names and f"no review commit vouches for the signature of {names}."
    except StewardError as error:
        problem = error.message
    if problem:
        hint = "An owner replaces it by running `steward manifest approve` or `reject`."
        ledger.find(
            "blocking", f"The review file was not written by steward: {problem}", path=path, hint=hint
        )


def approvals(proposal: Proposal, tree: Tree, ledger: Ledger) -> None:
    standing = proposal.standing(tree.approvals or ())
    if standing.missing and tree.approvals is None:
        from_forge(tree, ledger)
        standing = proposal.standing(tree.approvals or ())
    holding = standing.approvals + standing.rejections
    given = sorted(f"{one.owner} {one.verdict} ({one.by}, {one.time})" for one in holding)
    summary = f"{'; '.join(given)}." if given else "No review holds for this content."
    evidence = [ledger.observe("review", layout.review_path(proposal.branch), summary)]
    ledger.data["digest"] = proposal.digest

    for one in standing.rejections:
        hint = "The rejection stands until an asset changes or that owner approves."
        ledger.find("blocking", f"{one.owner} rejected this change: {one.note}", evidence, hint=hint)
    for one in standing.outsiders:
        message = f"{one.by} is not a member of {one.owner}, so that signature does not count."
        ledger.find("warning", message, evidence)
    for need in standing.missing:
        command = shlex.join(["steward", "manifest", "approve", proposal.branch, "--as", need.owners[0]])
        hint = f"An owner runs `{command}`."
        ledger.find("blocking", _missing(need), evidence, hint=hint)
    if (proposal.believed() - proposal.committed).intersection(standing.approvals):
        message = "An approval is not on the branch yet, so CI will not see it."
        ledger.find("warning", message, evidence, hint="`steward agent finish` commits it.")


def _missing(need: Need) -> str:
    given = f" ({len(need.signed)} given)" if need.count > 1 else ""
    message = f"The approval of {need.who} is missing{given}."
    if need.voided:
        message += (
            f" The approval of {', '.join(need.voided)} is void: the manifest or an asset changed after it."
        )
    return message
