"""Which check each git subcommand gets."""

from collections.abc import Callable

from ....core import paths
from ...effects import Run
from ...scene import Scene
from ...shell.git_command import GitCommand, git_command
from . import branches, uncommitted

_RUN_HOOKS = ("commit", "push", "merge", "pull", "rebase", "am")
_LOSSES: dict[str, tuple[Callable[[Scene, GitCommand], str], ...]] = {
    "reset": (uncommitted.reset, branches.reset),
    "checkout": (uncommitted.checkout, branches.recreate),
    "switch": (uncommitted.checkout, branches.recreate),
    "restore": (uncommitted.checkout,),
    "checkout-index": (uncommitted.overwrite_from_index,),
    "read-tree": (uncommitted.overwrite_from_index,),
    "clean": (uncommitted.clean,),
    "rm": (uncommitted.remove,),
    "stash": (uncommitted.stash,),
    "branch": (branches.branch,),
    "update-ref": (branches.update_ref,),
}
_CHECKED = frozenset((*_RUN_HOOKS, *_LOSSES))


def harm(scene: Scene, run: Run) -> str:
    if _CHECKED.isdisjoint(run.args):
        return ""
    command = git_command(run, scene.root)
    if command.has("--help", "--dry-run"):
        return ""
    if command.verb == "push" and (reason := branches.push(scene, command)):
        return reason
    if _is_scratch(scene, command.folder):
        return ""
    if _skips_hooks(command):
        return "--no-verify skips the repository's checks. Run the command without it, and mend what they report."
    reasons = (check(scene, command) for check in _LOSSES.get(command.verb, ()))
    return next(filter(None, reasons), "")


def _skips_hooks(command: GitCommand) -> bool:
    if command.verb == "commit" and command.has("-n"):
        return True
    return command.verb in _RUN_HOOKS and command.has("--no-verify", "--no-verif", "--no-veri")


def _is_scratch(scene: Scene, folder: str) -> bool:
    """Whether the folder is in a temp folder, and no part of this repository."""
    if folder == scene.root or not scene.scope:
        return False
    real = paths.resolve(folder, "/")
    ours = any(paths.relative(real, tree.root.as_posix()) is not None for tree in scene.repo.worktrees())
    return not ours and scene.scope.may_write_outside(real)
