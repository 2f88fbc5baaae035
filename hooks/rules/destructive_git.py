"""The git commands that rule `destructive` stops, and whether there really is work for them to lose."""

import os
from collections.abc import Callable

from msgspec import Struct

from ...core import git, paths
from ...core.agents import merging
from ...core.errors import StewardError
from ..effects import Run
from ..scene import Scene
from ..shell import git_facts
from ..shell.programs.arguments import Options
from ..shell.programs.git import GIT
from ..shell.values import UNKNOWN
from .rule import listed

_SHARED_BRANCHES = ("main", "master", "trunk", "develop")
_EVERYTHING = ("*", "**", ":/", ":/*", ":(top)", ":")


class GitCommand(Struct):
    verb: str
    options: Options
    operands: list[str]
    folder: str

    def has(self, *options: str) -> bool:
        return not self.options.keys().isdisjoint(options)


def git_harm(scene: Scene, run: Run) -> str:
    """Why this use of git is stopped, or nothing."""
    command = _parse(scene, run)
    if command.has("--help", "--dry-run"):
        return ""
    harm = _push(scene, command) if command.verb == "push" else ""
    if harm or _is_scratch(scene, command.folder):
        return harm
    if command.has("--no-verify", "--no-verif", "--no-veri") or (
        command.verb == "commit" and command.has("-n")
    ):
        return "--no-verify skips the repository's checks. Run the command without it, and mend what they report."
    check = _LOSSES.get(command.verb)
    return check(scene, command) if check else ""


def _parse(scene: Scene, run: Run) -> GitCommand:
    options, words = GIT.syntax.parse([UNKNOWN if word is None else word for word in run.args])
    verb = words[0] if words else ""
    folder = os.path.join(run.cwd or scene.root, *(path for path in options.get("-C", ()) if path != UNKNOWN))
    row = GIT.subcommands.get(verb) or GIT.subcommands["fetch"]
    return GitCommand(verb, *row.syntax.parse(words[1:]), folder)


def _is_scratch(scene: Scene, folder: str) -> bool:
    """Whether the folder is in a temp folder, and no part of this repository."""
    if folder == scene.root or not scene.scope:
        return False
    real = paths.resolve(folder, "/")
    ours = any(paths.relative(real, tree.root.as_posix()) is not None for tree in scene.repo.worktrees())
    return not ours and scene.scope.may_write_outside(real)


def _push(scene: Scene, command: GitCommand) -> str:
    remote, *refspecs = command.operands or ["origin"]
    if command.has("-n"):
        return ""
    if command.has("-f", "--force", "--mirror") or any(spec.startswith("+") for spec in refspecs):
        return (
            "A force-push can overwrite other people's commits. Push without it, or use "
            "--force-with-lease to your own branch."
        )
    targets = [spec.rpartition(":")[2].removeprefix("refs/heads/") for spec in refspecs]
    shared = (*_SHARED_BRANCHES, scene.config.base_branch)
    if any(option.startswith("--force-w") for option in command.options):
        own = _branch_by_then(scene)
        foreign = [own if name == "HEAD" else name for name in targets or ["HEAD"]]
        foreign = [name or "a detached HEAD" for name in foreign if not own or name != own or name in shared]
        if foreign or command.has("--all", "--branches"):
            where = listed(foreign).replace(UNKNOWN, "a branch that is not spelled out") or "every branch"
            return f"--force-with-lease is only for your own branch, not for {where}. Push without it."
    for spec, name in zip(refspecs, targets, strict=True):
        deletes = command.has("-d", "--delete") or spec.startswith(":")
        if deletes and (name in shared or _unmerged(scene, command.folder, f"refs/remotes/{remote}/{name}")):
            return f"Deleting {name} from {remote} would lose work that is not merged. Leave it there."
    return ""


def _branch_by_then(scene: Scene) -> str | None:
    """The agent's branch: one that this very command makes, or else the worktree's."""
    for run in reversed(scene.effects.runs):
        if run.program == "git" and (command := _parse(scene, run)).verb in ("checkout", "switch"):
            made = command.options.get("-b") or command.options.get("-c")
            return (
                made[0]
                if made
                else None
                if command.operands and not command.has("--")
                else scene.repo.branch()
            )
    return scene.repo.branch()


