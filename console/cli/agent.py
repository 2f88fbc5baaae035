"""`steward agent`: worktrees, write sets, the mount and leases."""

import sys
from pathlib import Path

import click

from ...core import context, paths
from ...core.agents import leases, worktrees
from ...core.errors import StewardError
from ...core.repo import Repo
from ...core.text import count
from . import agent_view, output
from .path_lists import PathListCommand
lazy from ...core.agents import checking, finishing, overview, removal
lazy from ...hooks import agents
lazy from . import run_view


@click.group("agent")
@output.folder_option
def command() -> None:
    """Give agents worktrees and write sets."""


def _names(context: click.Context, argument: click.Parameter, typed: str) -> list[str]:
    try:
        return [
            agent.name for agent in worktrees.agents(output.current_repo()) if agent.name.startswith(typed)
        ]
    except StewardError:
        return []


name_argument = click.argument("name", shell_complete=_names)
optional_name = click.argument("name", required=False, shell_complete=_names)
readable_option = click.option(
    "--readable", metavar="PATH...", multiple=True, help="What it may read. Default: everything."
)


def _patterns(repo: Repo, typed: tuple[str, ...]) -> list[str] | None:
    return context.from_user(repo, typed, Path.cwd().resolve()) if typed else None


@command.command(cls=PathListCommand)
@click.argument("name")
@click.option(
    "--writable",
    metavar="PATH...",
    multiple=True,
    required=True,
    help="Folders, files or globs that it may write.",
)
@readable_option
@click.option("--base", metavar="REF", help="Where its branch starts. Default: the base branch.")
@click.option(
    "--path", "folder", metavar="DIR", type=click.Path(path_type=Path), help="Where its worktree goes."
)
@output.common
def new(
    name: str,
    writable: tuple[str, ...],
    readable: tuple[str, ...],
    base: str | None,
    folder: Path | None,
    as_json: bool,
) -> None:
    """Make a branch, a worktree and a write set for an agent."""
    output.require_person("agent new")
    repo = output.current_repo()
    agent = agents.new(
        repo, name, _patterns(repo, writable) or [], _patterns(repo, readable), base=base, path=folder
    )
    agent_view.show_scope(agent, as_json)
    if not agents.has_hooks(repo):
        output.warn("No hooks are installed, so only `steward agent run` enforces this. Run `steward init`.")
    elif not as_json:
        output.say(f"Start it with: steward agent run {agent.name} -- claude", style="dim", err=True)


@command.command("list")
@output.common
def list_(as_json: bool) -> None:
    """Show each worktree's branch, write set, sessions, leases and distance from the base."""
    agent_view.show_list(overview.summaries(output.current_repo()), as_json)


@command.command(cls=PathListCommand)
@optional_name
@click.option("--writable", metavar="PATH...", multiple=True, help="The new write set.")
@click.option("--add", metavar="PATH...", multiple=True, help="Paths to add to the write set.")
@readable_option
@output.common
def scope(
    name: str | None,
    writable: tuple[str, ...],
    add: tuple[str, ...],
    readable: tuple[str, ...],
    as_json: bool,
) -> None:
    """Set an agent's write set, or make its missing context file. With no option, show it."""
    repo = output.current_repo()
    agent = worktrees.named(repo, name)
    if writable or add or readable:
        output.require_person("agent scope")
        # A full path may be given in the agent's worktree as well as in this one.
        there = f"{agent.repo.root}/"
        wanted, more, reads = (
            _patterns(repo, tuple(each.removeprefix(there) for each in typed))
            for typed in (writable, add, readable)
        )
        if more:
            wanted = list(dict.fromkeys((wanted or agent.given.writable_paths) + more))
        agent.context = worktrees.set_scope(agent, wanted, reads)
    elif agent.problem:
        raise StewardError(agent.problem, "Give --writable PATH to make it anew.")
    agent_view.show_scope(agent, as_json)


@command.command()
@optional_name
@output.common
def check(name: str | None, as_json: bool) -> None:
    """Find changes outside the write set, and conflicts to come. Exits 1 on either."""
    report = checking.check(worktrees.named(output.current_repo(), name))
    agent_view.show_check(report, as_json)
    sys.exit(0 if report.ok else 1)


