"""What the forge knows of the branch in a local tree."""

from .. import git
from ..errors import StewardError
from .forges import tokens
from .ledger import Ledger
from .tree import Tree
lazy from . import snapshot
lazy from .forges import discovery
lazy from .snapshot import Snapshot


def from_forge(tree: Tree, ledger: Ledger) -> None:
    """Fill `tree.approvals` from the open pull request at this head, if there is one and a token to ask with."""
    if tree.approvals is None and (found := pull_of(tree, ledger)):
        _, tree.approvals = snapshot.enter_reviews(found, ledger)


def pull_of(tree: Tree, ledger: Ledger) -> Snapshot | None:
    """The open pull request whose head is exactly this tree."""
    if tree.project.startswith("local/") or not tokens.any_is_set():
        return None
    try:
        with discovery.connect(tree.repo) as forge:
            if not forge.api.token:
                return None
            commits = _commits_under_review(tree)
            pulls = [pull for pull in forge.open_pulls() if pull.head in commits]
            pulls.sort(key=lambda pull: pull.branch != tree.branch)
            found = snapshot.take(forge, pulls[0].number) if pulls else None
    except discovery.NoForge:
        return None
    except StewardError as error:
        ledger.observe(
            "pr_api", "this branch's pull request", f"Unknown. {error}", status="failed", source="forge"
        )
        return None
    if found and tree.uncommitted:
        ledger.limit(
            f"Pull request {found.pull.number} does not hold the uncommitted changes, so it does not count."
        )
        return None
    return found if found and found.pull.head in commits else None


def _commits_under_review(tree: Tree) -> list[str]:
    """The head, and what it merges if it is the trial merge into the base that CI checks out."""
    head, *parents = git.run(tree.root, "rev-list", "--parents", "-n1", "HEAD").split()
    is_trial = len(parents) == 2 and parents[0] == tree.base and tree.repo.branch() is None
    if is_trial:
        # A merge made by hand could carry anything; only one that git would make itself stands for the head.
        merged = git.ask(tree.root, "merge-tree", "--write-tree", *parents)
        is_trial = merged == git.run(tree.root, "rev-parse", "HEAD^{tree}")
    return [head, parents[1]] if is_trial else [head]
