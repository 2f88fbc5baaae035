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
from .signatures import Signature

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
                    data = (
                        files.read_bytes(worktree.root / path)
                        if os.path.isfile(worktree.root / path)
                        else None
                    )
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
        span = ("--branches", "--remotes", "--not", self.base)
        return set(
            git.run(
                self.repo.root,
                "log",
                "--no-show-signature",
                f"--format={signatures.SEAL_FORMAT}",
                *span,
                "--",
            ).split()
        )

    @cached_property
    def _codeowners(self) -> Codeowners:
        return parties.codeowners(
            lambda path: git.blob(self.repo.root, self.base, path), self.repo.root, self.settings
        )

    def _judge(self, entries: list[_Entry]) -> None:
        forks = {one.place.head: self.history.merge_base(one.place.head) for one in entries if one.signatures}
        names = [
            f"{commit}:{path}"
            for one in entries
            if one.signatures
            for path in one.summary.assets
            for commit in (forks[one.place.head], one.place.head)
        ]
        ids = dict(zip(names, git_objects.ids(self.repo.root, names), strict=True))
        for summary, place, text, manifest, given in entries:
            paths, sides = summary.assets, (forks.get(place.head), place.head)
            old, new = ([ids.get(f"{commit}:{path}", "") for path in paths] for commit in sides)
            if place.worktree and given:
                new = git_objects.ids_in_worktree(place.worktree.root, paths)
            needs = parties.requirements(self._codeowners, paths, manifest.affected_services, self.settings)
            digests = signatures.digests(text, zip(paths, old, new, strict=True))
            now = standing.judge(needs, manifest.required_approvers, given, digests, self.settings)
            fill(summary, manifest, now)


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
    unfinished = any(manifests.unfinished(manifest))
    summary.status = (
        "rejected" if now.rejections else "draft" if unfinished else "pending" if now.missing else "approved"
    )
