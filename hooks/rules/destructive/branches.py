"""The git commands that can lose commits: pushes that overwrite a branch, and deleting or moving one."""

import os

from ....core import git
from ....core.errors import StewardError
from ....core.text import listed
from ...scene import Scene
from ...shell import git_facts
from ...shell.git_command import GitCommand, git_command
from ...shell.values import UNKNOWN
lazy from ....core.agents.merged import is_merged

_SHARED_BRANCHES = ("main", "master", "trunk", "develop")
_MOST_BRANCHES = 20
_UNNAMED = "a branch that is not spelled out"


def push(scene: Scene, command: GitCommand) -> str:
    remote, *refspecs = command.operands or ["origin"]
    if command.has("-n"):
        return ""
    if command.has("-f", "--force", "--mirror") or any(spec.startswith("+") for spec in refspecs):
        return (
            "A force-push can overwrite other people's commits. Push without it, or use "
            "--force-with-lease to your own branch."
        )
    if command.has("--prune"):
        return f"--prune deletes other people's branches from {remote}. Push without it."
    targets = [spec.rpartition(":")[2].removeprefix("refs/heads/") for spec in refspecs]
    shared = {*_SHARED_BRANCHES, scene.config.base_branch}
    if any(option.startswith("--force-w") for option in command.options):
        current, own = _branches_by_then(scene, command)
        names = [current if name in ("HEAD", "@") else name for name in targets or ["HEAD"]]
        foreign = [name for name in names if name not in own - shared]
        if foreign or command.has("--all", "--branches"):
            where = listed(foreign).replace(UNKNOWN, _UNNAMED) or "every branch"
            return f"--force-with-lease is only for your own branch, not for {where}. Push without it."
    for spec, name in zip(refspecs, targets, strict=True):
        deletes = command.has("-d", "--delete") or spec.startswith(":")
        if deletes and (name in shared or _unmerged(scene, command.folder, f"refs/remotes/{remote}/{name}")):
            return f"Deleting {name} from {remote} would lose work that is not merged. Leave it there."
    return ""


def reset(scene: Scene, command: GitCommand) -> str:
    if not command.has("--hard") or not command.operands:
        return ""
    return _moving(scene, command, _branches_by_then(scene, command)[0], command.operands[0])


def recreate(scene: Scene, command: GitCommand) -> str:
    """`checkout -B` and `switch -C`."""
    name = command.value("-B", "-C", "--force-create")
    return _moving(scene, command, name, command.operands[0] if command.operands else "HEAD") if name else ""


def branch(scene: Scene, command: GitCommand) -> str:
    names, forced = command.operands, command.has("-f", "--force")
    if command.has("-D") or (forced and command.has("-d", "--delete")):
        return _deleting(scene, command, names[:_MOST_BRANCHES])
    if names and (command.has("-M", "-C") or (forced and command.has("-m", "--move", "-c", "--copy"))):
        return _moving(scene, command, names[-1], names[0] if names[1:] else "HEAD")
    if names and forced:
        return _moving(scene, command, names[0], names[1] if names[1:] else "HEAD")
    return ""


def update_ref(scene: Scene, command: GitCommand) -> str:
    refs = [ref for ref in command.operands[:1] if ref.startswith("refs/heads/") and command.has("-d")]
    return _deleting(scene, command, [ref.removeprefix("refs/heads/") for ref in refs])


def _deleting(scene: Scene, command: GitCommand, names: list[str]) -> str:
    refs = [f"refs/heads/{name}" for name in names]
    doomed = [
        name.replace(UNKNOWN, _UNNAMED)
        for name in names
        if name == UNKNOWN or _unmerged(scene, command.folder, f"refs/heads/{name}", going=refs)
    ]
    if not doomed:
        return ""
    return f"git {command.verb} would lose commits that only {listed(doomed)} has. Merge or push them first."


def _moving(scene: Scene, command: GitCommand, name: str, target: str) -> str:
    if not _unmerged(scene, command.folder, f"refs/heads/{name}", kept=target):
        return ""
    return f"git {command.verb} would drop commits that only {name} has. Push them or keep them on a branch first."


def _branches_by_then(scene: Scene, command: GitCommand) -> tuple[str, set[str]]:
    """The branch that is checked out when the command runs, and the agent's own: its worktree's, and new ones."""
    start = scene.repo.branch()
    own = {start} if start else set()
    current, previous = start or "a detached HEAD", UNKNOWN
    for earlier in (git_command(run, scene.root) for run in scene.effects.runs if run.program == "git"):
        if earlier == command:
            break
        if earlier.verb not in ("checkout", "switch") or earlier.has("--"):
            continue
        if made := earlier.value("-b", "-B", "-c", "-C", "--create", "--force-create"):
            own.add(made)
            current, previous = made, current
        elif earlier.operands == ["-"]:
            current, previous = previous, current
        elif len(earlier.operands) == 1 and _is_branch(earlier, earlier.operands[0]):
            current, previous = earlier.operands[0], current
    return current, own


def _is_branch(command: GitCommand, word: str) -> bool:
    if command.verb == "switch" or not os.path.lexists(os.path.join(command.folder, word)):
        return True
    return git_facts.ask(command.folder, "rev-parse", "--verify", "--quiet", f"refs/heads/{word}") is not None


def _unmerged(scene: Scene, folder: str, ref: str, going: list[str] | None = None, kept: str = "") -> bool:
    """Whether `ref` has commits that no other ref reaches, and that the base did not take in by a squash."""
    others = [f"--exclude={one}" for one in (*(going or [ref]), "refs/steward/*", "refs/stash")]
    others.append("--glob=refs/*")
    if kept and kept != UNKNOWN and not kept.startswith("-"):
        others.append(kept)
    if not git_facts.ask(folder, "rev-list", "-1", ref, "--not", *others, "--"):
        return False
    try:
        base = git.base_ref(scene.root, scene.config.base_branch)
        return ref.endswith(f"/{base}") or not is_merged(scene.root, ref, base)
    except StewardError:
        return True
