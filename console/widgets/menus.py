"""Dialogs that offer a list: a few choices, or every command."""

from collections.abc import Callable, Mapping, Sequence

from textual.binding import Binding
from textual.fuzzy import Matcher
from textual.widget import Widget
from textual.widgets import Input

from .columns import Column, plain
from .dialogs import Dialog
from .rows import Row, RowList

MOST_ROWS = 14


class Menu[T](Dialog[T]):
    BINDINGS = [Binding("enter", "answer", "choose", priority=True)]

    def __init__(self, title: str, columns: Sequence[Column], rows: Sequence[Row[T]]) -> None:
        super().__init__(title)
        self.list = RowList[T]("", columns, header=False, id="options")
        self.list.styles.height = max(1, min(len(rows), MOST_ROWS))
        self.list.rows = rows
        self.list.when_opened = self.action_answer

    def fields(self) -> list[Widget]:
        return [self.list]

    def action_answer(self) -> None:
        if self.list.selected:
            self.dismiss(self.list.selected.value)


class Choose[T](Menu[T]):
    BINDINGS = [Binding("escape,ctrl+c", "cancel", "cancel", priority=True)]

    def __init__(
        self,
        title: str,
        options: Mapping[str, T],
        current: T | None = None,
        preview: Callable[[T | None], object] = lambda _: None,
    ) -> None:
        """`preview` gets each option that the cursor reaches, and None after Esc."""
        rows = [Row(label, [label], value) for label, value in options.items()]
        super().__init__(title, [Column("", flex=True)], rows)
        self._preview = preview
        self.list.cursor = next((index for index, row in enumerate(rows) if row.value == current), 0)
        self.list.when_moved = lambda: rows and preview(rows[self.list.cursor].value)

    def action_cancel(self) -> None:
        self._preview(None)
        self.dismiss()


class Palette[T](Menu[T]):
    """Rows hold a name, its keys and what it does."""

    BINDINGS = [
        Binding("down,ctrl+n,tab", "move(1)", show=False, priority=True),
        Binding("up,ctrl+p", "move(-1)", show=False, priority=True),
    ]

    def __init__(self, rows: Sequence[Row[T]]) -> None:
        super().__init__("Commands", [Column(""), Column("", 8), Column("", flex=True)], rows)
        self._commands, self._typed = rows, ""
        self._input = Input(placeholder="Type an action, a tab or a theme", compact=True, max_length=40)
        self.list.can_focus, self.list.empty = False, "No such command"

    def fields(self) -> list[Widget]:
        return [self._input, self.list]

    def on_input_changed(self) -> None:
        if (typed := self._input.value.strip().lower()) != self._typed:
            self._typed, matcher = typed, Matcher(typed)

            def score(row: Row[T]) -> float:
                name = plain(row.cells[0]).lower()
                if typed in name:
                    return 2000 if name.startswith(typed) else 1000
                return matcher.match(name)

            self.list.rows = sorted(filter(score, self._commands), key=score, reverse=True)
            self.list.place(0)

    def action_move(self, step: int) -> None:
        self.on_input_changed()
        self.list.action_move(step)

    def action_answer(self) -> None:
        self.on_input_changed()
        super().action_answer()
