"""The theme in use: chosen live, remembered, and reloaded when its file is saved."""

from ...core import documents, files
from ...core.errors import StewardError
from ..widgets.painter import Painter
from . import preferences, themes
from .jobs import explain
lazy from ..widgets.menus import Choose
lazy from .application import StewardApp


class Look:
    def __init__(self, app: StewardApp, name: str) -> None:
        self._app = app
        self.name = themes.DEFAULT
        self._file, self._fingerprint = themes.BUILT_IN / f"{self.name}.yaml", None
        if not self.use(name):
            self._apply(themes.load(themes.BUILT_IN / f"{themes.DEFAULT}.yaml"))

    def use(self, name: str) -> bool:
        """A theme that cannot be read is reported, and the last good one stays."""
        known = themes.available()
        try:
            if name not in known:
                raise StewardError(f"There is no theme {name!r}.", documents.suggestion(name, list(known)))
            self.name, self._file, self._fingerprint = name, known[name], files.fingerprint(known[name])
            self._apply(themes.load(self._file))
        except StewardError as error:
            self._app.notify(str(error), severity="warning", timeout=10)
            return False
        return True

    def reload_if_edited(self) -> None:
        if self._fingerprint and files.fingerprint(self._file) not in (None, self._fingerprint):
            self.use(self.name)

    def choose(self) -> None:
        """Each theme is tried on as the cursor reaches it."""
        before = self.name
        dialog = Choose(
            "Theme",
            {name: name for name in themes.available()},
            before,
            preview=lambda name: self.use(name or before),
        )
        self._app.open_dialog(dialog, self.keep)

    def keep(self, name: str) -> None:
        try:
            if self.use(name):
                preferences.remember_theme(name)
        except (StewardError, OSError) as error:
            self._app.notify(f"The theme is not remembered. {explain(error)}", severity="warning")

    def _apply(self, colours: themes.Colours) -> None:
        self.painter = Painter(colours.by_role())
        self._app.register_theme(theme := themes.for_textual(colours))
        self._app.theme = theme.name
