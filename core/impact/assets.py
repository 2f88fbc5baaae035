"""The contracts and migrations that a branch changes."""

import posixpath
from collections import defaultdict
from dataclasses import dataclass, field
from functools import partial
from typing import get_args

from ..errors import StewardError
from . import recognition
from .changes import Read
from .comparison import Comparison
from .manifest import Asset
from .recognition import DATA_SUFFIXES, Kind
from .settings import AssetType, ManifestSettings


@dataclass
class Assets:
    kinds: dict[str, Kind] = field(default_factory=dict)
    renamed_from: dict[str, str] = field(default_factory=dict)
    # OpenAPI descriptions to compare: those that changed, and those that reach a file that did.
    descriptions: list[str] = field(default_factory=list)

    def of_kind(self, kind: Kind) -> list[str]:
        return [path for path, its_kind in self.kinds.items() if its_kind == kind]

    def types(self) -> list[AssetType]:
        present = set(map(recognition.type_of, self.kinds.values()))
        return [kind for kind in get_args(AssetType) if kind in present]

    def listed(self) -> list[Asset]:
        return [Asset(recognition.type_of(kind), path) for path, kind in sorted(self.kinds.items())]


def find(comparison: Comparison, settings: ManifestSettings) -> Assets:
    assets = Assets()
    for path in comparison.changed:
        for read in (comparison.new, comparison.old):
            kind = recognition.kind_of(path, partial(_content, read, path), settings)
            if kind and assets.kinds.get(path, "other-api") == "other-api":
                assets.kinds[path] = kind
    _follow_references(assets, comparison, settings)
    _pair_renames(assets, comparison)
    if garbled := [
        path for path in assets.kinds if not path.isascii() and path != path.encode(errors="replace").decode()
    ]:
        raise StewardError(
            f"The name {garbled[0]!a} is not UTF-8, so no manifest can list it.", "Rename the file."
        )
    return assets


def _content(read: Read, path: str) -> bytes:
    try:
        return read(path) or b""
    except StewardError:
        return b""  # Too large or unreadable: it is judged by its name.


def _follow_references(assets: Assets, comparison: Comparison, settings: ManifestSettings) -> None:
    changed = {path for path in comparison.changed if not recognition.is_ignored(path, settings)}
    if not any(
        path.lower().endswith(DATA_SUFFIXES) or assets.kinds.get(path) == "openapi" for path in changed
    ):
        return
    old, new = partial(_content, comparison.old), partial(_content, comparison.new)
    roots = assets.of_kind("openapi")
    pathspecs = [
        *(f"*{suffix}" for suffix in DATA_SUFFIXES),
        *(f":(exclude,literal){path}" for path in roots[:200]),
    ]
    for path, _ in comparison.grep(["-l", "--text", "-F", "-e", "$ref"], pathspecs):
        if path not in changed and recognition.kind_of(path, partial(new, path), settings) == "openapi":
            roots.append(path)
    for root in roots:
        # A part counts wherever it lies, even where nothing else would.
        reached = recognition.reached(root, new).intersection(comparison.changed)
        if reached:
            reached |= recognition.reached(root, old).intersection(comparison.changed)
            assets.descriptions.append(root)
        for path in reached:
            if assets.kinds.get(path) != "openapi":
                assets.kinds[path] = "part"


def _pair_renames(assets: Assets, comparison: Comparison) -> None:
    """git sees no rename until it is staged, nor one from YAML to JSON."""
    for kind in ("openapi", "sql", "code-migration"):
        gone = [path for path in assets.of_kind(kind) if comparison.new(path) is None]
        added = [path for path in assets.of_kind(kind) if gone and comparison.old(path) is None]
        identities = [lambda path, read: _content(read, path), lambda path, _: posixpath.basename(path)]
        if kind == "openapi":
            # A wrong pair does no harm: what one has and the other lacks is still found to be removed.
            identities += [lambda path, _: posixpath.splitext(path)[0], lambda *_: ""]
        for identity in identities:
            candidates = defaultdict(list)
            for path in gone:
                candidates[identity(path, comparison.old)].append(path)
            for path in added:
                if path not in assets.renamed_from and (found := candidates[identity(path, comparison.new)]):
                    assets.renamed_from[path] = found.pop(0)
            gone = [path for paths in candidates.values() for path in paths]
