"""Trial merges, which touch no worktree, index or ref."""

import os
from pathlib import Path
from typing import NamedTuple

from . import git


class Trial(NamedTuple):
    tree: str
    conflicts: list[str]


def trial(cwd: Path | str, ours: str, theirs: str, env: dict[str, str] | None = None) -> Trial:
    """What merging two commits would give."""
    options = ("--write-tree", "--name-only", "--no-messages", "--allow-unrelated-histories", "-z")
    done = git.call(cwd, "merge-tree", *options, ours, theirs, env=env)
    if done.returncode not in (0, 1) or not done.stdout:
        said = done.stderr.decode(errors="replace").strip().partition("\n")[0]
        raise git.GitError(f"git merge-tree failed: {said}", "Trial merges need git 2.38 or newer.")
    tree, *conflicts = os.fsdecode(done.stdout).rstrip("\0").split("\0")
    return Trial(tree, conflicts)
