"""Builds the demo. A part is a module here with `play(stage)`, and perhaps `FILES` and `CONFIG`."""

import importlib
import importlib.util
import os
from pathlib import Path
from types import ModuleType
from typing import Any

from ...core import context, git, yamlio
from ...core.repo import CONFIG_FILE
from ...hooks.agent_shell import AGENT_VARIABLES
from . import shop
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


def set_stage(folder: Path, names: tuple[str, ...] = PARTS) -> Stage:
    """The shop with its hooks, its first commit and its agents' worktrees."""
    from ...hooks import launcher

    stage, root = Stage(folder), folder / "shop"
    files, config = dict(shop.FILES), {}
    for part in parts(names):
        files |= getattr(part, "FILES", {})
        config = _merged(config, getattr(part, "CONFIG", {}))
    write(root, files | {CONFIG_FILE: yamlio.dump(config).replace("$DEMO", str(folder))})
    git.run(root, "init", "--quiet")
    git.run(root, "config", "include.path", str(folder / "gitconfig"))
    launcher.install(stage.shop)
    context.create(stage.shop, ["."])
    git.run(root, "add", "--all")
    git.run(root, "commit", "--quiet", "--message", "Open the shop")
    for name, writable in shop.WRITE_SETS.items():
        git.run(root, "worktree", "add", "--quiet", "-b", f"agent/{name}", str(folder / name))
        context.create(stage.actor(name).repo, writable)
        context.update(stage.actor(name).repo, agent_id=name)
    return stage


def parts(names: tuple[str, ...] = PARTS) -> list[ModuleType]:
    present = (name for name in names if importlib.util.find_spec(f".{name}", __package__))
    return [importlib.import_module(f".{name}", __package__) for name in present]


def _merged(base: dict[str, Any], more: dict[str, Any]) -> dict[str, Any]:
    nested = {key: _merged(base[key], more[key]) for key in more if isinstance(base.get(key), dict)}
    return base | more | nested
