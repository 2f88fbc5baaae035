"""Small windows over a tab. Each is dismissed with its answer, or with None by Esc."""

from collections.abc import Mapping
from typing import TypeVar

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Vertical
from textual.content import Content
from textual.screen import ModalScreen
from textual.widget import Widget
from textual.widgets import Input, OptionList, Static

from ..text import visible
from .bars import KeyBar
from .detail import Detail, DetailPane

T = TypeVar("T")


class Dialog(ModalScreen[T]):
    BINDINGS = [Binding("escape", "dismiss", "cancel")]

    def __init__(self, title: str, message: str = "") -> None:
        super().__init__()
        self._title, self._message = title, message

    def fields(self) -> list[Widget]:
        return []

    def compose(self) -> ComposeResult:
        with Vertical() as box:
            box.border_title = Content(visible(self._title))
            if self._message:
                yield Static(Content(visible(self._message[:2000], lines=True)))
            yield from self.fields()
            yield KeyBar()


class Confirm(Dialog[bool]):
    BINDINGS = [Binding("y", "dismiss(True)", "yes"), Binding("n", "dismiss", "no")]


class Ask(Dialog[str]):
    BINDINGS = [Binding("enter", "answer", "OK", priority=True)]

    def __init__(self, title: str, message: str, value: str, placeholder: str, required: bool) -> None:
        super().__init__(title, message)
        self._input = Input(visible(value), visible(placeholder), compact=True, select_on_focus=False)
        self._required = required

    def fields(self) -> list[Widget]:
        return [self._input]

    async def action_answer(self) -> None:
        # Keys that were typed or pasted just before Enter are still in the field's queue.
        self._input.call_later(self._answer)

    def _answer(self) -> None:
        answer = self._input.value.strip()
        if self._required and not answer:
            self._input.placeholder = "This cannot be left empty."
        elif self.is_active:
            self.dismiss(answer)


class Choose(Dialog[T]):
    BINDINGS = [
        Binding("enter", "answer", "choose", priority=True),
        Binding("j", "move(1)", show=False),
        Binding("k", "move(-1)", show=False),
    ]

    def __init__(self, title: str, options: Mapping[str, T], current: T | None = None) -> None:
        super().__init__(title)
        self._values = list(options.values())
        self._list = OptionList(*(Content(visible(label)) for label in options), compact=True)
        self._list.highlighted = self._values.index(current) if current in self._values else 0

    def fields(self) -> list[Widget]:
        return [self._list]

    def action_move(self, step: int) -> None:
        self._list.highlighted = ((self._list.highlighted or 0) + step) % len(self._values)

    def action_answer(self) -> None:
        self._list.call_later(self._list.action_select)

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        self.dismiss(self._values[event.option_index])


class Viewer(ModalScreen[None]):
    """Something long, such as evidence, a report or the help."""

    BINDINGS = [Binding("escape,q,enter,question_mark", "dismiss", "close"), Binding("y", "copy", "copy")]

    def __init__(self, detail: Detail) -> None:
        super().__init__()
        self._pane = DetailPane()
        self._pane.show(detail)

    def compose(self) -> ComposeResult:
        yield self._pane
        yield KeyBar()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "copy" or bool(self._pane.detail.copy)

    def action_copy(self) -> None:
        self._pane.app.copy(self._pane.detail.copy)
