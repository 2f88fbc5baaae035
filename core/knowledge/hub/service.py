"""What a service does with its hub: pull, and push what it learned."""

import contextlib

from msgspec import Struct

from ... import files, git
from ...errors import StewardError
from ...journal.writer import record
from ...repo import Repo
from . import change as changes
from . import clone, layout, progress, staging
from .change import Change
from .checkout import Checkout, Draft, RemoteError
from .progress import Progress
from .snapshot import Snapshot
from .staging import Staged


class Pulled(Struct):
    head: str
    updated: bool


def pull(repo: Repo, *, seen: bool = False) -> Pulled:
    """Fast-forward the clone. `seen` is for a pull that somebody asked for: what it brings may be replaced."""
    with clone.held(repo) as checkout:
        tip = _existing(checkout, checkout.fetch())
        updated = clone.fast_forward(repo, checkout, tip)
    if seen:
        files.write_atomic(layout.folder(repo) / "seen", tip)
    return Pulled(tip, updated)


def push(repo: Repo, name: str | None, data: bytes, source: str, *, replace: bool = False) -> Progress:
    """Validate and stage one change, then try to send it. With no `name`, it is the one that `data` gives."""
    service = layout.membership(repo).service
    content = changes.parse(data, source, service, name and changes.checked_name(name, "change_name"))
    if len(content.as_yaml().encode()) > files.DOCUMENT_LIMIT:
        raise StewardError(f"{source} is larger than the limit of 8 MiB once it is laid out.", "Split it.")
    if clone.can_write(repo):
        reported_before = staging.stage(repo, content)
        sent = retry(repo, content.change_name, replace=replace)
        if reported_before and sent.state == "ACKED":
            staging.clear(repo, {sent.change: sent.hash})
            sent.staged = False
        return sent
    staging.write_file(repo.root, content)
    facts = {"service": service, "change": content.change_name, "state": "PENDING", "hash": content.hash()}
    with contextlib.suppress(StewardError):  # with no engine to relay it, the staged file is witness enough
        record(repo, "backflow", worktree=str(repo.root), **facts)
    return _only_in_worktree(content, clone.SANDBOXED)


def retry(repo: Repo, name: str, *, replace: bool = False) -> Progress:
    """Send a change that is already staged."""
    for each in send(repo, name, replace=replace):
        return each
    raise StewardError(f"No change called {name!r} is staged.", "Give its YAML on stdin or with --file.")


def send(repo: Repo, only: str = "", *, replace: bool = False) -> list[Progress]:
    """Send what waits, in one commit. A change that cannot go stays PENDING, and says why."""
    if not clone.can_write(repo):
        return [each for each in unmirrored(repo, clone.SANDBOXED) if only in ("", each.change)]
    staged, faults = _waiting(repo, only)
    found: list[Progress] = []
    try:
        if staged:
            with clone.held(repo) as checkout:
                # Again, since another process may have staged newer content while this one waited.
                staged, faults = _waiting(repo, only)
                found = _deliver(repo, checkout, staged, replace)
    except StewardError as error:
        for each in staged:
            staging.note(repo, each, each.state, str(error) if each.state == "PENDING" else each.error)
        found = [progress.of_staged(None, each) for each in staged]
    return found + unreadable(repo, faults)


def sync(repo: Repo) -> None:
    send(repo)
    pull(repo)


def unmirrored(repo: Repo, why: str) -> list[Progress]:
    """This worktree's staged files, for a process that cannot write to the state folder."""
    found, faults = staging.in_worktree(repo)
    known = {each.hash: progress.of_staged(None, each) for each in staging.mirrored(repo)}
    return unreadable(repo, faults) + [
        known.get(each.hash()) or _only_in_worktree(each, why) for each in found
    ]


def unreadable(repo: Repo, faults: dict[str, str]) -> list[Progress]:
    service = layout.membership(repo).service
    return [
        Progress(service, name, "PENDING", "", error=fault, held="invalid", staged=True)
        for name, fault in faults.items()
    ]


def _only_in_worktree(content: Change, why: str) -> Progress:
    return Progress(
        content.service,
        content.change_name,
        "PENDING",
        content.hash(),
        error=why,
        staged=True,
        content=content,
    )


def _waiting(repo: Repo, only: str) -> tuple[list[Staged], dict[str, str]]:
    staged, faults = staging.gather(repo)
    wanted = [each for each in staged if only in ("", each.name) and each.name not in faults]
    return wanted, {name: fault for name, fault in faults.items() if only in ("", name)}


def _deliver(repo: Repo, checkout: Checkout, staged: list[Staged], replace: bool) -> list[Progress]:
    author = git.identity(repo.root)
    conflicts: set[str] = set()

    def build(tip: str | None) -> str:
        hub = checkout.at(_existing(checkout, tip))
        outgoing: dict[str, bytes | None] = {}
        conflicts.clear()
        for each in staged:
            theirs = progress.witness(hub, each)
            if theirs and theirs.hash == each.hash:
                continue
            if theirs and not replace and not _has_seen(checkout, each, theirs.hash):
                conflicts.add(each.name)
            else:
                outgoing[layout.signal_path(each.content.service, each.name)] = (
                    each.content.as_yaml().encode()
                )
        names = (path.removeprefix(f"{layout.INGEST}/").removesuffix(".yaml") for path in outgoing)
        draft = Draft(f"Signal {', '.join(names)}", outgoing)
        return checkout.commit(hub.commit, draft, author) if outgoing else hub.commit

    hub = checkout.at(checkout.publish(checkout.fetch(), build))
    found = [_settled(repo, hub, each, each.name in conflicts) for each in staged]
    with contextlib.suppress(StewardError):  # the changes are safe in the hub, and `hub pull` will explain
        clone.fast_forward(repo, checkout, hub.commit)
    return found


def _settled(repo: Repo, hub: Snapshot, staged: Staged, conflict: bool) -> Progress:
    if conflict:
        problem = (
            f"The hub has someone else's change called {staged.name!r}. Choose another name, or run "
            "`steward hub pull`, read theirs, and push yours again to replace it."
        )
        staging.note(repo, staged, "PENDING", problem, conflict=True)
        return progress.of_staged(None, staged)
    found = progress.of_staged(hub, staged)
    staging.note(repo, staged, found.state, found.error)
    return found


def _has_seen(checkout: Checkout, staged: Staged, their_hash: str) -> bool:
    if their_hash in staged.earlier:
        return True
    if not staged.seen or not git.commit_of(checkout.root, staged.seen):
        return False
    then = progress.witness(checkout.at(staged.seen), staged)
    return then is not None and then.hash == their_hash


def _existing(checkout: Checkout, tip: str | None) -> str:
    if tip is None:
        raise RemoteError(
            f"The hub has no branch {checkout.branch} any more.", "Run `steward hub join` again."
        )
    return tip
