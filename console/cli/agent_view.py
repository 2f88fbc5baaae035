"""How `steward agent` prints what it found."""

from ...core import clock, paths
from ...core.agents import worktrees
from ...core.agents.worktrees import Agent
from ...core.text import count, listed
from . import output
lazy from ...core.agents import overview
lazy from ...core.agents.checking import Report
lazy from ...core.agents.mount_plan import Plan
lazy from ...core.agents.overview import LeaseSummary, Summary
lazy from ...core.agents.removal import Removed


def show_result(result: object, said: str, as_json: bool) -> None:
    if as_json:
        output.print_json(result)
    else:
        output.say(said)


def show_scope(agent: Agent, as_json: bool) -> None:
    writable, readable = agent.given.writable_paths, agent.given.readable_paths
    overlaps = overview.overlaps(agent, worktrees.agents(agent.repo))
    where = {"name": agent.name, "path": str(agent.repo.root), "branch": agent.branch}
    sets = {"writable": ", ".join(writable), "readable": ", ".join(readable or ["everything"])}
    said = "\n".join(f"{label:<9} {value}" for label, value in (where | sets).items() if value)
    more = {"base_commit": agent.given.base_commit, "overlaps": overlaps}
    show_result(where | {"writable_paths": writable, "readable_paths": readable} | more, said, as_json)
    if absent := [each for each in writable if not (agent.repo.root / paths.literal_part(each)).exists()]:
        output.say(f"Not in the worktree yet: {listed(absent)}.", style="dim", err=True)
    for overlap in overlaps:
        output.warn(f"The write set overlaps {overlap.agent}'s, in {', '.join(overlap.paths)}.")


def show_list(summaries: list[Summary], as_json: bool) -> None:
    if as_json:
        output.print_json(summaries)
    else:
        rows = [
            (
                (each.name, "bold"),
                (each.state, "yellow" if each.state in ("paused", "breach", "missing") else ""),
                each.branch,
                each.distance,
                ", ".join(each.writable_paths),
                ", ".join(f"{session.host} {clock.age(session.seen)}" for session in each.sessions),
                ", ".join(f"{lease.path} (stale)" if lease.stale else lease.path for lease in each.leases),
                (each.path, "dim"),
            )
            for each in summaries
        ]
        output.table(("Agent", "State", "Branch", "Base", "Write set", "Sessions", "Leases", "Path"), rows)
    for each in summaries:
        for warning in each.warnings:
            output.warn(f"Warning: {each.name}: {warning}")


def show_check(report: Report, as_json: bool) -> None:
    if as_json:
        output.print_json(report)
        return
    rows = [(path, ("outside the write set", "red")) for path in report.outside]
    rows += [
        (path, (f"will conflict with {each}", "red")) for each in report.conflicts for path in each.files
    ]
    output.table(("File", "Problem"), rows)
    for advice in report.advice:
        output.say(advice, style="yellow")
    found = "all in the write set, and no conflict to come" if report.ok else count(len(rows), "problem")
    said = f"{report.name}: {count(len(report.changed), 'file')} changed against {report.base}, {found}."
    output.say(f"{'✓' if report.ok else '✗'} {said}", style="green" if report.ok else "red")


def show_removed(removed: Removed, as_json: bool) -> None:
    lines = [f"Removed {removed.path}."]
    if removed.branch:
        fate = "held nothing unmerged, and is deleted" if removed.branch_deleted else "is kept"
        lines.append(f"The branch {removed.branch} {fate}.")
    if removed.saved:
        lines.append(f"Its work is saved. To get it back: git branch NAME {removed.saved}")
    if removed.copies:
        lines.append(f"Files that git does not keep are copied to {removed.copies}.")
    show_result(removed, "\n".join(lines), as_json)


def show_leases(held: list[LeaseSummary], as_json: bool) -> None:
    if as_json:
        output.print_json(held)
        return
    rows = [
        (
            each.path,
            each.agent,
            each.branch,
            f"{clock.age(each.last_heard)} ago",
            ("stale", "yellow") if each.stale else "held",
        )
        for each in held
    ]
    output.table(("Contract", "Holder", "Branch", "Heard", "State"), rows, empty="Nobody holds a lease.")


def announce(agent: Agent, plan: Plan | None) -> None:
    """Say, before an agent starts, what protects the repository from it."""
    writable = ", ".join(agent.given.writable_paths) or "nothing"
    if plan is None:
        output.warn(f"steward: no mount. Only the hooks keep {agent.name} to {writable}.")
        return
    lines = [
        f"steward: {agent.name} may write {writable}. The rest of the repository is read-only.",
        "steward: the mount leaves these open, so only the hooks protect them:",
        *(f"  - {gap}" for gap in plan.hooks_only),
    ]
    output.say("\n".join(lines), style="dim", err=True)
