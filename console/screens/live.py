"""The Live tab: every decision as it happens, with held calls kept in view below them."""

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from msgspec import structs
from textual.app import ComposeResult
from textual.containers import Container, Horizontal

from ...core import sessions
from ...core.journal.segments import Record
from ...core.releases import inbox
from ...core.releases.request import Request
from ...core.repo import Repo
from ...core.sessions import Session
from ..app.feed import Entry
from ..app.history import Cursors, Search
from ..app.jobs import Repeated
from ..app.list_tab import SIDE_BY_SIDE_WIDTH, Binding, Column, Detail, Row, parts
from ..app.window import Growth, Window
from ..widgets.rows import RowList
from . import records, requests
from .answering import AnsweringTab
from .sessions import SessionBar, SessionList

SESSION_PANE_WIDTH = 110
SESSION_SECONDS = 12 * 3600
# A search hands over what it has found this often.
PAGE_SECONDS = 0.05
FIRST_PAGE_SECONDS = 0.01
BLOCKED = "verdict:deny"

# A journal record, or a call that is being held and so has no decision yet.
Line = Record | Request


class Now(NamedTuple):
    sessions: list[Session]
    requests: dict[str, Request]


class Decisions(RowList[Line]):
    """The first and the last line lie beyond the rows that are in memory."""

    def action_first(self) -> None:
        self.query_ancestor(LiveTab).start_over(oldest=True)

    def action_last(self) -> None:
        self.query_ancestor(LiveTab).follow()


