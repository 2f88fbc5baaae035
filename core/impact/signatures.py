"""Approvals and rejections: their format, what they are bound to, and which of them can be believed."""

import hashlib
import json
import re
from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

import msgspec

from .. import documents, git, store, yamlio
from ..documents import Document
from ..errors import StewardError
from ..repo import Repo
from . import layout, manifest
from .comparison import Comparison

# The trailer of steward's review commits. It holds the hash of the file as steward wrote it.
SEAL = "Steward-Review"
SEAL_FORMAT = f"%(trailers:key={SEAL},valueonly,separator=%x20)"
REJECTION_TOLD = "manifest-rejection-told"  # the memo of those that an agent has heard of
_HEADER = (
    "# Written by `steward manifest approve` and `reject`. The gate refuses a file that is edited by hand.\n"
)
# A rebase moves these on, and they are no part of what an owner judges.
_POSITIONS = re.compile(r"^(base_commit|knowledge_revision): *\S+", re.M)

Verdict = Literal["approved", "rejected"]


class Signature(msgspec.Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    owner: str
    verdict: Verdict
    by: str  # the git identity
    time: str
    digest: str  # of the manifest and the assets, which an approval holds for
    assets: tuple[str, ...]
    assets_digest: str  # of those alone, which a rejection holds for
    note: str = ""

    @property
    def key(self) -> str:
        return f"{self.owner} {self.time}"


class ReviewFile(Document):
    version: Literal[1]
    reviews: list[Signature]


class Content(NamedTuple):
    """A branch as it is now, which a signature holds for or does not."""

    manifest_text: str
    assets: Sequence[str]  # those that steward recognises
    ids: dict[str, tuple[str, str]]  # old and new, of each file that the manifest or a signature names too

    def digest(self, paths: Iterable[str]) -> str:
        return seal(_POSITIONS.sub(r"\1", self.manifest_text).strip() + self.assets_digest(paths))

    def assets_digest(self, paths: Iterable[str]) -> str:
        changed = [(path, *self.ids[path]) for path in sorted(paths) if len(set(self.ids[path])) == 2]
        return seal(json.dumps(changed))

    def has_assets_of(self, signature: Signature) -> bool:
        """Judged by the files that were signed for, so that listing another one lifts no rejection."""
        is_same = self.assets_digest(signature.assets) == signature.assets_digest
        return is_same and set(self.assets).issubset(signature.assets)

    def signed(
        self, paths: Iterable[str], owner: str, verdict: Verdict, by: str, time: str, note: str
    ) -> Signature:
        assets = tuple(sorted(paths))
        return Signature(
            owner, verdict, by, time, self.digest(assets), assets, self.assets_digest(assets), note
        )


def seal(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def render(signatures: Iterable[Signature]) -> str:
    ordered = sorted(set(signatures), key=lambda one: (one.time, one.owner))
    return _HEADER + yamlio.dump(msgspec.to_builtins(ReviewFile(1, ordered)))


def parse(data: bytes | None, path: str) -> list[Signature]:
    return [] if data is None else documents.parse(manifest.text_of(data, path), path, ReviewFile).reviews


def rejection_notice(branch: str, signature: Signature) -> str:
    return (
        f"{signature.owner} rejected the Impact Manifest of {branch}: {signature.note}\n"
        "Mend the change itself, then run `steward manifest draft`. Rewording the manifest lifts no rejection."
    )


def remember(repo: Repo, branch: str, signature: Signature) -> None:
    with store.transaction(repo) as db:
        db.execute(
            "INSERT OR IGNORE INTO manifest_signatures VALUES (?, ?)",
            (branch, msgspec.json.encode(signature).decode()),
        )


def forget(repo: Repo, branch: str) -> None:
    with store.transaction(repo) as db:
        db.execute("DELETE FROM manifest_signatures WHERE branch = ?", (branch,))


def stored(repo: Repo, branch: str | None = None) -> dict[str, list[Signature]]:
    """What was signed in this clone, by branch."""
    found: dict[str, list[Signature]] = {}
    query = "SELECT branch, signature FROM manifest_signatures WHERE ?1 IS NULL OR branch = ?1"
    try:
        rows = store.connect(repo).execute(query, (branch,)).fetchall() if repo.state.exists() else []
    except store.StoreError:
        rows = []  # An agent's mount has the state read-only; the branch's own file still counts.
    for name, text in rows:
        found.setdefault(name, []).append(msgspec.json.decode(text, type=Signature))
    return found


def committed(comparison: Comparison, branch: str) -> set[Signature]:
    """What steward's own commits on the branch recorded. A later edit or deletion takes none of it back."""
    path = layout.review_path(branch)
    span = f"{comparison.merge_base}..{comparison.head}"
    log = git.run(
        comparison.root,
        "--literal-pathspecs",
        "log",
        "--full-history",
        "--no-show-signature",
        f"--format=%H {SEAL_FORMAT}",
        span,
        "--",
        path,
    )
    found = set()
    for commit, *seals in (line.split() for line in log.split("\n") if line):
        data = comparison.at(commit, path) if seals else None
        if data is not None and is_sealed(data, path, seals):
            found.update(parse(data, path))
    return found


def is_sealed(data: bytes, path: str, seals: Iterable[str]) -> bool:
    try:
        return seal(manifest.text_of(data, path)) in seals
    except StewardError:
        return False
