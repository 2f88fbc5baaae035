"""The console's frame: bars, tabs, and the journal feed that keeps them current."""

import importlib
import subprocess
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

from textual import events
from textual._styles_cache import StylesCache
from textual.app import ComposeResult, SuspendNotSupported
from textual.binding import Binding
from textual.dom import DOMNode
from textual.message import Message

from ...core.errors import StewardError
from ...core.releases import attendance
from ...core.releases.attendance import Presence
from ...core.repo import Repo
from ...core.text import count
from ..text import visible
from ..widgets import parts
from ..widgets.bars import AlarmBar, KeyBar, StatusBar, TabBar
from ..widgets.detail import Detail
from ..widgets.painter import Painter
from . import outside, preferences, themes
from .feed import Entry, Feed
from .glancing import Glances
from .jobs import explain, in_thread
from .keyboard import OrderlyApp
from .look import Look
from .notices import Notices
from .preferences import Preferences
from .tab import Tab
from .tabs import TABS
lazy from ..widgets.dialogs import Viewer
lazy from . import help

TOASTS_AT_ONCE = 3


class Journalled(Message):
    def __init__(self, entries: list[Entry]) -> None:
        super().__init__()
        self.entries = entries


class StewardApp(OrderlyApp):
    TITLE = "steward"
    TABS = TABS
    CSS_PATH = themes.BUILT_IN / "console.tcss"
    AUTO_FOCUS = None
    ENABLE_COMMAND_PALETTE = False
    NOTIFICATION_TIMEOUT = 4
    BINDINGS = [
        *(
            Binding(str(number), f"open('{name}')", f"Go to {name.title()}", show=False, id=f"tab.{name}")
            for number, name in enumerate(TABS, 1)
        ),
        Binding("right_square_bracket", "cycle(1)", "Next tab", show=False, id="app.next-tab"),
        Binding("left_square_bracket", "cycle(-1)", "Previous tab", show=False, id="app.previous-tab"),
        Binding("question_mark,f1", "help", "Help", id="app.help", tooltip="List the keys of this tab."),
        Binding(
            "ctrl+p,colon",
            "palette",
            "Commands",
            show=False,
            id="app.palette",
            tooltip="Find any action by name.",
        ),
        Binding(
            "at",
            "repository",
            "Repository",
            show=False,
            id="app.repository",
            tooltip="Show one repository, or all.",
        ),
        Binding(
            "exclamation_mark",
            "alarms",
            "Alarms",
            show=False,
            id="app.alarms",
            tooltip="Read what is wrong with the hooks.",
        ),
        Binding(
            "T",
            "theme",
            "Theme",
            show=False,
            id="app.theme",
            tooltip="Choose the colours. The choice is remembered.",
        ),
        Binding(
            "ctrl+r", "reload", "Reload", show=False, id="app.reload", tooltip="Read this tab's data again."
        ),
        Binding(
            "q,ctrl+c,ctrl+q",
            "quit",
            "Quit",
            id="app.quit",
            tooltip="Calls that are held are denied, and go on waiting.",
        ),
    ]

    def __init__(
        self,
        repos: Sequence[Repo],
        *,
        tab: str = "live",
        read_only: str = "",
        theme: str = "",
        note: str = "",
    ) -> None:
        """`read_only` says why nothing may be changed, if that is so. `note` stays in the status line."""
        super().__init__()
        self.all_repos = self.repos = list(repos)
        self.read_only, self.note = read_only, note
        self.tab_name = tab
        self.tabs: dict[str, Tab] = {}
        try:
            self.preferences = preferences.load()
        except StewardError as error:
            self.preferences = Preferences()
            self.notify(str(error), severity="warning")
        self.look = Look(self, theme or self.preferences.theme)
        self.feed = Feed(repos, lambda entries: self.post_message(Journalled(entries)))
        self.heard = self.feed.positions()
        self.glances = Glances(self, repos, self.refresh_bars)
        self.when_ready: Callable[[], object] = lambda: None
        self._notices = Notices(self)
        self._presences: list[Presence] = []
        self._status, self._tab_bar, self._alarm, self._keys = StatusBar(), TabBar(), AlarmBar(), KeyBar()

    @property
    def painter(self) -> Painter:
        return self.look.painter

    def compose(self) -> ComposeResult:
        yield from (self._status, self._tab_bar, self._alarm, self._new_tab(self.tab_name), self._keys)

    def on_ready(self) -> None:
        """What can wait until the first screen is drawn."""
        self.when_ready()
        self.feed.start()
        self.glances.refresh_if_stale()
        self.set_interval(1, self._tick)

    def on_mount(self) -> None:
        for repo in () if self.read_only else self.all_repos:
            try:
                self._presences.append(Presence(repo))
            except OSError as error:
                self.notify(f"Calls will not be held. {explain(error)}", severity="error")
        self.tabs[self.tab_name].opened()

    def on_unmount(self) -> None:
        self.feed.stop()
        for presence in self._presences:
            presence.close()

    async def on_event(self, event: events.Event) -> None:
        if isinstance(event, events.Key | events.MouseDown) and not event.is_forwarded:
            self._attend()
        await super().on_event(event)

    def on_journalled(self, message: Journalled) -> None:
        self.feed.taken()
        self.heard |= {entry.repo: entry.end for entry in message.entries}
        kinds = {str(entry.record["kind"]) for entry in message.entries}
        for tab in self.tabs.values():
            tab.hear(message.entries, kinds)
        self.glances.hear(kinds)
        self._notices.hear(message.entries)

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

    def why_not(self, node: object, action: str) -> str | None:
        if node is self and action == "repository" and len(self.all_repos) == 1:
            return "Only one repository is open. `steward console REPO...` opens several."
        return node.refusal(action) if isinstance(node, Tab) else None

    def label(self, node: object, binding: Binding) -> str:
        return node.label(binding) if isinstance(node, Tab) else binding.description

    async def action_open(self, name: str) -> None:
        if name not in self.tabs:
            await self.screen_stack[0].mount(self._new_tab(name), before=self._keys)
        self.tab_name = name
        self.clear_notifications()
        for each, tab in self.tabs.items():
            tab.display = each == name
        self.tabs[name].opened()
        self.glances.refresh([name])
        self.refresh_bars()

    async def action_cycle(self, step: int) -> None:
        await self.action_open(TABS[(TABS.index(self.tab_name) + step) % len(TABS)])

    def action_reload(self) -> None:
        self.tabs[self.tab_name].reload()
        self.glances.refresh(TABS)

    def action_help(self) -> None:
        self.view(help.screen(self))

    def action_palette(self) -> None:
        self.open_dialog(help.palette(self), self.call_next)

    def action_alarms(self) -> None:
        alarms = [parts.text(("✗ ", "error"), alarm, "\n") for alarm in self.glances.alarms()]
        advice = parts.hint("`steward doctor` tries each hook with a real call.")
        self.view(Detail("Alarms", [*(alarms or ["No alarm is on.\n"]), advice]))

    def action_theme(self) -> None:
        self.look.choose()

    def action_repository(self) -> None:
        def narrow(repos: list[Repo]) -> None:
            self.repos = repos
            self.tabs[self.tab_name].opened()
            self.refresh_bars()

        options = {"All": self.all_repos} | {
            f"{repo.main.name}  {repo.main.parent}": [repo] for repo in self.all_repos
        }
        self.tabs[self.tab_name].choose("Repository", options, narrow, self.repos)

    def refresh_bars(self) -> None:
        self._alarm.display = bool(self.glances.alarms())
        for bar in (self._status, self._tab_bar, self._alarm):
            bar.refresh()

    def notify(self, message: str, **options: Any) -> None:  # pyright: ignore[reportIncompatibleMethodOverride]
        if len(self._notifications) >= TOASTS_AT_ONCE:
            self.clear_notifications()
        if options.get("severity") == "error":
            options.setdefault("timeout", 10)
        options["markup"] = False
        super().notify(visible(message[:600], lines=True), **options)

    def clear_notifications(self) -> None:
        super().clear_notifications()
        # Textual removes each toast but not the widget around it, and those would pile up all day.
        for screen in self.screen_stack:
            screen.query("ToastHolder").remove()

    def write_to_terminal(self, sequence: str) -> None:
        if self._driver and not self.is_headless:
            self._driver.write(sequence)

    def view(self, detail: Detail) -> None:
        self.open_dialog(Viewer(detail))

    def copy(self, text: str) -> None:
        self.copy_to_clipboard(text)
        if not self.is_headless:
            self.run_worker(in_thread(lambda: outside.copy_natively(text)), exit_on_error=False)
        self.notify(f"Copied {count(len(text), 'character')}.", timeout=2)

    def edit(self, path: Path, line: int = 0) -> bool:
        try:
            command = outside.editor_command(self.preferences.editor, path, line)
        except StewardError as error:
            self.notify(str(error), severity="error")
            return False
        with ExitStack() as terminal:
            with suppress(SuspendNotSupported):
                terminal.enter_context(self.suspend())
            subprocess.run(command)
        return True

    def _new_tab(self, name: str) -> Tab:
        module = importlib.import_module(f"..screens.{name}", __package__)
        self.tabs[name] = getattr(module, f"{name.title()}Tab")(name)
        return self.tabs[name]

    def _attend(self) -> None:
        if any(map(attendance.is_away, self.all_repos)):
            for presence in self._presences:
                presence.key_pressed()
            self.glances.refresh(["inbox"])

    def _tick(self) -> None:
        self.tabs[self.tab_name].tick()
        self.glances.refresh_if_stale()
        self.look.reload_if_edited()
        self._notices.tell()
        # Through this cache Textual would keep the drawn lines of the last thousand closed widgets.
        StylesCache.get_inner_outer.cache_clear()
