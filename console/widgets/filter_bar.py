"""The line in which a filter is typed."""

from textual.binding import Binding
from textual.widgets import Input


class FilterBar(Input):
    BINDINGS = [Binding("escape", "cancel", "Clear"), Binding("enter,down,up", "submit", "Keep the filter")]

    def __init__(self, hint: str) -> None:
        super().__init__(placeholder=hint, compact=True, select_on_focus=False, max_length=200)
        self.cursor_blink = False

    async def action_cancel(self) -> None:
        self.value = ""
        await self.action_submit()
