"""Builds the demo. A part is a module here with `play(stage)`, and perhaps `FILES` and `CONFIG`."""

import importlib
import importlib.util
import os
from pathlib import Path
from types import ModuleType
from typing import Any

from ...core import git, repo, yamlio
from ...core.repo import CONFIG_FILE
from ...hooks.agent_shell import AGENT_VARIABLES
from . import script, shop
from .stage import Stage, write

PARTS = ("agents", "knowledge", "manifests", "hub", "health", "runs")
GIT_CONFIG = "[user]\nname = steward\nemail = steward@example.com\n[init]\ndefaultBranch = main\n"


def isolate(folder: Path) -> None:
    """Keep the person's git settings, and the variables of a host or a forge, out of the demo."""
    foreign = (
        "GIT_",
        "GITHUB_",
        "GITLAB_",
        "GITEA_",
        "GH_",
        "CI_",
        "CLAUDE_",
        "STEWARD_OFF",
        *AGENT_VARIABLES,
    )
    for name in [name for name in os.environ if name.startswith(foreign)]:
        del os.environ[name]
    write(folder, {"gitconfig": GIT_CONFIG})
    os.environ.update(GIT_CONFIG_GLOBAL=str(folder / "gitconfig"), GIT_CONFIG_NOSYSTEM="1")


def lay_out(folder: Path) -> Stage:
    """The shop's files, in a repository with no commit yet."""
    root, files, config = folder / "shop", dict(shop.FILES), {}
    for part in parts():
        files |= getattr(part, "FILES", {})
        config = _merged(config, getattr(part, "CONFIG", {}))
    write(root, files | {CONFIG_FILE: yamlio.dump(_placed(config, folder))})
    git.run(root, "init", "--quiet")
    git.run(root, "config", "include.path", str(folder / "gitconfig"))
    return Stage(folder)


def install(stage: Stage) -> None:
    """Claude Code's hooks, the first commit, and a worktree for each agent."""
    from ...hooks import agents
    from ...hooks.install import setup

    root = stage.shop.root
    setup.init(stage.shop, ["claude"])
    git.run(root, "add", "--all")
    git.run(root, "commit", "--quiet", "--message", "Open the shop")
    for name, writable in shop.WRITE_SETS.items():
        agents.new(stage.shop, name, writable, path=stage.folder / name)


def play_through(stage: Stage) -> None:
    """With no console open, the calls that would be held are denied, and wait in the inbox."""
    for part in parts():
        part.play(stage)
    for _, overreach in script.overreaches(stage):
        overreach()


def strike(folder: Path) -> None:
    """Stop the engines that the demo started."""
    from ...hooks.engine import control

    for found in filter(None, map(repo.at, folder.glob("*"))):
        control.stop(found)


def parts() -> list[ModuleType]:
    present = (name for name in PARTS if importlib.util.find_spec(f".{name}", __package__))
    return [importlib.import_module(f".{name}", __package__) for name in present]


def _placed(value: Any, folder: Path) -> Any:
    if isinstance(value, dict):
        return {key: _placed(item, folder) for key, item in value.items()}
    return value.replace("$DEMO", str(folder)) if isinstance(value, str) else value


def _merged(base: dict[str, Any], more: dict[str, Any]) -> dict[str, Any]:
    nested = {key: _merged(base[key], more[key]) for key in more if isinstance(base.get(key), dict)}
    return base | more | nested