def _discarded(scene: Scene, command: GitCommand) -> str:
    """The analyser has already asked git which files the command would overwrite or remove."""
    by = f"git {command.verb}"
    lost = [scene.shown(write.path) for write in scene.effects.writes if write.by == by]
    if not lost and not any(
        text.startswith("git") and command.verb in text for text in scene.effects.unresolved
    ):
        return ""
    return (
        f"{by} would throw away uncommitted work ({listed(lost) or 'git could not say which'}). "
        "Commit it first, or name only the files that you mean."
    )


def _is_wholesale(scene: Scene, command: GitCommand) -> bool:
    def everything(word: str) -> bool:
        return (
            word in _EVERYTHING
            or os.path.normpath(word) == "."
            or paths.resolve(word, command.folder) == scene.root
        )

    visible = (name for name in os.listdir(scene.root) if not name.startswith("."))
    return any(map(everything, command.operands)) or (
        len(command.operands) > 2 and set(visible) <= set(command.operands)
    )


def _checkout(scene: Scene, command: GitCommand) -> str:
    names_files = command.has("--") or any(
        os.path.lexists(os.path.join(command.folder, w)) for w in command.operands
    )
    forced = command.has("-f", "--force", "--discard-changes") and not names_files
    if not forced and not _is_wholesale(scene, command):
        return ""
    # Files brought from another commit are overwritten too, but only uncommitted ones are lost.
    return _discarded(scene, command) if git_facts.changed_files(command.folder) else ""


def _remove(scene: Scene, command: GitCommand) -> str:
    # Unless it is forced, git rm itself refuses to lose a change.
    forced = command.has("-f", "--force") and _is_wholesale(scene, command)
    return _discarded(scene, command) if forced and git_facts.changed_files(command.folder) else ""


def _clean(scene: Scene, command: GitCommand) -> str:
    # With -X only ignored files go, and those are made again.
    wholesale = not command.operands or _is_wholesale(scene, command)
    return _discarded(scene, command) if wholesale and not command.has("-n", "-X") else ""


def _reset(scene: Scene, command: GitCommand) -> str:
    if not command.has("--hard"):
        return ""
    if discarded := _discarded(scene, command):
        return discarded
    target, branch = "".join(command.operands[:1]), scene.repo.branch()
    if branch and target and _unmerged(scene, command.folder, f"refs/heads/{branch}", kept=target):
        return f"git reset --hard would drop commits that only {branch} has. Use git revert, or git reset --soft."
    return ""


def _branch(scene: Scene, command: GitCommand) -> str:
    if not (command.has("-D") or (command.has("-d", "--delete") and command.has("-f", "--force"))):
        return ""
    refs = [f"refs/heads/{name}" for name in command.operands[:20]]
    doomed = [ref.removeprefix("refs/heads/") for ref in refs if _unmerged(scene, command.folder, ref, refs)]
    if UNKNOWN in command.operands:
        doomed.append("a branch that is not spelled out")
    return (
        f"git branch -D would lose commits that only {listed(doomed)} has. Merge or push them first."
        if doomed
        else ""
    )


def _stash(scene: Scene, command: GitCommand) -> str:
    if command.operands[:1] != ["clear"]:
        return ""
    just_made = any(write.by == "git stash" for write in scene.effects.writes)
    if just_made or git_facts.ask(command.folder, "rev-parse", "--verify", "--quiet", "refs/stash"):
        return "git stash clear would lose every stash, other agents' too. Drop only your own, by name."
    return ""


def _unmerged(scene: Scene, folder: str, ref: str, going: list[str] | None = None, kept: str = "") -> bool:
    """Whether `ref` has commits that no other ref reaches, and that the base did not take in by a squash."""
    excluded = [f"--exclude={one}" for one in going or [ref]]
    also = [kept] if kept and kept != UNKNOWN and not kept.startswith("-") else []
    if not git_facts.ask(
        folder,
        "rev-list",
        "-1",
        ref,
        "--not",
        *excluded,
        "--exclude=refs/steward/*",
        "--exclude=refs/stash",
        "--glob=refs/*",
        *also,
        "--",
    ):
        return False
    try:
        base = git.base_ref(scene.root, scene.config.base_branch)
        return ref.endswith(f"/{base}") or not merging.is_merged(scene.root, ref, base)
    except StewardError:
        return True


_LOSSES: dict[str, Callable[[Scene, GitCommand], str]] = {
    "reset": _reset,
    "clean": _clean,
    "rm": _remove,
    "branch": _branch,
    "stash": _stash,
    **dict.fromkeys(("checkout", "switch", "restore"), _checkout),
}