class LiveTab(AnsweringTab[Line]):
    TITLE = "Decisions"
    KINDS = ("request", "session")
    COLUMNS = (
        Column("Time"),
        Column("Agent", 12),
        Column("Tool", 9),
        Column("Subject", flex=True),
        Column("Verdict", 13),
    )
    EMPTY = (
        "No calls yet\n"
        "Start an agent in this repository, and each of its calls appears here.\n"
        "`steward init` installs the hooks, and `steward doctor` tries them.\n"
        "`steward demo` shows scripted agents in a scratch repository."
    )
    FILTER_HINT = "search all history: words, !word, agent: rule: verdict: tool: kind: time:"
    ROWLESS = ("pause", "blocked")
    BINDINGS = [
        Binding(
            "f,space",
            "pause",
            "Follow/pause",
            id="live.pause",
            tooltip="Scrolling up pauses too, and End follows.",
        ),
        Binding(
            "b", "blocked", "Blocked", id="live.blocked", tooltip="Show only denied calls, or all again."
        ),
        Binding(
            "o",
            "only_session",
            "This session",
            id="live.session",
            tooltip="Show only the selected session, or all again.",
        ),
        Binding(
            "c",
            "in_context",
            "In context",
            id="live.context",
            tooltip="Clear the filter and stay on this row.",
        ),
    ]

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.following = True
        self.sessions = SessionList()
        self._session_bar = SessionBar(self.sessions)
        self._unseen = 0
        self._now: dict[Repo, Now] = {}
        self._held: list[Row[Line]] = []
        self._paging = Repeated(self, self._read_page, self._page_read)
        self._history = Window(Search(), self._heard(), self._row)

    def make_list(self, columns: Sequence[Column]) -> Decisions:
        return Decisions(self.TITLE, columns, header=False)

    def compose(self) -> ComposeResult:
        yield self._session_bar
        yield Container(Horizontal(self.sessions, self.list, id="flow"), self.detail, id="panes")

    def on_mount(self) -> None:
        self.start_over()
        self.sessions.count(row.value for row in self._history.rows if isinstance(row.value, dict))

    def load(self, repo: Repo) -> Now:  # pyright: ignore[reportIncompatibleMethodOverride]
        known = (*inbox.answered(repo), *inbox.pending(repo))
        return Now(sessions.recent(repo, SESSION_SECONDS), {request.id: request for request in known})

    def show(self, loaded: dict[Repo, Now]) -> None:  # pyright: ignore[reportIncompatibleMethodOverride]
        self._now = loaded
        self._list_held()
        self.show_rows()
        self.selection_changed()

    def describe(self, row: Row[Line]) -> Detail:
        if isinstance(row.value, Request):
            return requests.describe(row.value)
        return records.describe(row.repo, row.value, self.request_of(row))

    def request_of(self, row: Row[Line]) -> Request | None:
        if isinstance(row.value, Request):
            return row.value
        now = self._now.get(row.repo)
        return now.requests.get(str(row.value.get("request"))) if now else None

    def why_not(self, action: str) -> str | None:
        return "No filter is on." if action == "in_context" and not self.filter else super().why_not(action)

    def hear(self, entries: list[Entry], kinds: set[str]) -> None:
        heard = self._history.heard
        if any(entry.repo in heard and entry.position < heard[entry.repo] for entry in entries):
            self.start_over()  # the journal was cut short or replaced
        elif found := self._history.hear(entries, following=self.following):
            if not self.following:
                self._unseen += found
            if self.display:
                self.show_rows()
        self.sessions.count(entry.record for entry in entries)
        super().hear(entries, kinds)
        # A call's diff is known only once it has run.
        if "result" in kinds and self.display and self.list.rows:
            call = self.selected.value.get("call") if isinstance(self.selected.value, dict) else None
            if any(entry.record.get("call") == call for entry in entries):
                self.selection_changed()

    def opened(self) -> None:
        super().opened()
        if self._history.heard.keys() != set(self.app.repos):
            self.start_over()
        self.show_rows()

    def tick(self) -> None:
        if self._held:
            self._list_held()
            self.show_rows()
        if self.sessions.bring_up_to_date():
            self._session_bar.refresh()

    def start_over(self, *, oldest: bool = False) -> None:
        """Open a new window at the newest records, or the oldest. What is quickly found shows at once."""
        self.following, self._unseen = not oldest, 0
        self._history = Window(Search(self.filter), self._heard(), self._row, oldest=oldest)
        self.list.show([])
        self._list_held()
        with suppress(OSError):  # the next page reports it
            self._history.grow(self._history.read(0, FIRST_PAGE_SECONDS))
        self.show_rows()
        self.selection_changed(by_hand=True)

    def follow(self) -> None:
        if self._history.has_newer:
            self.start_over()
        self.following, self._unseen = True, 0
        self.show_rows()
        self.selection_changed(by_hand=True)

    def show_rows(self) -> None:
        window, before = self._history, self.subject()
        rows = window.rows + ([] if window.has_newer else self._held)
        # Neither a held call nor details that are being read give way to the next call.
        staying = self.screen.focused is self.detail or any(row.identity == before for row in self._held)
        if self.following and not staying:
            self.list.rows = rows
            self.list.cursor = len(window.rows) if self._held else len(rows) - 1
        else:
            self.list.show(rows)
        if self.following:
            self.list.top = len(rows)
        self.list.place(self.list.cursor)
        self.list.empty = (
            "Searching…" if not rows and (window.has_older or window.has_newer) else self.empty_text()
        )
        self.list.caption(self.list_title(), self._progress() or self.problem_line())
        self.fit_panes()
        if self.subject() != before:
            self.selection_changed()
        if window.wants_more(self.list.cursor):
            self._paging.request()

    def list_title(self) -> str:
        if self.following:
            return f"{self.TITLE} · following"
        record = self.selected.value if self.list.rows else None
        day = parts.local_time(str(record["time"]), "%a %d %b %Y") if isinstance(record, dict) else ""
        held = self._held and f"◷ {len(self._held)} held at the end"
        return requests.joined(self.TITLE, "paused", day, self._unseen and f"{self._unseen:,} new", held)

    def fit_panes(self) -> None:
        self.set_class(self.size.width >= SIDE_BY_SIDE_WIDTH, "wide")
        self.set_class(self.size.width >= SESSION_PANE_WIDTH, "roomy")
        self.set_class(not (self.list.rows or self.filter), "empty")

    def filter_changed(self) -> None:
        self.start_over()

    def moved(self) -> None:
        last = len(self._history.rows) - (0 if self._held else 1)
        self.following = self.list.cursor >= last and not self._history.has_newer
        if self.following:
            self._unseen = 0
        super().moved()
        self.show_rows()

    def action_pause(self) -> None:
        if self.following:
            self.following = False
            self.show_rows()
        else:
            self.follow()

    def action_blocked(self) -> None:
        self._toggle_term(BLOCKED)

    def action_only_session(self) -> None:
        line = self.selected.value
        if self.screen.focused is self.sessions and self.sessions.selected:
            session = self.sessions.selected.value.id
        else:
            session = line.session if isinstance(line, Request) else str(line.get("session", ""))
        self._toggle_term(f"session:{session}")

    def action_zoom(self) -> None:
        if self.screen.focused is self.sessions:
            self.action_only_session()
            self.screen.set_focus(self.list)
        else:
            super().action_zoom()

    def action_read(self, lines: int) -> None:
        self.following = self.following and isinstance(self.selected.value, Request)
        super().action_read(lines)
        self.show_rows()

    def on_descendant_focus(self) -> None:
        self.show_rows()

    def action_in_context(self) -> None:
        row, self.filter = self.selected, ""
        if isinstance(row.value, Request):
            self.start_over()
            return
        self._history = self._history.around(self._history.rows.index(row), Search())
        self.following = False
        self.show_rows()

    def _toggle_term(self, term: str) -> None:
        words = self.filter.split()
        others = [word for word in words if word != term]
        self.set_filter(" ".join(others if term in words else [*others, term]))

    def _heard(self) -> Cursors:
        return {repo: self.app.heard[repo] for repo in self.app.repos}

    def _row(self, entry: Entry) -> Row[Line]:
        return self.placed(Row(entry.position, records.cells_of(entry.record), entry.record), entry.repo)

    def _list_held(self) -> None:
        known = ((repo, each) for repo, now in self._now.items() for each in now.requests.values())
        held = sorted(((repo, each) for repo, each in known if each.is_held), key=lambda pair: pair[1].time)
        self._held = []
        for repo, request in held:
            record = structs.asdict(request) | {"kind": "decision", "verdict": "deny", "status": "held"}
            if self._history.search.matches(record):
                cells = [*records.cells_of(record)[:-1], requests.state_of(request)]
                self._held.append(self.placed(Row(request.id, cells, request), repo))
        present = [(repo, session) for repo, now in self._now.items() for session in now.sessions]
        self.sessions.know(present, {request.session for _, request in held})
        self._session_bar.refresh()

    def _read_page(self) -> Growth | None:
        return self._history.read(self.list.cursor, PAGE_SECONDS)

    def _page_read(self, growth: Growth | None) -> None:
        self._history.grow(growth)
        self.show_rows()

    def _progress(self) -> str:
        window = self._history
        if not self.filter.strip():
            return ""
        more = "+" if window.has_older or window.has_newer else ""
        scanning = (
            f"searching {parts.local_time(window.reached, '%d %b %H:%M')}"
            if window.wants_more(self.list.cursor)
            else ""
        )
        return requests.joined(
            f"/{self.filter}", f"{len(window.rows) + len(self._held):,}{more} found", scanning
        )
