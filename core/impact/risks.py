"""Hands each changed asset to its analyser. What cannot be analysed becomes a risk that says so."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from .. import files
from ..errors import StewardError
from ..text import listed
from . import recognition
from .assets import Assets
from .changes import NOT_ANALYSED, Change, Hazard, Read, not_analysed
from .comparison import Comparison
from .settings import ManifestSettings
lazy from .contracts import graphql_schema, protobuf
lazy from .contracts.openapi.compare import compare
lazy from .migrations import analysis, script

_GRAVEST_FIRST = ("breaking", "behavior", "deprecation", "compatible")
_MOST_COMPATIBLE = 100  # More would only bury the others.
_ALTERED = re.compile(rb"alter\s+table\s+(?:if\s+exists\s+)?(?:only\s+)?(?:\S+\.)?[`\"]?(\w+)", re.I)
_WAY_BACK = re.compile(r"(?:^|[/._-])(?:down|undo|rollback)\.sql\Z|(?:^|/)U[\d._]+__[^/]*\Z")


class Risks(NamedTuple):
    changes: list[Change]
    hazards: list[Hazard]
    tables: list[str]  # that are altered, with or without a hazard


def analyse(comparison: Comparison, assets: Assets, settings: ManifestSettings) -> Risks:
    changes = [*_openapi(comparison, assets), *_graphql(comparison, assets), *_protobuf(comparison, assets)]
    for path in assets.of_kind("other-api"):
        if comparison.new(path) is None:
            changes.append(Change("breaking", "contract-removed", path, "the contract was removed"))
        else:
            changes.append(not_analysed(path, "steward has no comparer for this format."))
    changes.sort(key=lambda change: _GRAVEST_FIRST.index(change.type))
    changes = list(dict.fromkeys(changes))
    if len(harmless := [change for change in changes if change.type == "compatible"]) > _MOST_COMPATIBLE:
        more = f"{len(harmless) - _MOST_COMPATIBLE} more compatible changes are not listed"
        changes[_MOST_COMPATIBLE - len(harmless) :] = [Change("compatible", "more", "Other operations", more)]
    hazards = list(_migrations(comparison, assets, settings))
    new_files = (
        comparison.new(path) or b"" for path in assets.of_kind("sql") if comparison.old(path) is None
    )
    tables = [name.decode() for data in new_files for name in _ALTERED.findall(data)]
    return Risks(changes, hazards, tables)


def _guarded(paths: list[str], compare: Callable[..., list[Change]], *arguments: object) -> list[Change]:
    try:
        return compare(*arguments)
    except (StewardError, RecursionError) as error:
        return [not_analysed(path, f"it could not be parsed or compared: {error}") for path in paths]


def _openapi(comparison: Comparison, assets: Assets) -> Iterator[Change]:
    moved = set(assets.renamed_from.values())
    for path in assets.descriptions:
        if path not in moved:
            old_path = assets.renamed_from.get(path, path)
            yield from _guarded([path], compare, comparison.old, old_path, comparison.new, path)
            if old_path != path:
                yield Change("compatible", "contract-moved", path, f"was renamed from {old_path}")


def _graphql(comparison: Comparison, assets: Assets) -> Iterator[Change]:
    if not (changed := assets.of_kind("graphql")):
        return
    everything = comparison.all_paths(*recognition.GRAPHQL_SUFFIXES)

    for paths in graphql_schema.by_schema(comparison.old, comparison.new, changed):
        yield from _guarded(paths, graphql_schema.compare, comparison.old, comparison.new, paths, everything)


def _protobuf(comparison: Comparison, assets: Assets) -> Iterator[Change]:
    if changed := assets.of_kind("protobuf"):
        yield from _guarded(
            changed, protobuf.compare, comparison.old, comparison.new, changed, comparison.all_paths(".proto")
        )


def _migrations(comparison: Comparison, assets: Assets, settings: ManifestSettings) -> Iterator[Hazard]:
    moved = set(assets.renamed_from.values())
    for path in sorted(assets.of_kind("sql") + assets.of_kind("code-migration")):
        if path not in moved:
            try:
                yield from _migration(comparison, assets, path, settings)
            except StewardError as error:
                yield Hazard(
                    "schema", NOT_ANALYSED, path, 0, f"could not be parsed, so it was not analysed: {error}"
                )


def _migration(
    comparison: Comparison, assets: Assets, path: str, settings: ManifestSettings
) -> Iterator[Hazard]:
    old_path = assets.renamed_from.get(path, path)
    deleted = comparison.new(path) is None
    if comparison.old(old_path) is not None and recognition.runs_once(old_path):
        done = "deletes" if deleted else "edits" if path == old_path else f"renames {old_path},"
        text = f"{done} a migration that is already merged; databases that ran it will differ from new ones"
        yield Hazard("schema", "merged-migration", path, 0, text)
        if deleted:
            return
    if assets.kinds[path] == "code-migration":
        text = "is a migration in code, which is not analysed: describe what it does"
        yield Hazard("schema", NOT_ANALYSED, path, 0, text)
    elif not _WAY_BACK.search(path):
        before, after = _text(comparison.old, old_path), _text(comparison.new, path)
        dialect = script.dialect_of(path, after or before, settings.sql_dialect)
        hazards = analysis.analyse(path, after, dialect, before)
        yield from hazards
        if lost := list(dict.fromkeys(one.target for one in hazards if one.rule == "data-loss")):
            text = f"no rollback brings back the data of {listed(lost, 8)}"
            yield Hazard("irreversible", "no-way-back", path, 0, text)


def _text(read: Read, path: str) -> str:
    return files.decode(read(path) or b"", path)
