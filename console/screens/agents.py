"""The Agents tab: worktrees, write sets, leases and coming conflicts."""

import math
import re
import shlex
import time
from collections.abc import Iterable

from rich.console import Group, RenderableType

from ...core import clock, context
from ...core.agents import checking, leases, overview, worktrees
from ...core.agents.overview import LeaseSummary, Summary
from ...core.agents.worktrees import Agent
from ...core.errors import StewardError
from ...core.repo import Repo
from ...core.text import count
from ..app.jobs import Repeated
from ..app.list_tab import Change, Column, Detail, ListTab, Row, parts
from ..widgets.painter import Span

FAULTS_SHOWN = 20
# After checking every agent, the tab rests for this many times as long as that took.
SWEEP_REST = 20
_NEW_AGENT = "`steward agent new NAME --writable PATH` gives an agent a worktree of its own."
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
        Column("Check"),
        Column("Write set", flex=True),
        Column("Leases"),
        Column("Base", right=True, minor=True),
        Column("Branch", minor=True),
    )
    EMPTY = f"No agents yet\n{_NEW_AGENT}"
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

    def __init__(self, name: str) -> None:
        super().__init__(name)
        # By worktree. A check starts git many times, so the list is shown first and marked later.
        self._checks: dict[str, Span] = {}
        self._sweeping = Repeated(self, self._sweep, lambda _: self.reload())
        self._sweep_due = 0.0

    def load(self, repo: Repo) -> list[Row[Summary]]:
        found = sorted(overview.summaries(repo), key=lambda each: each.main)
        return [Row(each.path, _cells(each, self._checks.get(each.path, "")), each) for each in found]

    def show(self, loaded: dict[Repo, Iterable[Row[Summary]]]) -> None:
        super().show(loaded)
        if time.monotonic() >= self._sweep_due:
            self._sweep_due = math.inf
            self._sweeping.request()

    def describe(self, row: Row[Summary]) -> Detail:
        each = row.value
        distance = f", {each.ahead} ahead of {each.base}, {each.behind} behind" if each.base else ""
        facts = {
            "Writes": each.writable_paths or ("nothing", "warning"),
            "Reads": each.readable_paths,
            "Overlaps": "\n".join(f"{one.agent} in {', '.join(one.paths)}" for one in each.overlaps),
            "Leases": "\n".join(map(_lease, each.leases)),
            "Breaches": each.breaches and (", ".join(each.breaches), "error"),
            "Sessions": "\n".join(
                f"{one.host} {one.id} ({clock.age(one.seen)} ago)" for one in each.sessions
            ),
            "Branch": (each.branch or "none") + distance,
            "Worktree": each.path,
        }
        warnings = [parts.hanging(("!", "warning"), parts.text((one, "warning"))) for one in each.warnings]
        body = [*warnings, parts.facts({"Check": self._check(row)} | facts)]
        if each.main:
            return Detail(f"{each.name} · main checkout", [*body, "", parts.hint(_NEW_AGENT)], copy=each.path)
        return Detail(each.name, body, copy=each.path)

    def _check(self, row: Row[Summary]) -> RenderableType | None:
        if row.value.missing or not row.value.base:
            return None
        try:
            report = checking.check(_agent(row))
        except StewardError as error:
            self._checks[row.value.path] = ("? failed", "warning")
            return parts.text((str(error), "error"))
        self._checks[row.value.path] = _mark(report)
        return _findings(report)

    def _sweep(self) -> None:
        started = time.monotonic()
        try:
            for row in self.rows:
                if not self.display:
                    return
                self._check(row)
        finally:
            self._sweep_due = time.monotonic() + max(1, SWEEP_REST * (time.monotonic() - started))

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
            f"What may {row.value.name} write?",
            lambda typed: self.act(
                lambda: change(typed), lambda paths: f"{row.value.name} may write {', '.join(paths)}."
            ),
            message="Folders, files or globs, with spaces between.",
            value=" ".join(map(_quoted, row.value.writable_paths)),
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
                lambda ended: f"Ended {count(len(ended), 'session')}.",
            ),
        )


def _agent(row: Row[Summary]) -> Agent:
    return worktrees.named(row.repo, row.value.path)


def _cells(each: Summary, check: Span) -> list[Span]:
    name = f"{each.name} (main)" if each.main else each.name
    stale = any(lease.stale for lease in each.leases)
    held = each.leases[0].path.rpartition("/")[2] if len(each.leases) == 1 else str(len(each.leases) or "")
    return [
        (f"{name} !", "bold warning") if each.warnings else (name, "bold"),
        _STATES[each.state],
        check,
        ("everything", "muted") if each.writable_paths == ["."] else " ".join(each.writable_paths),
        (f"{held} stale", "warning") if stale else held,
        each.distance,
        (each.branch or "", "muted"),
    ]


def _lease(lease: LeaseSummary) -> str:
    return f"{lease.path} ({'stale, ' if lease.stale else ''}heard {clock.age(lease.last_heard)} ago)"


def _mark(report: checking.Report) -> Span:
    if report.conflicts:
        return "✗ conflict", "error"
    return ("✗ outside", "error") if report.outside else ("✓ clear", "success")


def _findings(report: checking.Report) -> RenderableType:
    faults = [f"✗ {path} will conflict with {each}" for each in report.conflicts for path in each.files]
    faults += [f"✗ {path} is outside the write set" for path in report.outside]
    lines = [(fault, "error") for fault in faults[:FAULTS_SHOWN]]
    if len(faults) > FAULTS_SHOWN:
        lines.append((f"… and {len(faults) - FAULTS_SHOWN:,} more, in `steward agent check`", "muted"))
    if not faults:
        lines.append((f"✓ {count(len(report.changed), 'file')} changed, no conflict to come", "success"))
    return Group(*map(parts.text, lines), *(parts.text((each, "warning")) for each in report.advice))


def _quoted(path: str) -> str:
    """Only where it is needed: `shlex.quote` would also quote globs and Chinese."""
    return shlex.quote(path) if re.search(r"[\s'\"\\]", path) else path


def _words(typed: str) -> list[str]:
    try:
        return [word.rstrip(",") for word in shlex.split(typed) if word != ","]
    except ValueError as error:
        raise StewardError(
            f"The write set cannot be read: {error}.", "Put a path with spaces in quotes."
        ) from error
