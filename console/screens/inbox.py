"""The Inbox tab: everything that waits for a person, and what they answered."""

from ...core import clock
from ...core.releases import inbox
from ...core.releases.request import Request
from ...core.repo import Repo
from ..app.list_tab import Binding, Column, Detail, Row
from . import requests
from .answering import AnsweringTab


class InboxTab(AnsweringTab[Request]):
    TITLE = "Waiting"
    KINDS = ("request",)
    COLUMNS = (
        Column("State"),
        Column("Agent", 14),
        Column("Tool", 12, minor=True),
        Column("Subject", flex=True),
        Column("Rule", 12, minor=True),
        Column("Age", right=True),
    )
    EMPTY = (
        "✓ Nothing is waiting\n"
        "While this console is open, a blocked call is held here for your answer.\n"
        "Breaches, blocked runs and digest conflicts arrive here too.\n"
        "`h` shows past answers."
    )
    ROWLESS = ("history",)
    BINDINGS = [
        Binding("space", "mark", "Mark", id="inbox.mark", tooltip="Mark it, to answer several at once."),
        Binding(
            "asterisk",
            "mark_all",
            "Mark all",
            show=False,
            id="inbox.mark-all",
            tooltip="Mark every row that the filter shows.",
        ),
        Binding(
            "h",
            "history",
            "History",
            id="inbox.history",
            tooltip="Switch between what waits and past answers.",
        ),
    ]

    past = False

    def load(self, repo: Repo) -> list[Row[Request]]:
        return [self._row(request) for request in (inbox.answered if self.past else inbox.pending)(repo)]

    def describe(self, row: Row[Request]) -> Detail:
        return requests.describe(row.value)

    def request_of(self, row: Row[Request]) -> Request:
        return row.value

    def ordered(self, rows: list[Row[Request]]) -> list[Row[Request]]:
        # A load that was under way when `h` was pressed brings the other list.
        rows = [row for row in rows if (row.value.status != "pending") == self.past]
        if self.past:
            return sorted(rows, key=lambda row: row.value.answered_at or row.value.time, reverse=True)
        return sorted(rows, key=lambda row: (not row.value.held_until, row.value.time))

    def list_title(self) -> str:
        marked = f"{len(self.list.marked):,} marked" if self.list.marked else ""
        return requests.joined("Past answers" if self.past else self.TITLE, len(self.rows), marked)

    def empty_text(self) -> str:
        if self.past and not self.filter and not self.problems:
            return "No answers yet\n`h` goes back to what waits."
        return super().empty_text()

    def tick(self) -> None:
        for row in self.list.in_view():
            row.cells = self.placed(self._row(row.value), row.repo).cells
        self.list.place(self.list.cursor)

    def action_mark(self) -> None:
        self.list.marked ^= {self.selected.identity}
        self.list.action_move(1)
        self.show_rows()

    def action_mark_all(self) -> None:
        shown = {row.identity for row in self.list.rows}
        self.list.marked = set() if self.list.marked == shown else shown
        self.show_rows()

    def action_history(self) -> None:
        self.past = not self.past
        self.list.show([])
        self.selection_changed(by_hand=True)
        self.reload()

    def _row(self, request: Request) -> Row[Request]:
        age = clock.age(request.answered_at or request.time)
        state = requests.state_of(request)
        cells = [state, request.agent, (request.tool, "muted"), request.subject, request.rule, (age, "muted")]
        return Row(request.id, cells, request)
