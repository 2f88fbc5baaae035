"""Drafts a branch's manifest from its diff."""

from collections.abc import Sequence
from typing import NamedTuple

from msgspec import structs

from .. import config as configs
from .. import files, paths
from ..config import Config
from ..errors import StewardError
from ..journal.writer import record
from ..repo import Repo
from ..runs import remote
from . import admission, assets, editing, layout, naming, parties, risks
from . import manifest as manifests
from .admission import Admissions, Found
from .changes import Change, Hazard
from .comparison import Comparison, find_base
from .manifest import TODO, CompatibilityRisk, Manifest, MigrationRisk, RollbackPlan
from .owners import Codeowners, owner_key
from .settings import ManifestSettings
lazy from ..knowledge import revisions

_NO_MIGRATION = "None needed"
_KNOWN_ROLLBACKS = {"new-table": "Drop the new table", "way-back": "This is the rollback"}
_GIVEN_ADVICE = {"", TODO, _NO_MIGRATION, *_KNOWN_ROLLBACKS.values()}


class Draft(NamedTuple):
    manifest: Manifest
    path: str
    written: bool  # False when no asset changed and there was no file before


def draft(repo: Repo, base: str | None = None, branch: str | None = None) -> Draft:
    base_ref, base_commit = find_base(repo, base)
    config = _config_for_draft(configs.load(repo), configs.at_commit(repo, base_commit))
    with Comparison(repo.root, base_commit, None, in_worktree=True, base_ref=base_ref) as comparison:
        branch = branch or repo.branch() or naming.of_detached(comparison)
        if not branch:
            raise StewardError(
                "HEAD is detached, so the manifest has no name.", "Switch to a branch, or give --branch."
            )
        path = layout.manifest_path(naming.checked(repo.root, branch))
        if paths.relative(paths.resolve(path, str(repo.root)), repo.root.as_posix()) != path:
            raise StewardError(
                f"{path} is reached through a link.", "Replace the link with a real file or folder."
            )
        found = assets.find(comparison, config.manifest)
        found_risks = risks.analyse(comparison, found, config.manifest)
        rules = parties.codeowners(comparison.at_base, repo.root, config.manifest)
        manifest = _computed(repo, comparison, config, found, found_risks, rules)
        # One that is the same in the base belongs to an earlier branch of this name.
        saved = comparison.new(path) if path in comparison.changed or comparison.old(path) is None else None
        if saved and saved.strip():
            text = manifests.text_of(saved, path)
            old = manifests.parse(text, path)
            manifest, notes = _merged(old, manifest, found_risks, comparison.changed, rules, config.manifest)
            content = editing.as_saved(editing.revise(text, old, manifest, notes), saved)
        elif manifest.changed_assets:
            content = editing.render(manifest).encode()
        else:
            return Draft(manifest, path, written=False)
    if content != saved:
        files.write_atomic(repo.root / path, content)
        record(repo, "manifest", status="drafted", branch=branch, subject=path, worktree=str(repo.root))
    return Draft(manifest, path, written=True)


def _config_for_draft(local: Config, base: Config) -> Config:
    """All that the gate will ask for by the base's config, and whatever the local one adds."""
    ours, theirs = local.manifest, base.manifest

    def joined(field: str) -> dict:
        lists = getattr(theirs, field), getattr(ours, field)
        return {kind: [name for each in lists for name in each.get(kind, ())] for kind in ("api", "ddl")}

    settings = structs.replace(
        theirs,
        assets=joined("assets"),
        required_tests=joined("required_tests"),
        services=ours.services | theirs.services,
        sql_dialect=theirs.sql_dialect or ours.sql_dialect,
    )
    return structs.replace(local, manifest=settings)


