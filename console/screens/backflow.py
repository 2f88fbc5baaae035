"""The Backflow tab: each change on its way from a service into the hub's wiki."""

import contextlib
from collections.abc import Callable
from typing import TypeVar

from rich.text import Text

from ...core import clock
from ...core.errors import StewardError
from ...core.knowledge.hub import digest, layout, service, status
from ...core.knowledge.hub.progress import Progress
from ...core.repo import Repo
from ..app.list_tab import Change, Column, Detail, ListTab, Row, parts

_STATES = {"PENDING": ("◷", "warning"), "COMMITTED": ("●", "primary"), "ACKED": ("✓", "success")}
_NEXT = {
    "PENDING": "Staged here. The hub does not have it yet.",
    "COMMITTED": "In the hub's signals, waiting for a digest.",
    "ACKED": "Merged into the wiki.",
}

T = TypeVar("T")


class BackflowTab(ListTab[Progress]):
    TITLE = "Changes"
    KINDS = ("backflow", "hub")
    COLUMNS = (
        Column("State"),
        Column("Service"),
        Column("Change"),
        Column("Age", right=True),
        Column("Hash", minor=True),
        Column("Holds, or last error", flex=True),
    )
    EMPTY = (
        "No backflow yet\n"
        "Make a hub with `steward hub init DIR`, join it with `steward hub join DIR --service NAME`,\n"
        "then send what an agent learned with `steward hub push CHANGE`."
    )
    ROWLESS = ("retry", "pull", "digest")
    BINDINGS = [
        Change(
            "s", "retry", "Retry", id="backflow.retry", tooltip="Send every change that is still PENDING."
        ),
        Change("p", "pull", "Pull", id="backflow.pull", tooltip="Ask the hub for news and ACKs."),
        Change(
            "d", "digest", "Digest", id="backflow.digest", tooltip="Merge the waiting signals into the wiki."
        ),
    ]

    def load(self, repo: Repo) -> list[Row[Progress]]:
        if not (layout.joined(repo) or layout.is_hub(repo.root)):
            return []
        return list(map(_row, status.look(repo, fetch=False).changes))

    def describe(self, row: Row[Progress]) -> Detail:
        change = row.value
        pulled = layout.pulled_at(row.repo)
        facts = {
            "State": _journey(change),
            "Last error": change.error and (change.error, "error"),
            "Meaning": "" if change.error else _NEXT[change.state],
            "Since": parts.local_time(change.since),
            "Pages": ", ".join(change.pages),
            "Hash": change.hash,
            "Hub pulled": pulled and f"{clock.age(pulled)} ago",
        }
        content = change.content.as_yaml() if change.content else ""
        body = [parts.heading("Content"), parts.code(content, "yaml")] if content else []
        return Detail(f"{change.service}/{change.change}", [parts.facts(facts), *body], copy=content)

    def why_not(self, action: str) -> str | None:
        if action == "digest" and not self._hubs():
            return "Digest runs in a checkout of the hub. Open one with `steward console HUB`."
        if action == "retry" and not self._services():
            return "Only a service has changes to send."
        if action == "pull" and not (self._services() or self._hubs()):
            return "This repository has joined no hub."
        return None

    def action_retry(self) -> None:
        def said(sent: list[Progress]) -> str:
            left = [each for each in sent if each.state == "PENDING"]
            return (
                f"{left[0].change} is still PENDING: {left[0].error}"
                if left
                else "Nothing is PENDING any more."
            )

        self._for_each(self._services(), service.send, said, "Sending")

    def action_pull(self) -> None:
        def said(acked: list[Progress]) -> str:
            return (
                f"Pulled. Acknowledged: {', '.join(each.change for each in acked)}." if acked else "Pulled."
            )

        self._for_each([*self._services(), *self._hubs()], _pull, said, "Pulling")

    def action_digest(self) -> None:
        def said(done: list[digest.Digest]) -> str:
            taken, waiting = (
                sum(len(each.digested) for each in done),
                sum(len(each.conflicts) for each in done),
            )
            inbox = f" {parts.count(waiting, 'conflict')} in the inbox." if waiting else ""
            return " ".join(
                [f"Digested {parts.count(taken, 'signal')}.{inbox}", *(each.error for each in done)]
            ).strip()

        self._for_each(self._hubs(), lambda repo: [digest.run(repo)], said, "Digesting")

    def _for_each(
        self, repos: list[Repo], work: Callable[[Repo], list[T]], said: Callable[[list[T]], str], busy: str
    ) -> None:
        self.act(lambda: [result for repo in repos for result in work(repo)], said, busy=busy)

    def _hubs(self) -> list[Repo]:
        return [repo for repo in self.app.repos if layout.is_hub(repo.root)]

    def _services(self) -> list[Repo]:
        # A config that cannot be read is reported by `load`.
        with contextlib.suppress(StewardError):
            return [repo for repo in self.app.repos if layout.joined(repo)]
        return []


def _pull(repo: Repo) -> list[Progress]:
    """Bring the news, and return the changes that turn out to be acknowledged."""
    if layout.joined(repo):
        service.pull(repo, seen=True)
    found = status.look(repo)
    if found.error:
        raise StewardError(found.error)
    status.clear_acked(repo, found.changes)
    return [each for each in found.changes if each.staged and each.state == "ACKED"]


def _row(change: Progress) -> Row[Progress]:
    mark, style = ("!", "error") if change.error else _STATES[change.state]
    items = change.content.by_kind().items() if change.content else ()
    holds = ", ".join(item.name for _, listed in items for item in listed[:5])
    cells = [
        (f"{mark} {change.state}", style),
        change.service,
        change.change,
        change.since and clock.age(change.since),
        (change.hash[:8], "muted"),
        (change.error, "error") if change.error else (holds, "muted"),
    ]
    return Row(f"{change.service}/{change.change}", cells, change)


def _journey(change: Progress) -> Text:
    reached = list(_STATES).index(change.state)
    spans = []
    for step, state in enumerate(_STATES):
        done = (f"✓ {state}", "bold success" if step == reached else "success")
        spans += [(" → ", "muted"), done if step <= reached else (f"○ {state}", "muted")]
    return parts.text(*spans[1:], (f"  held: {change.held}" if change.held else "", "error"))
