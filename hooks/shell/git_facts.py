"""Read-only questions to git about a folder that a command names."""

import os
import time

from ...core import git
from .values import Budget

WAIT_SECONDS = 4.0
MAX_QUESTIONS = 40
# The folder may be a repository of the agent's own making, so no setting in it may start a program.
_INERT = {"core.fsmonitor": "", "core.hooksPath": os.devnull, "status.submoduleSummary": "false"}
_OFFLINE = {"GIT_ALLOW_PROTOCOL": "none", "GIT_NO_LAZY_FETCH": "1"}
_READ_CONTENT = ("status", "diff", "ls-files", "stash")


class NoAnswer(Exception):
    """git is missing, or too slow."""


def worktree_root(folder: str) -> str | None:
    while not os.path.lexists(os.path.join(folder, ".git")):
        if folder == (folder := os.path.dirname(folder)):
            return None
    return folder


def ask(folder: str, *args: str, budget: Budget | None = None) -> str | None:
    """What git prints, or None if it refuses."""
    if not os.path.isdir(folder):
        return None
    budget = budget or Budget()
    settings = dict(_INERT)
    if args[0] in _READ_CONTENT:
        filters = _call(
            folder, ("config", "-z", "--name-only", "--get-regexp", r"^filter\."), settings, budget
        )
        settings |= dict.fromkeys(filter(None, (filters or "").split("\0")), "")
    return _call(folder, args, settings, budget)


def uncommitted(root: str, budget: Budget | None = None) -> dict[str, str]:
    """Git's two status letters for each changed or untracked file, by its absolute path."""
    flags = ("--porcelain", "-z", "--no-renames", "--untracked-files=all", "--ignore-submodules=all")
    entries = (ask(root, "status", *flags, budget=budget) or "").split("\0")
    return {os.path.join(root, entry[3:]): entry[:2] for entry in entries if entry}


def changed_files(folder: str) -> list[str]:
    """The uncommitted files of the worktree that holds the folder, from its root."""
    root = worktree_root(os.path.abspath(folder))
    return [os.path.relpath(path, root) for path in uncommitted(root)] if root else []


def _call(folder: str, args: tuple[str, ...], settings: dict[str, str], budget: Budget) -> str | None:
    if budget.waited >= WAIT_SECONDS or budget.glance_ends or budget.questions >= MAX_QUESTIONS:
        raise NoAnswer
    environment = _OFFLINE | {"GIT_CONFIG_COUNT": str(len(settings))}
    for at, (key, value) in enumerate(settings.items()):
        environment |= {f"GIT_CONFIG_KEY_{at}": key, f"GIT_CONFIG_VALUE_{at}": value}
    started = time.monotonic()
    try:
        done = git.call(folder, *args, timeout=WAIT_SECONDS - budget.waited, env=environment)
    except (git.GitError, ValueError) as error:
        raise NoAnswer from error
    finally:
        budget.waited += time.monotonic() - started
        budget.questions += 1
    return None if done.returncode else done.stdout.decode(errors="surrogateescape")
