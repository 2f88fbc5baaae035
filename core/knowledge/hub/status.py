"""Where backflow stands: a service's own changes, or in the hub everybody's."""

import contextlib

from msgspec import Struct

from ... import config, locks
from ...errors import StewardError
from ...repo import Repo
from . import checkout as checkouts
from . import clone, layout, progress, service, staging
from .checkout import Checkout
from .progress import Progress

_ORDER = {"PENDING": 0, "COMMITTED": 1, "ACKED": 2}


class Status(Struct):
    hub: str
    service: str | None  # None in the hub itself
    behind: bool = False
    commits_behind: int = 0
    pulled_at: str | None = None
    error: str = ""  # why the hub could not be asked; the rest is then as of the last fetch
    changes: list[Progress] = []


def look(repo: Repo, *, fetch: bool = True) -> Status:
    """Changes that wait come first, then the newest. Without `fetch`, no network is used and nothing is written."""
    in_hub = layout.is_hub(repo.root) and not layout.joined(repo)
    status = _in_hub(repo, fetch) if in_hub else _in_service(repo, fetch)
    status.changes.sort(key=lambda each: each.since, reverse=True)
    status.changes.sort(key=lambda each: _ORDER[each.state])
    return status


def clear_acked(repo: Repo, reported: list[Progress]) -> None:
    """Delete the staged files of changes whose ACK has been shown to somebody, and make their pages searchable."""
    acked = {each.change: each.hash for each in reported if each.staged and each.state == "ACKED"}
    if not (acked and clone.can_write(repo)):
        return
    staging.clear(repo, acked)
    with contextlib.suppress(StewardError), clone.held(repo) as checkout:  # `hub pull` will explain
        clone.fast_forward(repo, checkout, checkout.tip() or checkout.head())


def _in_hub(repo: Repo, fetch: bool) -> Status:
    status = Status(str(repo.root), None)
    with checkouts.opened(repo.root, config.load(repo).hub.timeout_seconds) as checkout:
        if fetch and checkout.remote:
            try:
                repo.ensure_state()
                with locks.locked(layout.git_lock(repo), checkouts.LOCK_SECONDS):
                    checkout.fetch()
            except StewardError as error:
                status.error = str(error)
        tip = _compare(checkout, status)
        hub = checkout.at(tip if status.behind else checkout.head())
        status.changes = [progress.of_signal(hub, signal) for signal in hub.signals()]
    return status


def _in_service(repo: Repo, fetch: bool) -> Status:
    settings = layout.membership(repo)
    status = Status(settings.url, settings.service)
    writing = fetch and clone.can_write(repo)
    if fetch:
        try:
            with clone.held(repo) as checkout:
                checkout.fetch()
        except StewardError as error:
            status.error = str(error)
    staged, faults = staging.gather(repo) if writing else (staging.mirrored(repo), {})
    found = {each.name: progress.of_staged(None, each) for each in staged}
    if clone.is_current(repo):
        with checkouts.opened(layout.clone(repo), settings.timeout_seconds) as checkout:
            hub = checkout.at(_compare(checkout, status))
            found = {each.name: progress.of_signal(hub, each) for each in hub.signals(settings.service)}
            found |= {each.name: progress.of_staged(hub, each) for each in staged}
    elif not fetch:
        status.error = "The hub has not been pulled yet."
    if writing:
        for each in staged:
            now = found[each.name]
            staging.note(repo, each, now.state, now.error, each.conflict and now.state == "PENDING")
        found |= {each.change: each for each in service.unreadable(repo, faults)}
    else:
        for each in service.unmirrored(repo, ""):
            if each.change not in found or found[each.change].hash != each.hash:
                found[each.change] = each
    status.changes, status.pulled_at = list(found.values()), layout.pulled_at(repo)
    return status


def _compare(checkout: Checkout, status: Status) -> str:
    tip = checkout.tip() or checkout.head()
    status.commits_behind = int(checkout.repository.git.rev_list("--count", f"HEAD..{tip}"))
    status.behind = status.commits_behind > 0
    return tip
