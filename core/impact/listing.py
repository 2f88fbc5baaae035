"""Every manifest that is not merged yet, on any branch or worktree, from a fixed number of calls to git.

A status here is judged by the assets that the manifest lists. The gate also finds those that it leaves out.
"""

import os
from collections import defaultdict
from functools import cached_property
from typing import Literal, NamedTuple

from msgspec import Struct

from .. import config as configs
from .. import files, git, git_objects
from ..errors import StewardError
from ..repo import Repo
from . import layout, naming, parties, places, signatures, standing
from . import manifest as manifests
from .comparison import find_base
from .manifest import Manifest
from .owners import Codeowners
from .places import Place
from .signatures import Content, Signature

Status = Literal["pending", "draft", "invalid", "rejected", "approved"]
_ORDER: tuple[Status, ...] = ("pending", "draft", "invalid", "rejected", "approved")


class Summary(Struct, kw_only=True):
    branch: str
    status: Status  # draft: it has a TODO. pending: it waits for an approval.
    path: str
    head: str
    remote: str = ""
    worktree: str = ""
    assets: list[str] = []
    breaking: int = 0
    migration_risks: int = 0
    required_approvers: list[str] = []
    approved_by: list[str] = []
    missing: list[str] = []
    rejections: list[Signature] = []
    problem: str = ""

    @property
    def waiting(self) -> bool:
        return self.status == "pending"


def pending(repo: Repo, base: str | None = None, only: str | None = None) -> list[Summary]:
    """Those that wait for a person come first."""
    lister = _Lister(repo, find_base(repo, base)[1])
    found = [place for place in lister.places() if only in (None, place.branch)]
    return sorted(lister.summaries(found), key=lambda one: (_ORDER.index(one.status), one.branch))


def fetch(repo: Repo) -> None:
    git.run(repo.root, "fetch", "--quiet", "--all", "--prune", timeout=300)


class _Entry(NamedTuple):
    summary: Summary
    place: Place
    text: str
    manifest: Manifest
    signatures: set[Signature]

    @property
    def paths(self) -> list[str]:
        """The files whose content decides which of the signatures hold."""
        return sorted({path for signature in self.signatures for path in signature.assets})


class _Lister:
    def __init__(self, repo: Repo, base: str) -> None:
        self.repo = repo
        self.base = base
        self.history = places.History(repo, base)
        self.settings = configs.at_commit(repo, base).manifest

    def places(self) -> list[Place]:
        worktrees = {branch: one for one in self.repo.worktrees() if (branch := one.branch())}
        refs: dict[str, dict[str, str]] = defaultdict(dict)
        for ref, head in places.heads(self.repo).items():
            if branch := naming.short(ref):
                refs[branch][ref] = head
        found = (
            places.newest(self.repo, branch, its, worktrees.get(branch), self.history.is_ancestor)
            for branch, its in refs.items()
        )
        return [place for place in found if place.worktree or place.head in self.history.parents]

    def summaries(self, found: list[Place]) -> list[Summary]:
        names = []
        for place in found:
            path = layout.manifest_path(place.branch)
            archived = layout.manifest_path(f"archive/{place.branch}")
            names += [f"{place.head}:{path}", f"{place.head}:{layout.review_path(place.branch)}"]
            names += [f"{self.base}:{path}", f"{self.base}:{archived}"]
        contents = iter(git_objects.contents(self.repo.root, names))
        stored = signatures.stored(self.repo)
        summaries, entries = [], []
        for place, data, review, *merged in zip(found, *[contents] * 4, strict=False):
            path, worktree = layout.manifest_path(place.branch), place.worktree
            summary = begin(place)
            try:
                if worktree:
                    file = worktree.root / path
                    data = files.read_bytes(file) if os.path.isfile(file) else None
                if data is None or data in merged:  # A squash merge leaves the branch looking unmerged.
                    continue
                text = manifests.text_of(data, path)
                manifest = manifests.parse(text, path)
                summary.assets = list(dict.fromkeys(asset.path for asset in manifest.changed_assets))
                given = {*stored.get(place.branch, ()), *self._sealed(review, place)}
                entries.append(_Entry(summary, place, text, manifest, given))
            except StewardError as error:
                summary.problem = str(error)
            summaries.append(summary)
        self._judge(entries)
        return summaries

    def _sealed(self, review: bytes | None, place: Place) -> list[Signature]:
        path = layout.review_path(place.branch)
        return (
            signatures.parse(review, path)
            if review and signatures.is_sealed(review, path, self._seals)
            else []
        )

    @cached_property
    def _seals(self) -> set[str]:
        log = ("log", "--no-show-signature", f"--format={signatures.SEAL_FORMAT}")
        return set(git.run(self.repo.root, *log, "--branches", "--remotes", "--not", self.base, "--").split())

    @cached_property
    def _codeowners(self) -> Codeowners:
        return parties.codeowners(
            lambda path: git.blob(self.repo.root, self.base, path), self.repo.root, self.settings
        )

    def _judge(self, entries: list[_Entry]) -> None:
        signed = [entry for entry in entries if entry.signatures]
        forks = {entry.place.head: self.history.merge_base(entry.place.head) for entry in signed}
        names = [
            f"{commit}:{path}"
            for entry in signed
            for commit in (forks[entry.place.head], entry.place.head)
            for path in entry.paths
        ]
        known = dict(zip(names, git_objects.ids(self.repo.root, names), strict=True))
        for entry in entries:
            place, manifest, paths = entry.place, entry.manifest, entry.paths
            old = [known[f"{forks[place.head]}:{path}"] for path in paths]
            if place.worktree:
                new = git_objects.ids_in_worktree(place.worktree.root, paths)
            else:
                new = [known[f"{place.head}:{path}"] for path in paths]
            listed = entry.summary.assets
            content = Content(entry.text, listed, dict(zip(paths, zip(old, new, strict=True), strict=True)))
            needs = parties.requirements(self._codeowners, listed, manifest.affected_services, self.settings)
            now = standing.judge(needs, manifest.required_approvers, entry.signatures, content, self.settings)
            fill(entry.summary, manifest, now)


def begin(place: Place) -> Summary:
    worktree = str(place.worktree.root) if place.worktree else ""
    path = layout.manifest_path(place.branch)
    return Summary(
        branch=place.branch,
        status="invalid",
        path=path,
        head=place.head,
        remote=place.remote,
        worktree=worktree,
    )


def fill(summary: Summary, manifest: Manifest, now: standing.Standing) -> None:
    summary.breaking = sum(risk.type == "breaking" for risk in manifest.compatibility_risks)
    summary.migration_risks = len(manifest.migration_risks)
    summary.required_approvers = manifest.required_approvers
    summary.approved_by = list(dict.fromkeys(one.owner for one in now.approvals))
    summary.missing = [need.who for need in now.missing]
    summary.rejections = now.rejections
    if now.rejections:
        summary.status = "rejected"
    elif any(manifests.unfinished(manifest)):
        summary.status = "draft"
    else:
        summary.status = "pending" if now.missing else "approved"
