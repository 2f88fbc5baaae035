"""The console's frame: bars, tabs, and the journal feed that keeps them current."""

import importlib
import subprocess
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeVar

from textual.app import App, ComposeResult, SuspendNotSupported
from textual.binding import Binding
from textual.dom import DOMNode
from textual.message import Message
from textual.screen import Screen

from ...core.errors import StewardError
from ...core.repo import Repo
from ..glances.glance import Figure
from ..text import visible
from ..widgets.bars import AlarmBar, Bar, KeyBar, StatusBar, TabBar
from ..widgets.detail import Detail
from ..widgets.painter import Painter
from . import outside, preferences, themes
from .feed import Entry, Feed
from .glancing import Glances
from .jobs import in_thread
from .tab import Tab

T = TypeVar("T")

TABS = ("live", "inbox", "manifests", "backflow", "ledger", "health", "agents", "metrics")


class Journalled(Message):
    def __init__(self, entries: list[Entry]) -> None:
        super().__init__()
        self.entries = entries


class StewardApp(App[None]):
    TITLE = "steward"
    TABS = TABS
    CSS_PATH = themes.BUILT_IN / "console.tcss"
    AUTO_FOCUS = "Input, OptionList, Pane"
    BINDINGS = [
        *(
            Binding(str(number), f"open('{name}')", name.title(), show=False, id=f"tab.{name}")
            for number, name in enumerate(TABS, 1)
        ),
        Binding("q", "quit", "Quit", id="app.quit"),
    ]

    def __init__(self, repos: Sequence[Repo], *, tab: str = "live", read_only: str = "") -> None:
        """`read_only` says why nothing may be changed, if that is so."""
        super().__init__()
        self.all_repos = self.repos = list(repos)
        self.read_only = read_only
        self.tab_name = tab
        self.tabs: dict[str, Tab] = {}
        self.preferences = preferences.load()
        self.feed = Feed(repos, lambda entries: self.post_message(Journalled(entries)))
        self.glances = Glances(self, repos, TABS, self.refresh_bars)
        colours = themes.load(themes.available()[self.preferences.theme])
        self.painter = Painter(colours.by_role())
        self.register_theme(theme := themes.for_textual(colours))
        self.theme = theme.name

    def compose(self) -> ComposeResult:
        yield from (StatusBar(), TabBar(), AlarmBar(), self._new_tab(self.tab_name), KeyBar())

    def on_mount(self) -> None:
        self.tabs[self.tab_name].opened()
        self.feed.start()
        self.call_after_refresh(self.glances.refresh_if_stale)
        self.set_interval(2, self.glances.refresh_if_stale)

    def on_unmount(self) -> None:
        self.feed.stop()

    def on_journalled(self, message: Journalled) -> None:
        kinds = {str(entry.record["kind"]) for entry in message.entries}
        for tab in self.tabs.values():
            tab.hear(message.entries, kinds)
        self.glances.hear(kinds)

    async def action_open(self, name: str) -> None:
        self.tabs[self.tab_name].display = False
        if name not in self.tabs:
            await self.screen_stack[0].mount(self._new_tab(name), before=-1)
        self.tab_name = name
        self.tabs[name].display = True
        self.tabs[name].opened()
        self.refresh_bars()

    def _new_tab(self, name: str) -> Tab:
        module = importlib.import_module(f"..screens.{name}", __package__)
        self.tabs[name] = getattr(module, f"{name.title()}Tab")(name)
        return self.tabs[name]

    def why_not(self, node: object, action: str) -> str | None:
        return node.refusal(action) if isinstance(node, Tab) else None

    async def run_action(
        self,
        action: Any,
        default_namespace: DOMNode | None = None,
        namespaces: Mapping[str, DOMNode] | None = None,
    ) -> bool:
        if why := self.why_not(default_namespace, action):
            self.notify(why, severity="warning")
            return True
        return await super().run_action(action, default_namespace, namespaces)

    def badge(self, tab: str) -> int:
        return sum(glance.badge for glance in self.glances.by_tab[tab].values())

    def figures(self) -> list[tuple[str, Figure]]:
        return [
            (tab, figure)
            for tab, by_repo in self.glances.by_tab.items()
            for glance in by_repo.values()
            for figure in glance.figures
        ]

    def alarms(self) -> list[str]:
        return []

    def busy(self) -> list[str]:
        return [work for tab in self.tabs.values() for work in tab.busy if work]

    def refresh_bars(self) -> None:
        self.screen_stack[0].query(Bar).refresh()

    def notify(self, message: str, **options: Any) -> None:  # pyright: ignore[reportIncompatibleMethodOverride]
        options["markup"] = False
        super().notify(visible(message[:600], lines=True), **options)

    def open_dialog(self, dialog: Screen[T], then: Callable[[T], object]) -> None:
        def answered(answer: T | None) -> None:
            if answer is not None:
                then(answer)

        self.push_screen(dialog, answered)

    def view(self, detail: Detail) -> None:
        from ..widgets.dialogs import Viewer

        self.push_screen(Viewer(detail))

    def copy(self, text: str) -> None:
        self.copy_to_clipboard(text)
        if not self.is_headless:
            self.run_worker(in_thread(lambda: outside.copy_natively(text)), exit_on_error=False)
        self.notify(f"Copied {len(text):,} characters.", timeout=2)

    def edit(self, path: Path, line: int = 0) -> bool:
        try:
            command = outside.editor_command(self.preferences.editor, path, line)
        except StewardError as error:
            self.notify(str(error), severity="error")
            return False
        try:
            with self.suspend():
                subprocess.run(command)
        except SuspendNotSupported:
            subprocess.run(command)
        return True
