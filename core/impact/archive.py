"""After the merge: puts manifests away, and runs their tests once more."""

import itertools
import os

lazy from git import Git

from .. import documents, files, git
from ..errors import StewardError
from ..journal.writer import record
from ..repo import Repo
from ..runs import checks, commands
from ..runs import tree as trees
from ..runs.ledger import Ledger
from ..runs.model import Run
from ..runs.tree import Tree
from . import layout, signatures
from .comparison import base_name
from .manifest import Manifest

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
    paths = _due(tree, branch)
    branches = [layout.branch_of(path) or "" for path in paths]
    tests = [name for path in paths for name in documents.load(repo.root / path, Manifest).required_tests]
    moves: dict[str, str] = {}
    with git.repository(repo.root) as checkout:
        checkout.git.update_environment(GIT_LITERAL_PATHSPECS="1")
        for name, path in zip(branches, paths, strict=True):
            moves |= _move(repo, checkout.git, name)
            record(repo, "manifest", status="archived", branch=name, subject=moves[path])
        if commit and moves:
            # A review that was never committed has no old place for git to know.
            staged = checkout.git.diff("--cached", "--name-only", "--no-renames", "-z").split("\0")
            moved = {*moves, *moves.values()}.intersection(staged)
            checkout.git.commit("-qm", "Archive merged Impact Manifests", "--", *moved)

    def regression(tree: Tree, ledger: Ledger) -> None:
        ledger.data["archived"] = [moves[path] for path in paths]
        summary = f"Archived {', '.join(branches)}." if branches else "No merged manifest waits."
        ledger.observe("local_checkout", layout.ARCHIVE, summary)
        for name in dict.fromkeys([*tests, *(tree.config.tests if all_tests else ())]):
            commands.run_test(tree, ledger, name)

    return checks.execute(tree, PRODUCER, {"regression": regression}, inputs=paths)


def _due(tree: Tree, branch: str | None) -> list[str]:
    waiting = [path for path in merged(tree.repo, tree.base or "HEAD") if not layout.is_archived(path)]
    here = [path for path in waiting if os.path.isfile(tree.root / path)]
    if not branch:
        return here
    asked, hint = layout.manifest_path(branch), f"Run this on {tree.base_ref}, after the merge."
    if asked not in waiting:
        raise StewardError(
            f"{asked} is not on {tree.base_ref}: it is not merged, or is archived already.", hint
        )
    if asked not in here:
        raise StewardError(f"{asked} is not in this checkout.", hint)
    return [asked]


def _move(repo: Repo, checkout: Git, branch: str) -> dict[str, str]:
    """Stage the move of a branch's files, and return the new path of each."""
    _complete_review(repo, checkout, branch)
    # A branch's name may be used again, and its earlier manifest must stay.
    names = itertools.chain([f"archive/{branch}"], (f"archive/{branch}-{n}" for n in itertools.count(2)))
    name = next(name for name in names if not os.path.lexists(repo.root / layout.manifest_path(name)))
    pairs = ((path_of(branch), path_of(name)) for path_of in (layout.manifest_path, layout.review_path))
    moves = {old: new for old, new in pairs if os.path.lexists(repo.root / old)}
    for old, new in moves.items():
        (repo.root / new).parent.mkdir(parents=True, exist_ok=True)
        checkout.mv("--", old, new)
    signatures.forget(repo, branch)
    return moves


def _complete_review(repo: Repo, checkout: Git, branch: str) -> None:
    """Add the reviews that were still waiting for `agent finish` when the branch was merged."""
    path = layout.review_path(branch)
    file = repo.root / path
    written = set(signatures.parse(files.read_bytes(file), path)) if file.exists() else set()
    if waiting := set(signatures.stored(repo, branch).get(branch, ())) - written:
        files.write_atomic(file, signatures.render(written | waiting))
        checkout.add("--", path)