def _computed(
    repo: Repo,
    comparison: Comparison,
    config: Config,
    found: assets.Assets,
    found_risks: risks.Risks,
    rules: Codeowners,
) -> Manifest:
    settings, listed, changed = config.manifest, found.listed(), sorted(found.kinds)
    origin = remote.find(repo.root)
    project = origin.path.rpartition("/")[2] if origin else repo.main.name
    services = parties.services(repo.root, changed, config, project)
    types = found.types()
    return Manifest(
        base_commit=comparison.merge_base,
        knowledge_revision=revisions.of_knowledge(repo),
        changed_assets=listed,
        affected_services=services,
        affected_consumers=parties.consumers(repo, comparison, changed, found_risks, services, settings),
        compatibility_risks=list(map(_compatibility_risk, found_risks.changes)),
        migration_risks=list(map(_migration_risk, found_risks.hazards)),
        required_tests=_union(*(settings.required_tests[kind] for kind in types)),
        required_approvers=parties.required_owners(parties.requirements(rules, changed, services, settings)),
        rollback_plan=RollbackPlan("down-migration" if "ddl" in types else "revert", TODO),
    )


def _compatibility_risk(change: Change) -> CompatibilityRisk:
    needs_advice = admission.is_grave(change) or change.type == "deprecation"
    return CompatibilityRisk(change.type, change.description, TODO if needs_advice else _NO_MIGRATION)


def _migration_risk(hazard: Hazard) -> MigrationRisk:
    return MigrationRisk(hazard.type, hazard.description, _KNOWN_ROLLBACKS.get(hazard.rule, TODO))


def _union(*lists: Sequence[str]) -> list[str]:
    return list(dict.fromkeys(name for names in lists for name in names))


def _merged(
    old: Manifest,
    new: Manifest,
    found: risks.Risks,
    changed: list[str],
    rules: Codeowners,
    settings: ManifestSettings,
) -> tuple[Manifest, list[str]]:
    """What is computed now, with all that a person added, and notes on their text that has lost its place."""
    notes: list[str] = []
    computed = {asset.path: asset for asset in new.changed_assets}
    still_changed = set(changed)
    kept = {asset.path: asset for asset in old.changed_assets if asset.path in still_changed}
    listed = list((kept | computed).values())
    # What followed from an asset goes with it.
    implied = parties.configured_services([asset.path for asset in old.changed_assets], settings)
    services = [
        name for name in old.affected_services if name in new.affected_services or name not in implied
    ]
    # A name that is only a guess gives way to those that are there.
    services = _union(
        services, [name for name in new.affected_services if name in settings.services or not services]
    )

    def approvers(of: Sequence[manifests.Asset], services: list[str]) -> dict[str, str]:
        needs = parties.requirements(rules, (asset.path for asset in of), services, settings)
        return {owner_key(name): name for name in parties.required_owners(needs)}

    before, now = approvers(old.changed_assets, []), approvers(listed, services)
    named = {owner_key(name): name for name in old.required_approvers}
    named = {key: name for key, name in named.items() if key in now or key not in before}
    merged = structs.replace(
        new,
        changed_assets=listed,
        affected_services=services,
        affected_consumers=_union(old.affected_consumers, new.affected_consumers),
        compatibility_risks=_merged_risks(
            old.compatibility_risks, found.changes, new.compatibility_risks, notes
        ),
        migration_risks=_merged_risks(old.migration_risks, found.hazards, new.migration_risks, notes),
        required_tests=_union(old.required_tests, new.required_tests),
        required_approvers=[*named.values(), *(name for key, name in now.items() if key not in named)],
        rollback_plan=old.rollback_plan,
    )
    return merged, notes


def _merged_risks[R: (CompatibilityRisk, MigrationRisk)](
    written: list[R], found: Sequence[Found], fresh: list[R], notes: list[str]
) -> list[R]:
    admissions = Admissions(written, found)
    current: dict[int, R] = {}
    added = []
    for one, risk in zip(found, fresh, strict=True):
        entry = admissions.entry_for(one)
        if entry is None or (admission.plays_down(entry, one) and not manifests.rule_of(entry)):
            added.append(risk)
        else:
            kind = one.type if admission.plays_down(entry, one) else entry.type
            current[id(entry)] = structs.replace(entry, type=kind)  # pyright: ignore[reportArgumentType]
    kept = []
    for entry in written:
        if id(entry) in current or not manifests.rule_of(entry):
            kept.append(current.get(id(entry), entry))
        elif (advice := manifests.advice_of(entry)) not in _GIVEN_ADVICE:
            notes.append(f"Written for a risk that is no longer found ({entry.description}): {advice}")
    return kept + added
