"""The Agents tab: worktrees, write sets, leases and coming conflicts."""

import shlex

from rich.console import RenderableType

from ...core import clock, context
from ...core.agents import checking, leases, overview, worktrees
from ...core.agents.overview import Summary
from ...core.agents.worktrees import Agent
from ...core.errors import StewardError
from ...core.repo import Repo
from ..app.list_tab import Change, Column, Detail, ListTab, Row, parts

_STATES = {
    "missing": ("✗ missing", "error"),
    "paused": ("‖ paused", "warning"),
    "breach": ("! breach", "error"),
    "running": ("● mounted", "success"),
    "active": ("● active", "success"),
    "idle": ("○ idle", "muted"),
}


class AgentsTab(ListTab[Summary]):
    TITLE = "Agents"
    KINDS = ("agent", "lease", "context", "session", "request")
    REFRESH_SECONDS = 15
    COLUMNS = (
        Column("Agent"),
        Column("State"),
        Column("Branch", minor=True),
        Column("Base", right=True),
        Column("Write set", flex=True),
        Column("Leases"),
    )
    EMPTY = "No agents yet\nGive one a worktree with `steward agent new NAME --writable PATH`."
    BINDINGS = [
        Change(
            "w", "write_set", "Write set", id="agents.write-set", tooltip="Change what the agent may write."
        ),
        Change(
            "b",
            "break_lease",
            "Break lease",
            id="agents.break",
            tooltip="Let others write a contract it holds.",
        ),
        Change(
            "p", "pause(True)", "Pause", id="agents.pause", tooltip="Deny the agent's writes until resumed."
        ),
        Change("u", "pause(False)", "Resume", id="agents.resume", tooltip="Let a paused agent write again."),
        Change(
            "v",
            "vacate",
            "Vacate",
            id="agents.vacate",
            tooltip="End its sessions, so that a new one may write.",
        ),
    ]

    def load(self, repo: Repo) -> list[Row[Summary]]:
        found = sorted(overview.summaries(repo), key=lambda each: each.main)
        return [Row(each.path, _cells(each), each) for each in found]

    def describe(self, row: Row[Summary]) -> Detail:
        each = row.value
        facts = {
            "Worktree": each.path + " (main checkout)" * each.main,
            "Branch": f"{each.branch or 'none'}"
            + (f", {each.ahead} ahead of {each.base}, {each.behind} behind" if each.base else ""),
            "Writes": each.writable_paths or ("nothing", "warning"),
            "Reads": each.readable_paths,
            "Overlaps": [f"{overlap.agent} in {', '.join(overlap.paths)}" for overlap in each.overlaps],
            "Sessions": [f"{one.host} {one.id[:18]} ({clock.age(one.seen)} ago)" for one in each.sessions],
            "Leases": [
                f"{one.path} ({'stale, ' * one.stale}heard {clock.age(one.last_heard)} ago)"
                for one in each.leases
            ],
            "Breaches": each.breaches and (", ".join(each.breaches), "error"),
        }
        warnings = [parts.text((f"! {warning}", "warning")) for warning in each.warnings]
        checked = [] if each.missing or not each.base else _checked(_agent(row))
        return Detail(each.name, [*warnings, parts.facts(facts), *checked], copy=each.path)

    def why_not(self, action: str) -> str | None:
        if not self.list.rows:
            return None
        each = self.selected.value
        refusals = {
            "write_set": (False, ""),
            "break_lease": (not each.leases, "holds no lease"),
            "pause(True)": (each.paused, "is paused already"),
            "pause(False)": (not each.paused, "is not paused"),
            "vacate": (not each.sessions, "has no live session"),
        }
        if action in refusals and each.missing:
            return f"{each.name}'s worktree is gone."
        refused, why = refusals.get(action, (False, ""))
        return f"{each.name} {why}." if refused else None

    def action_write_set(self) -> None:
        row = self.selected

        def change(typed: str) -> list[str]:
            agent = _agent(row)
            return worktrees.set_scope(agent, context.from_user(agent.repo, _words(typed))).writable_paths

        self.ask(
            f"What may {row.value.name} write? Folders, files or globs, with spaces between",
            lambda typed: self.act(
                lambda: change(typed), lambda paths: f"{row.value.name} may write {', '.join(paths)}."
            ),
            value=" ".join(
                shlex.quote(path) if " " in path or "'" in path else path for path in row.value.writable_paths
            ),
            required=True,
        )

    def action_break_lease(self) -> None:
        row = self.selected

        def confirm(path: str) -> None:
            self.confirm(
                f"Break {row.value.name}'s lease on {path}?",
                "Its change stays in its worktree, and may conflict with the next writer's.",
                lambda: self.act(
                    lambda: leases.break_lease(row.repo, path, row.value.path), f"Broke the lease on {path}."
                ),
            )

        held = [lease.path for lease in row.value.leases]
        if len(held) == 1:
            confirm(held[0])
        else:
            self.choose("Which lease?", {path: path for path in held}, confirm)

    def action_pause(self, paused: bool) -> None:
        row = self.selected
        said = f"{'Paused' if paused else 'Resumed'} {row.value.name}'s writes."
        self.act(lambda: worktrees.set_paused(_agent(row), paused), said)

    def action_vacate(self) -> None:
        row = self.selected
        self.confirm(
            f"End {row.value.name}'s sessions?",
            "No process is stopped. The next session to write there takes the worktree.",
            lambda: self.act(
                lambda: worktrees.vacate(_agent(row)),
                lambda ended: f"Ended {parts.count(len(ended), 'session')}.",
            ),
        )


def _agent(row: Row[Summary]) -> Agent:
    return worktrees.named(row.repo, row.value.path)


def _cells(each: Summary) -> list[str | tuple[str, str]]:
    stale = any(lease.stale for lease in each.leases)
    held = each.leases[0].path.rpartition("/")[2] if len(each.leases) == 1 else str(len(each.leases) or "")
    return [
        (f"{each.name} !", "bold warning") if each.warnings else (each.name, "bold"),
        _STATES[each.state],
        (each.branch or "", "muted"),
        each.distance,
        " ".join(each.writable_paths),
        (f"{held} stale", "warning") if stale else held,
    ]


def _checked(agent: Agent) -> list[RenderableType]:
    try:
        report = checking.check(agent)
    except StewardError as error:
        return [parts.heading("Check"), parts.text((str(error), "error"))]
    lines = [
        (f"✗ {path} will conflict with {each}", "error") for each in report.conflicts for path in each.files
    ]
    lines += [(f"✗ {path} is outside the write set", "error") for path in report.outside]
    lines = lines[:200] or [
        (f"✓ {parts.count(len(report.changed), 'file')} changed, no conflict to come", "success")
    ]
    return [
        parts.heading("Check"),
        *map(parts.text, lines),
        *(parts.text((each, "warning")) for each in report.advice),
    ]


def _words(typed: str) -> list[str]:
    try:
        return [word.rstrip(",") for word in shlex.split(typed) if word != ","]
    except ValueError as error:
        raise StewardError(
            f"The write set cannot be read: {error}.", "Put a path with spaces in quotes."
        ) from error
