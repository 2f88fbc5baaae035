"""The actions on agents that need to know the hosts or the engine."""

import contextlib
from collections.abc import Callable
from pathlib import Path

from ..core import config, context, scope
from ..core.agents import creation, mount, mount_plan
from ..core.agents.mount_plan import Plan
from ..core.agents.worktrees import Agent
from ..core.repo import LAUNCHER_FILE, Repo
lazy from ..core.knowledge.hub import reminder
lazy from .engine import control
lazy from .install.worktrees import make_live
lazy from .rules.self_protection import protected


def new(
    repo: Repo,
    name: str,
    writable: list[str],
    readable: list[str] | None = None,
    *,
    base: str | None = None,
    path: Path | None = None,
) -> Agent:
    """Make an agent's branch, worktree and context file, with the hooks live there."""
    return creation.create(repo, name, writable, readable, base=base, path=path, equip=make_live)


def has_hooks(repo: Repo) -> bool:
    return (repo.main / LAUNCHER_FILE).exists()


def run(agent: Agent, command: list[str], *, mounted: bool, announce: Callable[[Plan | None], None]) -> int:
    """Run a command as the agent, and return its exit code. `announce` is called just before it starts."""
    repo = agent.repo
    mount.require_program(agent, command[0])
    settings = config.load(repo)
    context.create_once(repo, settings.default_writable)
    allowed = scope.Scope(repo, settings, context.load(repo))
    with contextlib.ExitStack() as stack:
        stack.enter_context(mount.occupied(agent))
        plan = None
        if mounted:
            mount.require_bubblewrap()
            # Inside, the state folder is read-only: the hooks and steward's commands record through the engine.
            stack.enter_context(control.kept_alive(repo))
            plan = mount_plan.make(allowed, protected(repo).paths)
            stack.callback(mount.clear_up, plan)
        stack.callback(reminder.rescue, repo)
        announce(plan)
        return mount.run(agent, command, plan)
