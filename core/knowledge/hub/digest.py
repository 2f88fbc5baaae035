"""`steward hub digest`: take pushed signals into the wiki, in one commit with their ACKs."""

import contextlib
from collections.abc import Callable, Generator, Mapping

from msgspec import Struct

from ... import config, git, locks
from ...errors import StewardError
from ...journal.writer import record
from ...repo import Repo
from . import checkout as checkouts
from . import conflicts, layout, worktree
from .checkout import Checkout, Draft, RemoteError
from .intake import Intake, Outcome, Ruling
from .snapshot import Snapshot


class Landing(Struct):
    commit: str | None = None  # None when there was nothing to commit
    pushed: bool = False
    error: str = ""  # why the remote, or the checkout's own files, did not get the commit


class Digest(Landing):
    digested: list[Outcome] = []
    conflicts: list[Outcome] = []
    invalid: list[Outcome] = []
    rejected: list[Outcome] = []
    notes: list[str] = []  # loose files in signals/, for the wiki skill
    uncommitted: list[str] = []  # signals that lie in the checkout, and count once they are committed


def run(repo: Repo, rulings: Mapping[str, Ruling] = {}) -> Digest:
    attempts: list[Intake] = []  # a push that loses a race is drafted again

    def draft(hub: Snapshot) -> Draft:
        attempts.append(Intake(hub, rulings))
        return Draft(_message(attempts[-1]), attempts[-1].files)

    with held(repo) as checkout:
        # An answer that the remote never got would be asked for again, so it is not kept here either.
        landing = land(checkout, draft, offline=not rulings)
        worktree.mend_map(checkout)
        intake = attempts[-1]
        conflicts.refresh(repo, intake.conflicts, answering=rulings.keys())
    waiting = [outcome for outcome, _, _ in intake.conflicts]
    if landing.commit:
        names = [f"{each.service}/{each.change}" for each in intake.digested]
        record(
            repo, "hub", status="digested", commit=landing.commit, changes=names[:100], error=landing.error
        )
    notes, uncommitted = _left_alone(repo)
    return Digest(
        commit=landing.commit,
        pushed=landing.pushed,
        error=landing.error,
        digested=intake.digested,
        conflicts=waiting,
        invalid=intake.invalid,
        rejected=intake.rejected,
        notes=notes,
        uncommitted=uncommitted,
    )


@contextlib.contextmanager
def held(repo: Repo) -> Generator[Checkout]:
    """A checkout of the hub, with no other steward moving its branch."""
    if not layout.is_hub(repo.root):
        hint = "Run it in a checkout of the hub, or make one with `steward hub init DIR`."
        raise StewardError(f"{repo.root} is not a hub: it has no wiki/ and signals/.", hint)
    repo.ensure_state()
    with (
        locks.locked(layout.git_lock(repo), checkouts.LOCK_SECONDS),
        checkouts.opened(repo.root, config.load(repo).hub.timeout_seconds) as checkout,
    ):
        yield checkout


def land(checkout: Checkout, draft: Callable[[Snapshot], Draft], *, offline: bool = True) -> Landing:
    """Commit what `draft` makes of the hub's newest state, push it, and bring the checkout's files along."""
    head, author, landing = checkout.head(), git.identity(checkout.root), Landing()

    def build_on(base: str) -> str:
        wanted = draft(checkout.at(base))
        landing.commit = checkout.commit(base, wanted, author, disposable=True) if wanted.files else None
        return landing.commit or base

    try:
        if checkout.remote is None:
            target = build_on(head)
        else:
            tip = _fetch_main_branch(checkout)
            target = checkout.publish(tip, lambda tip: build_on(worktree.base_for(checkout, head, tip)))
            landing.pushed = target != tip
    except RemoteError as error:
        if not offline:
            raise
        landing.error = str(error)
        tip = checkout.tip()
        target = build_on(
            worktree.base_for(checkout, head, tip) if tip and not checkout.contains(head, tip) else head
        )
    try:
        worktree.advance(checkout, head, target)
    except StewardError as error:
        if not landing.pushed:
            raise
        landing.error = f"The hub has the commit, but this checkout is behind. {error}"
    return landing


def _left_alone(repo: Repo) -> tuple[list[str], list[str]]:
    """Files in signals/ that are no signals, and signals that git does not have."""
    listed = git.names(
        repo.root, "ls-files", "-zt", "--cached", "--others", "--exclude-standard", layout.SIGNALS
    )
    tracked = {row[2:]: row[0] != "?" for row in listed if "/." not in row}
    tracked.pop(f"{layout.SIGNALS}/README.md", None)
    notes = [path for path in tracked if not layout.signal_named(path) and (repo.root / path).exists()]
    return sorted(notes), [path for path, known in tracked.items() if not known and layout.signal_named(path)]


def _fetch_main_branch(checkout: Checkout) -> str | None:
    """The tip of the branch that services push to, which the checkout must be on."""
    checkout.fetch()
    main = checkouts.default_branch(checkout.root, checkout.remote)
    if main != checkout.branch and git.commit_of(checkout.root, f"refs/remotes/{checkout.remote}/{main}"):
        if checkout.checked_out not in (None, "main", "master"):
            problem = f"{checkout.root} is on {checkout.branch}, but services push to {main}."
            raise StewardError(problem, f"Run `git switch {main}` first.")
        checkout.branch = main
    return checkout.tip()


def _message(intake: Intake) -> str:
    names = [f"{each.service}/{each.change}" for each in intake.digested]
    if len(names) > 1:
        return f"Digest {len(names)} signals\n\n" + "\n".join(names)
    if names:
        return f"Digest {names[0]}"
    if any(path.startswith(layout.INGEST) for path in intake.files):
        return "Hold signals"
    return "Rebuild the index and links"
