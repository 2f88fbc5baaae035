"""Removing a whole worktree, everything in one, or the git folder."""

import os

from ....core import paths
from ....core.text import listed
from ...scene import Scene
from ...shell import git_facts

_MOST_WORKTREES = 5


def harm(scene: Scene) -> str:
    deleted = {write.path for write in scene.effects.writes if write.change == "delete"}
    if not deleted:
        return ""
    git_folder = scene.repo.common_dir.as_posix()
    loses_history = _goes(f"{git_folder}/objects", deleted) or _goes(f"{git_folder}/refs/heads", deleted)
    if loses_history and git_facts.ask(scene.root, "rev-list", "-1", "--all", "--not", "--remotes"):
        return "Removing the git folder would lose commits that are not pushed. Remove only the files that you mean."
    others = [
        path for path in deleted if os.path.isfile(f"{path}/.git") and not _git_would_refuse(scene, path)
    ]
    for root in (scene.root, *others[:_MOST_WORKTREES]):
        if (_goes(root, deleted) or _is_emptied(root, deleted)) and (work := git_facts.changed_files(root)):
            return f"Removing the worktree would lose uncommitted work ({listed(work)}). Commit it first."
    return ""


def _goes(path: str, deleted: set[str]) -> bool:
    """Whether it is deleted, or a folder above it is."""
    while path not in deleted:
        if path == (path := os.path.dirname(path)):
            return False
    return True


def _git_would_refuse(scene: Scene, worktree: str) -> bool:
    """Unless it is forced, `git worktree remove` itself refuses to lose a change."""
    by_git = all(
        write.by == "git worktree remove" for write in scene.effects.writes if write.path == worktree
    )
    words = {word for run in scene.effects.runs if "worktree" in run.args for word in run.args}
    return by_git and words.isdisjoint(("-f", "-ff", "--force"))


def _is_emptied(root: str, deleted: set[str]) -> bool:
    """Whether every tracked file goes, hidden ones aside, as with `rm -r *` or `find . -type f -delete`."""
    reached = {inside.partition("/")[0] for path in deleted if (inside := paths.relative(path, root))}
    # git is asked only about a removal that reaches into most of the root.
    if len(reached) < 2 or 2 * len(reached) <= sum(not name.startswith(".") for name in os.listdir(root)):
        return False
    tracked = (git_facts.ask(root, "ls-files", "-z") or "").split("\0")
    paths_left = (f"{root}/{name}" for name in tracked if name and not name.startswith("."))
    return all(_goes(path, deleted) or not os.path.isfile(path) for path in paths_left)
