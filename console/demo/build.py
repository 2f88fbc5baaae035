"""Builds the demo: the shop, its hooks and agents, and then each part's story."""

import os
from pathlib import Path

from ...core import git, repo, yamlio
from ...core.repo import CONFIG_FILE
from ...hooks.agent_shell import AGENT_VARIABLES
from . import agents, health, hub, knowledge, manifests, runs, script, shop
from .stage import Stage, write
lazy from ...hooks import agents as worktrees
lazy from ...hooks.engine import control
lazy from ...hooks.install import setup

PARTS = (agents.play, knowledge.play, manifests.play, hub.play, health.play, runs.play)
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
    root = folder / "shop"
    files = shop.FILES | agents.FILES | knowledge.FILES | manifests.FILES | health.FILES
    write(root, files | {CONFIG_FILE: yamlio.dump(manifests.CONFIG)})
    git.run(root, "init", "--quiet")
    git.run(root, "config", "include.path", str(folder / "gitconfig"))
    return Stage(folder)


def install(stage: Stage) -> None:
    """Claude Code's hooks, the first commit, and a worktree for each agent."""
    root = stage.shop.root
    setup.init(stage.shop, ["claude"])
    git.run(root, "add", "--all")
    git.run(root, "commit", "--quiet", "--message", "Open the shop")
    for name, writable in shop.WRITE_SETS.items():
        worktrees.new(stage.shop, name, writable, path=stage.folder / name)


def play_through(stage: Stage) -> None:
    """With no console open, the calls that would be held are denied, and wait in the inbox."""
    for part in PARTS:
        part(stage)
    for _, overreach in script.overreaches(stage):
        overreach()


def strike(folder: Path) -> None:
    """Stop the engines that the demo started."""
    for found in filter(None, map(repo.at, folder.glob("*"))):
        control.stop(found)
