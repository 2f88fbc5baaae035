"""Which branch a checkout is of, when git does not say."""

import os
from pathlib import Path

from .. import git
from ..errors import UsageError
from . import layout
from .comparison import Comparison

_BRANCH_VARIABLES = ("GITHUB_HEAD_REF", "CI_MERGE_REQUEST_SOURCE_BRANCH_NAME", "CI_COMMIT_BRANCH")


def from_ci() -> str | None:
    return next(filter(None, map(os.environ.get, _BRANCH_VARIABLES)), None)


def of_detached(comparison: Comparison) -> str | None:
    """As CI names it, or else a branch at this commit, or else after the one manifest that it brings."""
    if named := from_ci():
        return named
    refs = git.run(
        comparison.root, "for-each-ref", f"--points-at={comparison.head}", "--format=%(refname)"
    ).split("\n")
    here = [name for name in map(short, refs) if name]
    theirs = brought(comparison)
    choices = [name for name in here if name in theirs] or theirs or here
    return choices[0] if len(set(choices)) == 1 else None


def brought(comparison: Comparison) -> list[str]:
    """The branches whose manifests this one adds or changes."""
    paths = (path for path in comparison.changed if not layout.is_archived(path))
    return [
        branch for path in paths if (branch := layout.branch_of(path)) and comparison.new(path) is not None
    ]


def short(ref: str) -> str | None:
    """The branch that a local or remote-tracking ref stands for."""
    if ref.startswith("refs/heads/"):
        return ref.removeprefix("refs/heads/")
    parts = ref.split("/", 3)
    return parts[3] if ref.startswith("refs/remotes/") and parts[3:] not in ([], ["HEAD"]) else None


def checked(root: Path, branch: str) -> str:
    if git.ask(root, "check-ref-format", f"refs/heads/{branch}") is None or branch.startswith("-"):
        raise UsageError(f"{branch!r} is not a branch name.")
    return branch
