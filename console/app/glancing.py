"""Keeps the badges and the status line up to date, off the UI thread."""

import importlib
import time
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from types import ModuleType

from textual.dom import DOMNode

from ...core import store
from ...core.repo import Repo
from ..glances.glance import Figure, Glance
from .jobs import Repeated, explain
from .tabs import GLANCED

# Files also change with no record, and ages grow.
STALE_SECONDS = 60
HOOKS_STALE_SECONDS = 10
# However busy the journal is, a tab is looked at no more often. The inbox is, five times as often.
REST_SECONDS = 1


class Glances:
    def __init__(self, node: DOMNode, repos: Sequence[Repo], changed: Callable[[], object]) -> None:
        self.by_tab: dict[str, dict[Repo, Glance]] = {tab: {} for tab in GLANCED}
        self._repos = repos
        self._changed = changed
        self._modules: dict[str, ModuleType] = {}
        self._due: dict[str, float] = dict.fromkeys(GLANCED, 0.0)
        self._jobs = {
            tab: Repeated(
                node,
                partial(self._look, tab),
                partial(self._keep, tab),
                rest=REST_SECONDS / (5 if tab == "inbox" else 1),
            )
            for tab in GLANCED
        }

    def refresh(self, tabs: Iterable[str]) -> None:
        for tab in (tab for tab in tabs if tab in GLANCED):
            self._due[tab] = time.monotonic() + (HOOKS_STALE_SECONDS if tab == "live" else STALE_SECONDS)
            self._jobs[tab].request()

    def hear(self, kinds: set[str]) -> None:
        self.refresh([tab for tab, module in list(self._modules.items()) if kinds & set(module.KINDS)])

    def refresh_if_stale(self) -> None:
        now = time.monotonic()
        self.refresh([tab for tab, due in self._due.items() if due <= now])

    def badge(self, tab: str) -> int:
        return sum(glance.badge for glance in self.by_tab.get(tab, {}).values())

    def figures(self, shown: Sequence[Repo]) -> list[tuple[str, Figure]]:
        """Each with its tab. All of a repository that is shown alone, and of others what needs a person."""
        return [
            (tab, figure if [repo] == shown else figure._replace(text=self._named(repo, figure.text)))
            for tab, by_repo in self.by_tab.items()
            for repo, glance in by_repo.items()
            for figure in glance.figures
            if [repo] == shown or figure.needs_a_person
        ]

    def alarms(self) -> list[str]:
        return [
            self._named(repo, alarm)
            for repo, glance in self.by_tab["live"].items()
            for alarm in glance.alarms
        ]

    def _named(self, repo: Repo, text: str) -> str:
        return text if len(self._repos) == 1 else f"{repo.main.name}: {text}"

    def _look(self, tab: str) -> dict[Repo, Glance]:
        module = self._modules[tab] = importlib.import_module(f"..glances.{tab}", __package__)
        return {repo: _guarded(module, tab, repo) for repo in self._repos}

    def _keep(self, tab: str, glances: dict[Repo, Glance]) -> None:
        if glances != self.by_tab[tab]:
            self.by_tab[tab] = glances
            self._changed()


def _guarded(module: ModuleType, tab: str, repo: Repo) -> Glance:
    try:
        store.settle(repo)
        return module.glance(repo)
    except Exception as error:
        # Other tabs say what is wrong when they are opened. With the hooks, nobody may have to ask.
        return (
            Glance(alarms=[explain(error)])
            if tab == "live"
            else Glance(figures=[Figure(f"{tab} ✗", "error")])
        )
