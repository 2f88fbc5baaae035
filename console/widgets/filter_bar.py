"""The line in which a filter is typed."""

import asyncio
from collections.abc import Callable

from textual.binding import Binding
from textual.widgets import Input

# Fast typing starts one search, not one for each letter.
PAUSE_SECONDS = 0.05


class FilterBar(Input):
    BINDINGS = [
        Binding("enter", "keep", "Keep the filter"),
        Binding("down,up,tab", "keep", show=False),
        Binding("escape,ctrl+c", "cancel", "Clear it"),
    ]

    def __init__(self, hint: str, changed: Callable[[str], object], closed: Callable[[], object]) -> None:
        super().__init__(placeholder=hint, compact=True, select_on_focus=False, max_length=200)
        self.cursor_blink = False
        self._when_changed, self._when_closed = changed, closed

    def on_input_changed(self) -> None:
        self.run_worker(self._report_after_pause, exclusive=True)

    async def _report_after_pause(self) -> None:
        await asyncio.sleep(PAUSE_SECONDS)
        if self.display:
            self._when_changed(self.value)

    def on_blur(self) -> None:
        # The terminal losing focus blurs the field too, and typing goes on afterwards.
        if self.app.app_focus and self.screen.focused is not self:
            self.display = False

    def action_keep(self) -> None:
        self._when_changed(self.value)
        self._when_closed()
        self.display = False

    def action_cancel(self) -> None:
        self.value = ""
        self.action_keep()
