"""One consistent look at a pull request, and what its reviews and CI say."""

import re
import time
from collections.abc import Callable

from msgspec import Struct

from . import keys
from .forges.forge import Build, Forge, Pull, Review
from .forges.http import ForgeError
from .ledger import Ledger
from .model import UNKNOWN, EvidenceStatus
from .tree import Approval

ATTEMPTS = 3
POLL_SECONDS = 20
# A review's own CI job reports on the review, so it is no evidence for it.
_OWN_JOB = re.compile(r"steward\W{1,3}review", re.I)


class Snapshot(Struct, frozen=True):
    """A part that could not be read is the error that says why."""

    source: str
    pull: Pull
    reviews: list[Review] | ForgeError
    builds: list[Build] | ForgeError

    @property
    def ci(self) -> str:
        """success, failure, pending, branch_only, none or unknown."""
        if isinstance(self.builds, ForgeError):
            return UNKNOWN
        states = {build.state for build in self.builds if build.commit == self.pull.head}
        others = "branch_only" if any(build.commit != self.pull.head for build in self.builds) else "none"
        return next((state for state in ("failure", "pending", "success") if state in states), others)

    @property
    def state(self) -> str:
        """A digest of the review state and the CI result. A run is new when this is."""
        if isinstance(self.reviews, ForgeError):
            return keys.digest(UNKNOWN, self.ci)
        return keys.digest(sorted((each.user, each.approved, each.current) for each in self.reviews), self.ci)


def take(forge: Forge, number: int) -> Snapshot:
    """Read metadata, reviews and CI, starting again if the head moves meanwhile."""
    pull = forge.pull(number)
    for _ in range(ATTEMPTS):
        if not re.fullmatch(r"[0-9a-f]{40,64}", pull.head):
            raise ForgeError(
                f"The forge names no head commit for pull request {number}.", "Try again shortly."
            )
        reviews, builds = _or_error(forge.reviews, pull), _or_error(forge.builds, pull)
        before, pull = pull, forge.pull(number)
        if pull.head == before.head:
            if not isinstance(builds, ForgeError):
                builds = [build for build in builds if not _OWN_JOB.search(build.name)]
            return Snapshot(forge.source, pull, reviews, builds)
    raise keeps_moving(number)


def keeps_moving(number: int) -> ForgeError:
    return ForgeError(
        f"The head of pull request {number} keeps moving.", "Try again when the pushes are over."
    )


def wait_for_ci(forge: Forge, number: int, seconds: float) -> None:
    deadline = time.monotonic() + seconds
    while (left := deadline - time.monotonic()) > 0 and take(forge, number).ci == "pending":
        time.sleep(min(POLL_SECONDS, left))


def _or_error[T](read: Callable[[Pull], T], pull: Pull) -> T | ForgeError:
    try:
        return read(pull)
    except ForgeError as error:
        return error


def enter_reviews(snapshot: Snapshot, ledger: Ledger) -> tuple[str, list[Approval] | None]:
    """Enter the reviews as evidence. Returns its id, and the verdicts on the current head."""
    ref, reviews = f"reviews of pull request {snapshot.pull.number}", snapshot.reviews
    if isinstance(reviews, ForgeError):
        return ledger.observe(
            "review", ref, f"Unknown. {reviews}", status="failed", source=snapshot.source
        ), None
    said = "; ".join(map(_verdict, reviews)) or "No review yet"
    entry = ledger.observe("review", ref, f"{said}.", source=snapshot.source)
    return entry, [Approval(each.user, each.approved, each.time, entry) for each in reviews if each.current]


def judge_reviews(snapshot: Snapshot, ledger: Ledger) -> list[Approval] | None:
    entry, approvals = enter_reviews(snapshot, ledger)
    for review in () if isinstance(snapshot.reviews, ForgeError) else snapshot.reviews:
        if not (review.approved and review.current):
            severity = "blocking" if review.current else "warning"
            ledger.find(
                "info" if review.approved else severity, f"{_verdict(review)}.", [entry], check="reviews"
            )
    return approvals


def _verdict(review: Review) -> str:
    verb = "approved" if review.approved else "requested changes"
    return f"{review.user} {verb}{'' if review.current else ' at an earlier commit'}"


def judge_ci(snapshot: Snapshot, ledger: Ledger, required: bool) -> None:
    ref, result = f"builds of {snapshot.pull.head[:12]}", snapshot.ci
    ledger.data["ci"] = result
    if isinstance(snapshot.builds, ForgeError):
        ledger.observe("ci", ref, f"Unknown. {snapshot.builds}", status="failed", source=snapshot.source)
        return
    if result == "none" and not required:
        ledger.limit("No CI build ran for this commit, and the config requires none.")
        return
    said = "; ".join(f"{build.name}: {build.state}" for build in snapshot.builds)
    outcomes: dict[str, tuple[EvidenceStatus, str]] = {
        "none": ("not_run", "No build ran for this commit."),
        "branch_only": ("partial", f"Only a build of another commit of the branch was found ({said})."),
        "pending": ("partial", f"Not every build has a result ({said})."),
    }
    status, summary = outcomes.get(result, ("complete", f"{said}."))
    entry = ledger.observe("ci", ref, summary, status=status, source=snapshot.source)
    for build in snapshot.builds:
        if build.state == "failure" and build.commit == snapshot.pull.head:
            ledger.find("blocking", f"The CI job {build.name} failed.", [entry], check="ci")
