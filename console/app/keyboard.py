"""Keys take effect in the order in which they were pressed, however fast they come."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress

from textual import events
from textual.app import App
from textual.binding import Binding
from textual.screen import Screen

TYPING_SECONDS = 1


class MainScreen(Screen[None], inherit_bindings=False):
    """Without Textual's own use of Ctrl+C, which would keep it from quitting."""

    BINDINGS = [
        Binding("tab", "app.focus_next", "Next pane", show=False, id="pane.next"),
        Binding("shift+tab", "app.focus_previous", "Previous pane", show=False, id="pane.previous"),
    ]


class OrderlyApp(App[None]):
    """Textual sends a key to the focused widget and looks for its binding only when it has bubbled back.

    By then the keys typed after it have gone the same way: the note after `r` would miss its dialog,
    and be taken for commands. So bindings run at once, and each key is finished before the next.
    """

    _opening: Awaitable[object] | None = None

    def get_default_screen(self) -> Screen[None]:
        return MainScreen()

    def open_dialog[T](self, dialog: Screen[T], then: Callable[[T], object] | None = None) -> None:
        """`then` gets the dialog's answer, if there is one."""

        def answered(answer: T | None) -> None:
            if then and answer is not None:
                then(answer)

        self._opening = self.push_screen(dialog, answered)

    async def on_event(self, event: events.Event) -> None:
        if not isinstance(event, events.Key):
            await super().on_event(event)
        elif not event.is_forwarded:
            if opening := self._opening:
                self._opening = None
                await opening
            if active := self.screen.active_bindings.get(event.key):
                await self.run_action(active.binding.action, active.node)
            elif field := self.focused:
                await super().on_event(event)
                typed = asyncio.Event()
                if field.call_later(typed.set):
                    with suppress(TimeoutError):
                        await asyncio.wait_for(typed.wait(), TYPING_SECONDS)
