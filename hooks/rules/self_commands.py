"""The commands that rule `self` keeps for the steward: its own, stopping the engine, and git's settings."""

import itertools
import os
import re

from ..effects import Run
from ..engine import control
from ..scene import Scene

# Each of steward's commands that is not for agents, as the words that it starts with.
STEWARD_ONLY = (
    "agent lease break",
    "agent new",
    "agent pause",
    "agent remove",
    "agent resume",
    "agent run",
    "agent scope",
    "agent vacate",
    "console",
    "engine stop",
    "health schedule",
    "hub join",
    "init",
    "log prune",
    "manifest approve",
    "manifest audit",
    "manifest reject",
    "release approve",
    "release reject",
    "release revoke",
    "runs edit",
    "runs prune",
    "uninstall",
)
_ONLY_LOOKING = frozenset(("--help", "-h", "--version", "--dry-run"))
_TAKE_A_VALUE = frozenset(("-C", "--note", "--path", "--limit", "-n", "--since"))
RUNS_PROGRAMS = re.compile(
    r"core\.(hookspath|fsmonitor|sshcommand|editor|pager|askpass|gitproxy|alternaterefscommand|worktree)"
    r"|(alias|filter|pager|include|includeif|hook|difftool|mergetool|credential|browser|man)\..+"
    r"|diff\.(external|.+\.(command|textconv))|merge\..+\.driver|gpg\.(.+\.)?program|sequence\.editor"
    r"|remote\..+\.(uploadpack|receivepack)|init\.templatedir|interactive\.difffilter",
    re.IGNORECASE,
)
_CONFIG_LOOKS = frozenset(("--get", "--get-all", "--get-regexp", "--list", "-l", "get", "list"))
_CONFIG_CHANGES = frozenset(("--unset", "--unset-all", "unset", "--add", "--replace-all"))
_CONFIG_WHOLESALE = frozenset(
    ("-e", "--edit", "edit", "--remove-section", "--rename-section", "remove-section")
)
_STARTERS = frozenset(("uv", "uvx", "pipx", "poetry", "pdm", "hatch", "script", "tmux", "screen"))
_IMPORTS_STEWARD = re.compile(r"(?:\bimport|\bfrom|-m) +steward\.(?:console|core|hooks)\b")


def forbidden_commands(scene: Scene) -> list[str]:
    """What the command does that an agent may not, each as words that follow "may not"."""
    found: list[str] = []
    for run in scene.effects.runs:
        if check := _CHECKS.get(run.program):
            found.append(check(scene, run))
        elif run.program.startswith("python") and _IMPORTS_STEWARD.search(scene.call.command):
            is_inline = run.args[:1] in (("-c",), ("-m",), ("-",), ())
            found.append("call steward's own code" if is_inline else "")
        if run.env and any(name == "STEWARD_OFF" for name, _ in run.env):
            found.append("set STEWARD_OFF")
    return [what for what in found if what]


def _steward(scene: Scene, run: Run) -> str:
    return _steward_words(run.args)


def _steward_words(args: tuple[str | None, ...]) -> str:
    given = [word for before, word in itertools.pairwise((None, *args)) if before not in _TAKE_A_VALUE]
    if not _ONLY_LOOKING.isdisjoint(given):
        return ""
    words = [word for word in given if not (word or "").startswith("-")] or ["console"]
    for command in STEWARD_ONLY:
        wanted = command.split()
        # A word that is only known at run time could be any.
        fitting = sum(word in (want, None) for want, word in zip(wanted, words, strict=False))
        if fitting == len(wanted):
            return f"run `steward {command}`"
    return ""


def _starter(scene: Scene, run: Run) -> str:
    words = tuple(part for word in run.args for part in (word.split() if word else [word]))
    named = (index for index, word in enumerate(words) if os.path.basename(word or "") == "steward")
    return next((_steward_words(words[index + 1 :]) for index in named if words[index + 1 :]), "")


