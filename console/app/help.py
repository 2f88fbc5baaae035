"""The help screen and the command palette, both made from the key bindings."""

from collections.abc import Callable
from functools import partial

from rich.console import RenderableType
from rich.table import Table
from textual.binding import Binding
from textual.dom import DOMNode

from ..widgets import parts
from ..widgets.detail import Detail
from ..widgets.menus import Palette
from ..widgets.pane import Pane
from ..widgets.rows import Row
from . import preferences, themes
from .keyboard import MainScreen
from .tab import Change, bindings_of
lazy from .application import StewardApp


def screen(app: StewardApp) -> Detail:
    tab = app.tabs[app.tab_name]
    general = [each for each in bindings_of(type(app)) if not str(each.id).startswith("tab.")]
    digits = Binding(
        f"1-{len(app.TABS)}", "", "Open a tab", tooltip=", ".join(name.title() for name in app.TABS)
    )
    sections = {
        app.tab_name.title(): bindings_of(type(tab)),
        "Moving": [*bindings_of(Pane), *bindings_of(MainScreen)],
        "Everywhere": [digits, *general],
    }
    body: list[RenderableType] = []
    for title, bindings in sections.items():
        body += [parts.heading(title) if body else parts.text((title, "bold primary")), _keys(app, bindings)]
    places = {"Settings": preferences.path(), "Your themes": themes.user_folder()}
    return Detail("Keys", [*body, parts.heading("Files"), parts.facts(places)])


def palette(app: StewardApp) -> Palette[Callable[[], object]]:
    """This tab's actions that can be taken now, then the console's own."""
    tab = app.tabs[app.tab_name]
    subject = tab.subject()

    async def run(node: DOMNode, binding: Binding) -> None:
        if isinstance(binding, Change) and tab.subject() != subject:
            app.notify("The selection changed while the palette was open.", severity="warning")
        else:
            await app.run_action(binding.action, node)

    rows: list[Row[Callable[[], object]]] = []
    for node in (tab, app):
        for binding in bindings_of(type(node)):
            if binding.id != "app.palette" and not app.why_not(node, binding.action):
                key = _names(app, binding).split()[0]
                cells = [binding.description, (key, "bold accent"), (binding.tooltip, "muted")]
                rows.append(Row(binding.id, cells, partial(run, node, binding)))
    for name in themes.available():
        rows.append(Row(name, [f"Theme: {name}", "", ""], partial(app.look.keep, name)))
    return Palette(rows)


def _keys(app: StewardApp, bindings: list[Binding]) -> Table:
    grid = Table.grid(padding=(0, 2))
    grid.add_column(style="bold accent", no_wrap=True)
    grid.add_column(no_wrap=True)
    grid.add_column(style="muted")
    for binding in bindings:
        grid.add_row(*map(parts.text, (_names(app, binding), binding.description, binding.tooltip)))
    return grid


def _names(app: StewardApp, binding: Binding) -> str:
    return " ".join(app.get_key_display(binding.with_key(key)) for key in binding.key.split(","))
