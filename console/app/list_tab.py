"""A tab made of a list that can be filtered, and a pane that shows the selected row in full."""

from collections.abc import Hashable, Iterable, Sequence
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Container

from ...core.repo import Repo
from ..widgets import parts
from ..widgets.columns import Column
from ..widgets.detail import Detail, DetailPane, Drawing
from ..widgets.pane import Pane
from ..widgets.rows import Row, RowList
from . import query
from .jobs import Repeated, explain
from .tab import Change, Tab
lazy from ..widgets.filter_bar import FilterBar

__all__ = ["Binding", "Change", "Column", "Detail", "ListTab", "Row", "parts"]


SIDE_BY_SIDE_WIDTH = 160
DESCRIBE_AFTER_SECONDS = 0.06


class ListTab[T](Tab):
    TITLE: ClassVar[str] = ""
    COLUMNS: ClassVar[Sequence[Column]] = ()
    # A headline, then lines that say how to fill the tab, with commands in `backticks`.
    EMPTY: ClassVar[str] = ""
    # The actions that work with no row selected.
    ROWLESS: ClassVar[Sequence[str]] = ()
    # Whether a wide terminal puts the details beside a long list. Otherwise they get its whole width.
    SIDE_BY_SIDE: ClassVar[bool] = True
    FILTER_HINT: ClassVar[str] = "words that must occur, or !must not"

    BINDINGS = [
        Binding(
            "enter", "zoom", "Open", show=False, id="list.open", tooltip="Give the details the whole tab."
        ),
        Binding(
            "slash", "filter", "Filter", id="list.filter", tooltip="Narrow the list. !word leaves rows out."
        ),
        Binding("y", "copy", "Copy", show=False, id="list.copy", tooltip="Copy the whole value."),
        Binding("J", "read(3)", "Details down", show=False, id="list.read-on"),
        Binding("K", "read(-3)", "Details up", show=False, id="list.read-back"),
        Binding("escape", "back", "Back", id="list.back", tooltip="Close the details, or clear the filter."),
    ]

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.rows: list[Row[T]] = []
        self.filter = ""
        self._several = len(self.app.all_repos) > 1
        self.list = self.make_list([Column("Repo", 16), *self.COLUMNS] if self._several else self.COLUMNS)
        self.list.empty = "Loading…"
        self.list.when_moved, self.list.when_opened = self.moved, self.action_zoom
        self.detail = DetailPane(id="detail")
        self._describing = Repeated(self, self._describe_selected, self._described)
        self._to_describe: Row[T] | None = None

    def load(self, repo: Repo) -> Iterable[Row[T]]:
        """One repository's rows, as a list. Runs in a thread."""
        raise NotImplementedError

    def describe(self, row: Row[T]) -> Detail:
        """All about one row. Runs in a thread, so it may read files and start git."""
        raise NotImplementedError

    @property
    def selected(self) -> Row[T]:
        """The selected row. Actions that are not in ROWLESS run only when there is one."""
        return self.list.rows[self.list.cursor]

    @property
    def repo(self) -> Repo:
        return self.selected.repo if self.list.rows else super().repo

    def make_list(self, columns: Sequence[Column]) -> RowList[T]:
        return RowList(self.TITLE, columns)

    def compose(self) -> ComposeResult:
        yield Container(self.list, self.detail, id="panes")

    def opened(self) -> None:
        self.reload()
        self._focus_pane()

    def show(self, loaded: dict[Repo, Iterable[Row[T]]]) -> None:
        self.rows = self.ordered([self.placed(row, repo) for repo, rows in loaded.items() for row in rows])
        self.show_rows()

    def ordered(self, rows: list[Row[T]]) -> list[Row[T]]:
        return rows

    def subject(self) -> Hashable:
        return self.selected.identity if self.list.rows else None

    def placed(self, row: Row[T], repo: Repo) -> Row[T]:
        cells = [(repo.main.name, "muted"), *row.cells] if self._several else row.cells
        return Row(row.key, cells, row.value, repo)

    def show_rows(self) -> None:
        wanted = query.terms(self.filter)
        shown = [row for row in self.rows if query.matches(wanted, row.text)] if wanted else self.rows
        self.list.empty = self.empty_text()
        self.list.show(shown)
        found = f"/{self.filter} · {len(shown):,} of {len(self.rows):,}" if wanted else ""
        self.list.caption(self.list_title(), found or self.problem_line())
        self.fit_panes()
        self.selection_changed()

    def list_title(self) -> str:
        return f"{self.TITLE} · {len(self.rows):,}" if self.rows else self.TITLE

    def problem_line(self) -> str:
        """A repository that cannot be read stays in sight below the rows of those that can."""
        return f"✗ {' '.join(self.problems)}" if self.problems and self.list.rows else ""

    def empty_text(self) -> str:
        if self.problems:
            return "✗ This tab cannot be loaded\n" + "\n".join(self.problems)
        return (
            f"Nothing matches {self.filter}\n`Esc` clears the filter." if self.filter.strip() else self.EMPTY
        )

    def fit_panes(self) -> None:
        """A short list stands above the details, where it has room for every column."""
        wanted, most = len(self.rows) + 3, self.size.height * 45 // 100
        wide = self.SIDE_BY_SIDE and self.size.width >= SIDE_BY_SIDE_WIDTH and wanted > most
        self.set_class(wide, "wide")
        self.set_class(not self.list.rows, "empty")
        self.list.styles.height = "1fr" if wide or not self.list.rows else max(4, min(wanted, most))
        if not self.list.rows and self.has_class("zoomed"):
            self.action_zoom()

    def selection_changed(self, *, by_hand: bool = False) -> None:
        self._to_describe = self.list.selected
        # Rows that arrive are drawn first, and their details after.
        self._describing.request(after=0 if by_hand else DESCRIBE_AFTER_SECONDS)
        if by_hand:
            self.refresh_bindings()

    def moved(self) -> None:
        self.selection_changed(by_hand=True)

    def filter_changed(self) -> None:
        self.show_rows()
        self.selection_changed(by_hand=True)

    def refusal(self, action: str) -> str | None:
        name = action.partition("(")[0]
        if name in ("filter", "back"):
            return None
        return super().refusal(action) if self.list.rows or name in self.ROWLESS else "Nothing is selected."

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if not isinstance(self.screen.focused, Pane | None):
            return False
        return (
            action != "back" or bool(self.filter or self.list.marked) or self.screen.focused is not self.list
        )

    def action_zoom(self) -> None:
        self.toggle_class("zoomed")
        self._focus_pane()

    def action_read(self, lines: int) -> None:
        self.detail.action_move(lines)

    def action_copy(self) -> None:
        current = self.detail.key == self.selected.identity
        self.app.copy((current and self.detail.detail.copy) or self.selected.text)

    async def action_filter(self) -> None:
        self.remove_class("zoomed")
        if not self.query(FilterBar):
            await self.mount(FilterBar(self.FILTER_HINT, self.set_filter, self._focus_pane))
        bar = self.query_one(FilterBar)
        bar.value, bar.cursor_position, bar.display = self.filter, len(self.filter), True
        self.screen.set_focus(bar)

    def action_back(self) -> None:
        if self.screen.focused is not self.list:
            self.remove_class("zoomed")
            self._focus_pane()
        elif self.list.marked:
            self.list.marked.clear()
            self.show_rows()
        else:
            self.set_filter("")

    def set_filter(self, text: str) -> None:
        if text != self.filter:
            self.filter = text
            self.filter_changed()

    def on_resize(self) -> None:
        self.fit_panes()

    def _focus_pane(self) -> None:
        self.screen.set_focus(self.detail if self.has_class("zoomed") else self.list)

    def _describe_selected(self) -> tuple[Drawing, Hashable]:
        row, painter = self._to_describe, self.app.painter
        key = row.identity if row else None
        try:
            return self.detail.prepare(self.describe(row) if row else Detail(), painter, key), key
        except Exception as error:
            failure = Detail("This cannot be shown", [parts.text((explain(error), "error"))])
            return self.detail.prepare(failure, painter, key), key

    def _described(self, outcome: tuple[Drawing, Hashable]) -> None:
        self.detail.show(*outcome)
        self.refresh_bindings()
