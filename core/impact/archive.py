"""After the merge: puts manifests away, and runs their tests once more."""

import itertools
import os

from .. import files, git
from ..errors import StewardError
from ..journal.writer import record
from ..repo import Repo
from ..runs import checks, commands
from ..runs import tree as trees
from ..runs.ledger import Ledger
from ..runs.model import Run
from ..runs.tree import Tree
from . import layout
from . import manifest as manifests
from .comparison import base_name

PRODUCER = "steward-regression"


def merged(repo: Repo, base: str) -> list[str]:
    """The path of each manifest on the base, archived or not."""
    return [
        path
        for path in git.names(repo.root, "ls-tree", "-r", "-z", "--name-only", base, "--", layout.FOLDER)
        if layout.branch_of(path)
    ]


def archive(
    repo: Repo,
    branch: str | None = None,
    base: str | None = None,
    *,
    all_tests: bool = False,
    commit: bool = False,
) -> Run:
    """Move one merged manifest, or all, with their reviews. The move is staged, and with `commit` committed."""
    tree = trees.of_worktree(repo, base_name(repo, base))
    waiting = [path for path in merged(repo, tree.base or "HEAD") if not layout.is_archived(path)]
    here = [path for path in waiting if os.path.isfile(repo.root / path)]
    if asked := branch and layout.manifest_path(branch):
        if asked not in here:
            why = (
                "is not in this checkout"
                if asked in waiting
                else f"is not on {tree.base_ref}: it is not merged, or is archived already"
            )
            raise StewardError(f"{asked} {why}.", f"Run this on {tree.base_ref}, after the merge.")
        here = [asked]
    tests = [
        name
        for path in here
        for name in manifests.parse(files.read_text(repo.root / path), path).required_tests
    ]
    moves = {old: new for path in here for old, new in _moves(repo, layout.branch_of(path) or "")}
    for old, new in moves.items():
        (repo.root / new).parent.mkdir(parents=True, exist_ok=True)
        git.run(repo.root, "--literal-pathspecs", "mv", "--", old, new)
    if commit and moves:
        git.run(
            repo.root,
            "--literal-pathspecs",
            "commit",
            "--quiet",
            "-m",
            "Archive merged Impact Manifests",
            "--",
            *moves,
            *moves.values(),
        )
    for path in here:
        record(repo, "manifest", status="archived", branch=layout.branch_of(path), subject=moves[path])

    def regression(tree: Tree, ledger: Ledger) -> None:
        ledger.data["archived"] = [moves[path] for path in here]
        summary = (
            f"Archived {', '.join(layout.branch_of(path) or '' for path in here)}."
            if here
            else "No merged manifest waits."
        )
        ledger.observe("local_checkout", layout.ARCHIVE, summary)
        for name in dict.fromkeys([*tests, *(tree.config.tests if all_tests else ())]):
            commands.run_test(tree, ledger, name)

    return checks.execute(tree, PRODUCER, {"regression": regression}, inputs=here)


def _moves(repo: Repo, branch: str) -> list[tuple[str, str]]:
    # A branch's name may be used again, and its earlier manifest must stay.
    names = (f"archive/{branch}{f'-{number}' * (number > 1)}" for number in itertools.count(1))
    name = next(name for name in names if not os.path.lexists(repo.root / layout.manifest_path(name)))
    pairs = ((path_of(branch), path_of(name)) for path_of in (layout.manifest_path, layout.review_path))
    return [(old, new) for old, new in pairs if os.path.lexists(repo.root / old)]
