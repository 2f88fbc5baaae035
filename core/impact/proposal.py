"""A branch as it is put up for merging: its assets, its manifest and its reviews, read once."""

from collections.abc import Generator, Sequence
from contextlib import contextmanager
from functools import cached_property

from .. import clock
from .. import config as configs
from ..config import Config
from ..errors import StewardError
from ..repo import Repo
from . import assets, layout, parties, signatures, standing
from . import manifest as manifests
from .comparison import Comparison, find_base
from .manifest import Manifest
from .owners import Codeowners, Requirement
from .places import Place
from .signatures import Content, Signature, Verdict
lazy from ..runs.tree import Approval


class Proposal:
    def __init__(self, repo: Repo, branch: str, comparison: Comparison, config: Config) -> None:
        self.repo = repo
        self.branch = branch
        self.comparison = comparison
        self.settings = config.manifest
        self.path = layout.manifest_path(branch)

    @cached_property
    def assets(self) -> assets.Assets:
        return assets.find(self.comparison, self.settings)

    @cached_property
    def text(self) -> str | None:
        """The manifest's text. One that the base has too was written for an earlier branch of this name."""
        data = self.comparison.new(self.path)
        inherited = self.path not in self.comparison.changed and self.comparison.old(self.path) is not None
        return None if data is None or inherited else manifests.text_of(data, self.path)

    @cached_property
    def manifest(self) -> Manifest:
        if self.text is None:
            hint = "Run `steward manifest draft` on that branch."
            raise StewardError(f"{self.branch} has no manifest at {self.path} that is not merged.", hint)
        return manifests.parse(self.text, self.path)

    @cached_property
    def paths(self) -> list[str]:
        """The changed assets, with any changed file that the manifest adds to them."""
        return sorted(self._named_paths.intersection(self.comparison.changed))

    @cached_property
    def content(self) -> Content:
        signed = (path for signature in self.believed() for path in signature.assets)
        ids = self.comparison.blob_ids(sorted({*self._named_paths, *signed}))
        return Content(self.text or "", list(self.assets.kinds), ids)

    @property
    def digest(self) -> str:
        return self.content.digest(self._named_paths)

    def signed(self, owner: str, verdict: Verdict, by: str, note: str) -> Signature:
        return self.content.signed(self._named_paths, owner, verdict, by, clock.now(), note)

    @cached_property
    def _named_paths(self) -> set[str]:
        return {*self.assets.kinds, *(asset.path for asset in self.manifest.changed_assets)}

    @cached_property
    def codeowners(self) -> Codeowners:
        return parties.codeowners(self.comparison.at_base, self.comparison.root, self.settings)

    @cached_property
    def requirements(self) -> list[Requirement]:
        return parties.requirements(
            self.codeowners, self.paths, self.manifest.affected_services, self.settings
        )

    @cached_property
    def committed(self) -> set[Signature]:
        return signatures.committed(self.comparison, self.branch)

    def believed(self) -> set[Signature]:
        return self.committed.union(signatures.stored(self.repo, self.branch).get(self.branch, ()))

    def standing(self, forge: Sequence[Approval] = ()) -> standing.Standing:
        named = self.manifest.required_approvers
        return standing.judge(self.requirements, named, self.believed(), self.content, self.settings, forge)


@contextmanager
def opened(repo: Repo, place: Place, base: str | None = None) -> Generator[Proposal]:
    base_ref, tip = find_base(repo, base)
    root = (place.worktree or repo).root
    with Comparison(root, tip, place.head, in_worktree=bool(place.worktree), base_ref=base_ref) as comparison:
        yield Proposal(repo, place.branch, comparison, configs.at_commit(repo, tip))