def _launcher(scene: Scene, run: Run) -> str:
    script = next((word for word in run.args if not (word or "").startswith("-")), None) or ""
    by_name = run.program == "steward-hook" or (
        run.program == "hook" and ".steward/hook" in scene.call.command
    )
    return "send hook events" if by_name or script.endswith(".steward/hook") else ""


def _hook_manager(scene: Scene, run: Run) -> str:
    installs = not {"install", "uninstall", "init"}.isdisjoint(run.args[:1])
    return f"change git's hooks with {run.program}" if installs and _is_ours(scene, run.cwd) else ""


def _kill(scene: Scene, run: Run) -> str:
    if run.args[:1] in (("-0",), ("-l",)):
        return ""
    pids = {str(pid) for pid in (os.getpid(), control.pid_of(scene.repo)) if pid}
    by_number = any((word or "").lstrip("-") in pids for word in run.args) or run.args[1:][-1:] == ("-1",)
    looked_up = None in run.args and "steward" in scene.call.command.replace(scene.root, "")
    return "stop steward's engine" if by_number or looked_up else ""


def _kill_by_name(scene: Scene, run: Run) -> str:
    options = [word for word in run.args if word and word.startswith("-")]
    whole_line = any(word == "--full" or (word[1:2] != "-" and "f" in word) for word in options)
    ours = " ".join(control.COMMAND) if whole_line else os.path.basename(control.COMMAND[0])
    patterns = (word for word in run.args if word and word not in options and not word.isdigit())
    return (
        "stop steward's engine" if any("steward" in each or _matches(each, ours) for each in patterns) else ""
    )


def _matches(pattern: str, text: str) -> bool:
    # Only alternatives and `.*` are followed: an agent's own expression could run for ever.
    choices = (re.split(r"\.\*", choice.strip("^$()")) for choice in pattern.split("|"))
    return any(all(piece in text for piece in pieces) for pieces in choices)


def _git(scene: Scene, run: Run) -> str:
    args, folder = list(run.args), run.cwd
    while args and (args[0] or "").startswith("-"):
        option = args.pop(0)
        value = args.pop(0) if option in ("-c", "-C", "--git-dir", "--work-tree") and args else None
        if option == "-C":
            folder = os.path.join(folder, value) if folder and value else None
        elif (
            option == "-c" and (value or "").lower().startswith("core.hookspath") and _is_ours(scene, folder)
        ):
            return "change core.hooksPath"
    if args[:1] != ["config"] or not _CONFIG_LOOKS.isdisjoint(args[1:]):
        return ""
    if not _is_ours(scene, folder) and {"--global", "--system"}.isdisjoint(args):
        return ""
    if not _CONFIG_WHOLESALE.isdisjoint(args):
        return "edit git's settings wholesale"
    words = [word for word in args[1:] if word not in ("set", "unset") and not (word or "").startswith("--")]
    if len(words) < 2 and _CONFIG_CHANGES.isdisjoint(args):
        return ""
    for key in words[:-1] or words:
        if key is None or RUNS_PROGRAMS.fullmatch(key):
            return f"change a git setting that runs a program ({key or 'its name is not spelled out'})"
    return ""


def _is_ours(scene: Scene, folder: str | None) -> bool:
    if folder is None:
        return True
    real = os.path.realpath(folder)
    return any(real == str(tree.root) or real.startswith(f"{tree.root}/") for tree in scene.repo.worktrees())


_CHECKS = {
    "steward": _steward,
    "git": _git,
    "kill": _kill,
    **dict.fromkeys(("pre-commit", "prek", "lefthook", "husky"), _hook_manager),
    **dict.fromkeys(("pkill", "killall"), _kill_by_name),
    **dict.fromkeys(("hook", "steward-hook", "bash", "sh"), _launcher),
    **dict.fromkeys(_STARTERS, _starter),
}
