"""What every tab stands on: loading off the UI thread, actions, and dialogs."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from pathlib import Path
from typing import Any, ClassVar

from textual.binding import Binding
from textual.widget import Widget

from ...core import store
from ...core.repo import Repo
from ..widgets.detail import Detail
from .feed import Entry
from .jobs import Repeated, explain, in_thread
lazy from ..widgets.dialogs import Ask, Confirm
lazy from ..widgets.menus import Choose
lazy from .application import StewardApp


class Change(Binding):
    """A key that changes something on disk, and so is off in a read-only console."""


def bindings_of(kind: type) -> list[Binding]:
    """As they were declared. Textual's own copies are all plain Bindings, one for each key."""
    declared = (each for base in kind.__mro__ for each in vars(base).get("BINDINGS", ()))
    ours = [each for each in declared if isinstance(each, Binding) and each.id]
    return sorted(ours, key=lambda each: not isinstance(each, Change))


class Tab(Widget):
    app: StewardApp  # pyright: ignore[reportIncompatibleVariableOverride]

    # The kinds of journal record after which the tab loads again.
    KINDS: ClassVar[Sequence[str]] = ()
    # While it is open it also loads this often, for files that change with no record.
    REFRESH_SECONDS: ClassVar[float] = 30

    def __init__(self, name: str) -> None:
        super().__init__(id=name)
        self._loading = Repeated(self, self._load_all, self._loaded, rest=0.1)
        self.busy: list[str] = []
        self.problems: list[str] = []

    def load(self, repo: Repo) -> Any:
        """Read what the tab shows for one repository. Runs in a thread, so it touches no widget."""
        raise NotImplementedError

    def show(self, loaded: dict[Repo, Any]) -> None:
        """Draw what `load` gave. A repository for which it raised is missing, and is in `problems`."""
        raise NotImplementedError

    def why_not(self, action: str) -> str | None:
        """Why an action cannot be taken now. Its key then says so, and leaves the key bar."""
        return None

    @property
    def repo(self) -> Repo:
        return self.app.repos[0]

    def reload(self) -> None:
        if self.display:
            self._loading.request()

    def hear(self, entries: list[Entry], kinds: set[str]) -> None:
        if not kinds.isdisjoint(self.KINDS):
            self.reload()

    def label(self, binding: Binding) -> str:
        """What the key bar calls a key, which may depend on the selection."""
        return binding.description

    def tick(self) -> None:
        """Called each second while the tab is open."""

    def subject(self) -> Hashable:
        """What an action would act on."""

    def opened(self) -> None:
        self.reload()
        self.screen.set_focus(next((child for child in self.query("*") if child.focusable), None))

    def refusal(self, action: str) -> str | None:
        changes = (each.action for each in bindings_of(type(self)) if isinstance(each, Change))
        return self.app.read_only if self.app.read_only and action in changes else self.why_not(action)

    def act[T](
        self,
        work: Callable[[], T],
        done: str | Callable[[T], object] = "",
        *,
        busy: str = "",
    ) -> None:
        """Run an action in a thread, then load again. An error becomes a toast.

        `done` is a toast's text, or a function that takes the result on the UI thread and may return one.
        `busy` is shown beside the tabs meanwhile, and keeps the same action from starting twice.
        """
        if busy and busy in self.busy:
            self.app.notify(f"Still at it: {busy}", severity="warning")
            return
        self.busy.append(busy)
        self.app.refresh_bars()
        self.run_worker(self._act(work, done, busy))

    def ask(
        self,
        title: str,
        then: Callable[[str], object],
        *,
        message: str = "",
        value: str = "",
        placeholder: str = "",
        required: bool = False,
    ) -> None:
        """Ask for a line of text. As with each dialog, `then` is not called after Esc."""
        self.app.open_dialog(Ask(title, message, value, placeholder, required), then)

    def confirm(self, title: str, message: str, then: Callable[[], object]) -> None:
        self.app.open_dialog(Confirm(title, message), lambda _: then())

    def choose[T](
        self, title: str, options: Mapping[str, T], then: Callable[[T], object], current: T | None = None
    ) -> None:
        self.app.open_dialog(Choose(title, options, current), then)

    def view(self, detail: Detail) -> None:
        self.app.view(detail)

    def edit(self, path: Path, line: int = 0, then: Callable[[], object] | None = None) -> None:
        """Open a file in the person's editor. `then` runs when they are back."""
        if self.app.edit(path, line):
            self.reload()
            if then:
                then()

    def on_mount(self) -> None:
        self.set_interval(self.REFRESH_SECONDS, self.reload)

    async def _act[T](self, work: Callable[[], T], done: str | Callable[[T], object], busy: str) -> None:
        try:
            result = await in_thread(work, finish=True)
        except Exception as error:
            self.app.notify(explain(error), severity="error")
        else:
            message = done(result) if callable(done) else done
            if message and isinstance(message, str):
                self.app.notify(message)
        self.busy.remove(busy)
        self.app.refresh_bars()
        self.app.glances.refresh([str(self.id)])
        self.reload()

    def _load_all(self) -> tuple[dict[Repo, Any], list[str]]:
        loaded, problems = {}, []
        for repo in self.app.repos:
            try:
                store.settle(repo)
                loaded[repo] = self.load(repo)
            except Exception as error:
                named = f"{repo.main.name}: " if len(self.app.repos) > 1 else ""
                problems.append(named + explain(error))
        return loaded, problems

    def _loaded(self, outcome: tuple[dict[Repo, Any], list[str]]) -> None:
        loaded, self.problems = outcome
        self.show(loaded)
        self.refresh_bindings()
