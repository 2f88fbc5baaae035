"""Spot checks after the fact: did a merged manifest name all that its change affected?"""

import itertools
import random
from collections import defaultdict

from msgspec import Struct

from .. import clock, documents, git, git_objects, store
from ..errors import StewardError
from ..journal.writer import record
from ..masking import mask
from ..repo import Repo
from . import archive, layout, signatures
from . import manifest as manifests
from .comparison import find_base
from .manifest import Manifest


class Merged(Struct):
    branch: str
    path: str
    stratum: str  # api, ddl or api+ddl
    id: str  # stays the same when it is archived
    manifest: Manifest


class Verdict(Struct):
    manifest: str
    time: str
    complete: bool  # the manifest named all that was affected
    auditor: str
    note: str


def sample(repo: Repo, size: int = 5, seed: int | None = None, base: str | None = None) -> list[Merged]:
    """Merged changes that nobody has audited, drawn from each type of asset in turn."""
    done = {verdict.manifest for verdict in verdicts(repo)}
    strata = defaultdict(list)
    for one in _population(repo, base):
        if one.id not in done:
            strata[one.stratum].append(one)
    chance = random.Random(seed)
    shuffled = [
        chance.sample(strata[name], len(strata[name]))
        for name in sorted(strata, key=lambda name: (len(name), name))
    ]
    return [one for turn in itertools.zip_longest(*shuffled) for one in turn if one][:size]


def judge(repo: Repo, name: str, complete: bool, note: str = "", base: str | None = None) -> Verdict:
    """Record the steward's verdict on a merged manifest, named by its branch or path. It replaces an earlier one."""
    population = _population(repo, base)
    found = next((one for one in population if name == one.path), None) or next(
        (one for one in reversed(population) if name == one.branch), None
    )
    if not found:
        hint = documents.suggestion(name, [one.branch for one in population][-20:]) if population else ""
        raise StewardError(f"No merged manifest is called {name!r}.", hint)
    verdict = Verdict(found.id, clock.now(), complete, git.identity(repo.root), mask(note))
    with store.transaction(repo) as db:
        db.execute(
            "INSERT OR REPLACE INTO manifest_audits VALUES (?, ?, ?, ?, ?)",
            (found.id, verdict.time, complete, verdict.auditor, verdict.note),
        )
        record(
            repo,
            "manifest",
            status="audited",
            branch=found.branch,
            subject=found.path,
            complete=complete,
            note=note,
        )
    return verdict


def verdicts(repo: Repo, since: str = "") -> list[Verdict]:
    if not repo.state.exists():
        return []
    rows = store.connect(repo).execute(
        "SELECT * FROM manifest_audits WHERE time >= ? ORDER BY time", (since,)
    )
    return [
        Verdict(name, time, bool(complete), auditor, note) for name, time, complete, auditor, note in rows
    ]


def _population(repo: Repo, base: str | None) -> list[Merged]:
    base_ref, _ = find_base(repo, base)
    paths = sorted(archive.merged(repo, base_ref), key=lambda path: not layout.is_archived(path))
    found = []
    for path, data in zip(
        paths, git_objects.contents(repo.root, [f"{base_ref}:{path}" for path in paths]), strict=True
    ):
        text = manifests.text_of(data or b"", path)
        manifest = manifests.parse(text, path)
        branch = (layout.branch_of(path) or "").removeprefix("archive/")
        stratum = "+".join(sorted({asset.type for asset in manifest.changed_assets}))
        found.append(Merged(branch, path, stratum, signatures.seal(text)[:16], manifest))
    return found
