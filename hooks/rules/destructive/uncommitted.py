"""The git commands that throw away all uncommitted work. Each gives its reason, if there is any to lose."""

import os

from ....core import paths
from ....core.text import listed
from ...scene import Scene
from ...shell import git_facts
from ...shell.git_command import GitCommand, git_command

_EVERYTHING = ("*", "**", ":/", ":/*", ":(top)", ":")


def reset(scene: Scene, command: GitCommand) -> str:
    return _discarded(scene, command) if command.has("--hard") else ""


def checkout(scene: Scene, command: GitCommand) -> str:
    """checkout, switch and restore."""
    if command.has("-p", "--patch"):
        return ""
    places = (os.path.join(command.folder, word) for word in command.operands)
    names_files = command.has("--") or any(map(os.path.lexists, places))
    forced = command.has("-f", "--force", "--discard-changes") and not names_files
    if not forced and not _is_wholesale(scene, command):
        return ""
    # Files brought from another commit are overwritten too, but only uncommitted ones are lost.
    return _discarded(scene, command) if git_facts.changed_files(command.folder) else ""


def overwrite_from_index(scene: Scene, command: GitCommand) -> str:
    wholesale = command.has("-a", "--all", "--reset") and not command.has("--prefix")
    return _discarded(scene, command) if wholesale else ""


def remove(scene: Scene, command: GitCommand) -> str:
    # Unless it is forced, git rm itself refuses to lose a change.
    forced = command.has("-f", "--force") and _is_wholesale(scene, command)
    return _discarded(scene, command) if forced and git_facts.changed_files(command.folder) else ""


def clean(scene: Scene, command: GitCommand) -> str:
    # With -X only ignored files go, and those are made again.
    wholesale = not command.operands or _is_wholesale(scene, command)
    return _discarded(scene, command) if wholesale and not command.has("-n", "-X") else ""


def stash(scene: Scene, command: GitCommand) -> str:
    just_made = any(write.by == "git stash" for write in scene.effects.writes)
    if command.operands[:1] == ["clear"]:
        if just_made or git_facts.ask(command.folder, "rev-parse", "--verify", "--quiet", "refs/stash"):
            return "git stash clear would lose every stash, other agents' too. Drop only your own, by name."
    elif command.operands == ["drop"] and just_made:
        commands = (git_command(run, scene.root) for run in scene.effects.runs if run.program == "git")
        # Any other operand names files, or brings the stash back.
        if all(one.operands in ([], ["push"], ["drop"]) for one in commands if one.verb == "stash"):
            return _discarded(scene, command)
    return ""


def _discarded(scene: Scene, command: GitCommand) -> str:
    """The analyser has already asked git which files the command would overwrite or remove."""
    by = f"git {command.verb}"
    lost = [scene.shown(write.path) for write in scene.effects.writes if write.by == by]
    unanswered = any(text.startswith("git") and command.verb in text for text in scene.effects.unresolved)
    if not lost and not unanswered:
        return ""
    return (
        f"{by} would throw away uncommitted work ({listed(lost) or 'git could not say which'}). "
        "Commit it first, or name only the files that you mean."
    )


def _is_wholesale(scene: Scene, command: GitCommand) -> bool:
    for word in command.operands:
        if (
            word in _EVERYTHING
            or os.path.normpath(word) == "."
            or paths.resolve(word, command.folder) == scene.root
        ):
            return True
    # The shell has already expanded a bare `*`.
    if len(command.operands) <= 2:
        return False
    return all(name in command.operands for name in os.listdir(scene.root) if not name.startswith("."))
