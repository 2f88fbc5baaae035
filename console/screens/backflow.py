"""The Backflow tab: each change on its way from a service into the hub's wiki."""

from typing import NamedTuple

from rich.text import Text

from ...core import clock, config
from ...core import repo as repos
from ...core.errors import StewardError
from ...core.knowledge.hub import digest, layout, service, status
from ...core.knowledge.hub.progress import Progress
from ...core.repo import Repo
from ...core.text import count
from ..app.list_tab import Change, Column, Detail, ListTab, Row, parts

_STATES = {"PENDING": ("◷", "warning"), "COMMITTED": ("●", "primary"), "ACKED": ("✓", "success")}
_NEXT = {
    "PENDING": "Staged here. The hub does not have it yet.",
    "COMMITTED": "In the hub's signals, waiting for a digest.",
    "ACKED": "Merged into the wiki.",
}


class Role(NamedTuple):
    is_service: bool = False
    hub: Repo | None = None  # the repository itself, or a service's hub if that is a checkout on this machine


class BackflowTab(ListTab[Progress]):
    TITLE = "Changes"
    KINDS = ("backflow", "hub")
    COLUMNS = (
        Column("State"),
        Column("Service"),
        Column("Change"),
        Column("Age", right=True),
        Column("Hash", minor=True),
        Column("Content, or last error", flex=True),
    )
    EMPTY = (
        "No backflow yet\n"
        "`steward hub init DIR` makes a hub for what your services learn.\n"
        "`steward hub join DIR --service NAME` joins it.\n"
        "`steward hub push CHANGE` sends it what an agent learned."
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

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self._roles: dict[Repo, Role] = {}

    def load(self, repo: Repo) -> list[Row[Progress]]:
        role = self._roles[repo] = _role_of(repo)
        return list(map(_row, status.look(repo, fetch=False).changes)) if any(role) else []

    def empty_text(self) -> str:
        if self.filter or self.problems or not (self._services() or self._hubs()):
            return super().empty_text()
        return (
            "No backflow yet\n"
            "In a service, `steward hub push CHANGE` sends what an agent learned.\n"
            "`p` asks the hub for news."
        )

    def describe(self, row: Row[Progress]) -> Detail:
        change = row.value
        pulled = layout.pulled_at(row.repo)
        facts = {
            "State": _journey(change),
            "Error": change.error and (change.error, "error"),
            "Meaning": "" if change.error else _NEXT[change.state],
            "Since": parts.local_time(change.since),
            "Pages": ", ".join(change.pages),
            "Hash": change.hash,
            "Pulled": pulled and f"{clock.age(pulled)} ago",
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

        services = self._services()
        self.act(lambda: [change for repo in services for change in service.send(repo)], said, busy="Sending")

    def action_pull(self) -> None:
        def said(acked: list[Progress]) -> str:
            return (
                f"Pulled. Acknowledged: {', '.join(each.change for each in acked)}." if acked else "Pulled."
            )

        members = [repo for repo in self.app.repos if any(self._roles.get(repo, ()))]
        self.act(lambda: [change for repo in members for change in _pull(repo)], said, busy="Pulling")

    def action_digest(self) -> None:
        hubs = self._hubs()
        services = [repo for repo in self._services() if self._roles[repo].hub]

        def work() -> str:
            done = [digest.run(hub) for hub in hubs]
            for repo in services:
                _pull(repo)
            said = [f"Digested {count(sum(len(each.digested) for each in done), 'signal')}."]
            if conflicts := sum(len(each.conflicts) for each in done):
                said.append(f"The hub's inbox holds {count(conflicts, 'conflict')}.")
            return " ".join([*said, *(each.error for each in done if each.error)])

        self.act(work, str, busy="Digesting")

    def _hubs(self) -> list[Repo]:
        roles = (self._roles.get(repo, Role()) for repo in self.app.repos)
        return list(dict.fromkeys(role.hub for role in roles if role.hub))

    def _services(self) -> list[Repo]:
        return [repo for repo in self.app.repos if self._roles.get(repo, Role()).is_service]


def _role_of(repo: Repo) -> Role:
    url = config.load(repo).hub.url
    folder = (repo.main / url.removeprefix("file://")).resolve() if url else repo.root
    return Role(bool(url), repos.at(folder) if layout.is_hub(folder) else None)


def _pull(repo: Repo) -> list[Progress]:
    """Bring the news, and return the changes that turn out to be acknowledged."""
    if layout.joined(repo):
        service.pull(repo, seen=True)
    found = status.look(repo)
    if found.error:
        raise StewardError(found.error)
    status.clear_acked(repo, found.changes)
    return [each for each in found.changes if each.staged and each.state == "ACKED"]


def _state(change: Progress) -> tuple[str, str]:
    mark, style = ("!", "error") if change.error else _STATES[change.state]
    return f"{mark} {change.state}", style


def _row(change: Progress) -> Row[Progress]:
    items = change.content.by_kind().items() if change.content else ()
    holds = ", ".join(dict.fromkeys(item.name for _, listed in items for item in listed[:5]))
    cells = [
        _state(change),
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
        if step == reached:
            words, style = _state(change)
            shown = words, f"bold {style}"
        else:
            shown = (f"✓ {state}", "success") if step < reached else (f"○ {state}", "muted")
        spans += [(" → ", "muted"), shown]
    return parts.text(*spans[1:], (f"  held: {change.held}" if change.held else "", "error"))
