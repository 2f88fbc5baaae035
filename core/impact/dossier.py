"""All that a reviewer reads about one branch, and what they can do to it short of signing."""

import tempfile
from collections.abc import Generator
from contextlib import contextmanager
from pathlib import Path

from msgspec import Struct, structs

from .. import files, git
from ..errors import RevisionConflict
from ..journal.writer import record
from ..masking import mask
from ..repo import Repo
from ..runs import archive as runs
from ..runs import tree as trees
from ..runs.model import Run
from . import gate, layout, listing, places, proposal, review
from . import manifest as manifests
from .comparison import base_name
from .listing import Summary
from .manifest import Manifest
from .standing import Need

DIFF_LIMIT = 400_000


class Dossier(Struct):
    summary: Summary
    manifest: Manifest
    text: str
    digest: str
    needs: list[Need]
    owners: list[str]  # who may review it
    diff: str
    gate: Run | None  # the last run on this branch, which may be of an earlier commit


def read(repo: Repo, branch: str | None, base: str | None = None) -> Dossier:
    place = places.locate(repo, branch)
    with proposal.opened(repo, place, base) as proposed:
        manifest, standing = proposed.manifest, proposed.standing()
        summary = listing.begin(place)
        summary.assets = proposed.paths
        listing.fill(summary, manifest, standing)
        diff = proposed.comparison.diff(proposed.paths)
        if len(diff) > DIFF_LIMIT:
            diff = diff[:DIFF_LIMIT].rpartition("\n")[0] + "\n… the rest is left out; `git diff` shows it.\n"
        last = runs.latest(repo, gate.PRODUCER, place.branch) if repo.state.exists() else None
        return Dossier(
            summary=summary,
            manifest=manifest,
            text=proposed.text or "",
            digest=proposed.digest,
            needs=standing.needs,
            owners=review.possible_owners(proposed),
            diff=mask(diff),
            gate=last,
        )


def check(repo: Repo, branch: str, base: str | None = None) -> Run:
    """Run the gate on any branch: in a scratch copy, unless it is checked out here or has uncommitted work."""
    place = places.locate(repo, branch)
    if place.worktree and (place.worktree.root == repo.root or git.uncommitted(place.worktree.root)):
        return gate.run(place.worktree, base)
    here = trees.of_worktree(repo, base_name(repo, base))
    with _scratch_copy(repo, place.head) as root:
        git_dir = root / ".git"
        copy = structs.replace(here, root=root, repo=Repo(root, root, git_dir, git_dir, repo.state))
        return gate.run_on(structs.replace(copy, branch=place.branch, head=place.head, uncommitted=""))


def save(repo: Repo, branch: str, before: str, after: str) -> str:
    """Replace a manifest that a reviewer has edited, and say where it went."""
    path = layout.manifest_path(branch)
    manifests.parse(after, path)
    place = places.locate(repo, branch)
    data = (
        files.read_bytes(place.worktree.root / path)
        if place.worktree
        else git.blob(repo.root, place.head, path)
    )
    if manifests.text_of(data or b"", path) != before:
        raise RevisionConflict(f"{path} has changed since you opened it.", "Open it again.")
    if place.worktree:
        files.write_atomic(place.worktree.root / path, after)
    else:
        review.commit_file(repo, place, path, after, f"Edit the Impact Manifest of {branch}\n")
    record(repo, "manifest", status="edited", branch=branch, subject=path, by=git.identity(repo.root))
    return f"Saved in {place.worktree.root}." if place.worktree else f"Committed on {branch}."


def text_of(repo: Repo, summary: Summary) -> str:
    """A listed manifest's text, valid or not."""
    if summary.worktree:
        return files.read_text(Path(summary.worktree, summary.path))
    return manifests.text_of(git.blob(repo.root, summary.head, summary.path) or b"", summary.path)


@contextmanager
def _scratch_copy(repo: Repo, commit: str) -> Generator[Path]:
    with tempfile.TemporaryDirectory(prefix="steward-gate-", ignore_cleanup_errors=True) as folder:
        root = Path(folder).resolve() / repo.main.name
        git.run(
            folder, "clone", "-q", "--shared", "--no-checkout", "--template=", str(repo.common_dir), str(root)
        )
        git.run(root, "checkout", "--quiet", "--detach", commit, timeout=300)
        yield root
