"""Small windows over a tab. Each is dismissed with its answer, or with None by Esc."""

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Vertical
from textual.content import Content
from textual.screen import ModalScreen
from textual.widget import Widget
from textual.widgets import Input, Static

from ..text import visible
from .bars import KeyBar
from .detail import Detail, DetailPane


class Dialog[T](ModalScreen[T]):
    BINDINGS = [Binding("escape,ctrl+c", "dismiss", "cancel", priority=True)]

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

    def on_mount(self) -> None:
        self.set_focus(next(iter(self.fields()), None))


class Confirm(Dialog[bool]):
    BINDINGS = [Binding("y,enter", "dismiss(True)", "yes"), Binding("n", "dismiss", "no")]


class Ask(Dialog[str]):
    BINDINGS = [Binding("enter", "answer", "OK", priority=True)]

    def __init__(self, title: str, message: str, value: str, placeholder: str, required: bool) -> None:
        super().__init__(title, message)
        self._input = Input(visible(value), visible(placeholder), compact=True, select_on_focus=False)
        self._required = required

    def fields(self) -> list[Widget]:
        return [self._input]

    def action_answer(self) -> None:
        answer = self._input.value.strip()
        if self._required and not answer:
            self._input.placeholder = "This cannot be left empty."
        else:
            self.dismiss(answer)


class Viewer(ModalScreen[None]):
    """Something long, such as evidence, a report or the help."""

    BINDINGS = [
        Binding("escape", "dismiss", "close"),
        Binding("q,enter,question_mark,ctrl+c", "dismiss", show=False),
        Binding("y", "copy", "copy"),
    ]

    def __init__(self, detail: Detail) -> None:
        super().__init__()
        self._pane = DetailPane(detail)

    def compose(self) -> ComposeResult:
        yield self._pane
        yield KeyBar()

    def on_mount(self) -> None:
        self.set_focus(self._pane)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "copy" or bool(self._pane.detail.copy)

    def action_copy(self) -> None:
        self._pane.app.copy(self._pane.detail.copy)