@command.command()
@optional_name
@output.common
def finish(name: str | None, as_json: bool) -> None:
    """Fetch, rebase, check, test and gate an agent's branch. It never merges or pushes."""
    agent = worktrees.named(output.current_repo(), name)
    run = finishing.finish(agent, lambda step: output.say(f"{step}…", style="dim", err=True))
    run_view.show(run, as_json, agent.repo)
    sys.exit(0 if run.passed else 1)


@command.command()
@name_argument
@click.option(
    "--force", is_flag=True, help="Save uncommitted and unmerged work in a ref, and remove it anyway."
)
@output.common
def remove(name: str, force: bool, as_json: bool) -> None:
    """Remove an agent's worktree and merged branch. It refuses to drop work."""
    output.require_person("agent remove")
    agent_view.show_removed(removal.remove(output.current_repo(), name, force=force), as_json)


@command.command(context_settings={"ignore_unknown_options": True})
@name_argument
@click.argument("program", metavar="-- COMMAND...", nargs=-1, required=True, type=click.UNPROCESSED)
@click.option("--no-mount", is_flag=True, help="Run with the hooks alone, where no mount can be had.")
@output.common
def run(name: str, program: tuple[str, ...], no_mount: bool, as_json: bool) -> None:
    """Run an agent with everything but its write set read-only. Exits as the command does."""
    output.require_person("agent run")
    agent = worktrees.named(output.current_repo(), name)
    code = agents.run(
        agent, list(program), mounted=not no_mount, announce=lambda plan: agent_view.announce(agent, plan)
    )
    if as_json:
        output.print_json({"name": agent.name, "mounted": not no_mount, "exit_code": code})
    sys.exit(code)


@command.command()
@name_argument
@output.common
def pause(name: str, as_json: bool) -> None:
    """Deny an agent's writes until it is resumed."""
    _set_paused(name, True, as_json)


@command.command()
@name_argument
@output.common
def resume(name: str, as_json: bool) -> None:
    """Let a paused agent write again."""
    _set_paused(name, False, as_json)


def _set_paused(name: str, paused: bool, as_json: bool) -> None:
    output.require_person(f"agent {'pause' if paused else 'resume'}")
    agent = worktrees.named(output.current_repo(), name)
    worktrees.set_paused(agent, paused)
    said = f"{agent.name} {'is paused: its writes are denied' if paused else 'may write again'}."
    agent_view.show_result({"name": agent.name, "paused": paused}, said, as_json)


@command.command()
@name_argument
@output.common
def vacate(name: str, as_json: bool) -> None:
    """End a worktree's sessions, so that a new one may write there."""
    output.require_person("agent vacate")
    agent = worktrees.named(output.current_repo(), name)
    ended = [session.id for session in worktrees.vacate(agent)]
    said = f"Ended {count(len(ended), 'session')} of {agent.name}."
    agent_view.show_result({"name": agent.name, "ended": ended}, said, as_json)


@command.group()
@output.folder_option
def lease() -> None:
    """List or break leases on shared contracts."""


@lease.command("list")
@output.common
def list_leases(as_json: bool) -> None:
    """Show who holds each lease."""
    agent_view.show_leases(overview.lease_summaries(output.current_repo()), as_json)


@lease.command("break")
@click.argument("path")
@output.common
def break_lease(path: str, as_json: bool) -> None:
    """End the lease on a file. The holder's change stays in its worktree."""
    output.require_person("agent lease break")
    repo = output.current_repo()
    # A full path may be given in any worktree.
    holding = [each for each in repo.worktrees() if Path(path).is_relative_to(each.root)]
    (contract,) = context.from_user(holding[-1] if holding else repo, [path], Path.cwd().resolve())
    broken = leases.break_lease(repo, paths.tidy(contract))
    result = {"path": broken.path, "agent": broken.agent, "worktree": broken.worktree}
    agent_view.show_result(result, f"Broke {broken.agent}'s lease on {broken.path}.", as_json)
