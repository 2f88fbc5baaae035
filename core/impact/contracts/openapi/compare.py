"""Compares two versions of a description, operation by operation."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

from ...changes import Change, Read, not_analysed
from .description import Description, Versions, mapping, sequence
from .endpoints import STABILITY, OperationComparer
from .operations import METHODS, Operation, routes, security_schemes
from .schemas import SchemaComparer


@contextmanager
def _no_collection() -> Iterator[None]:
    """A large description is a million containers and no garbage. Scanning them took a third of the time."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


@_no_collection()
def compare(read_old: Read, old_path: str, read_new: Read, new_path: str) -> list[Change]:
    versions = Versions(Description(read_old, old_path), Description(read_new, new_path))
    schemas = SchemaComparer(versions)
    changes = list(_servers(versions))
    unstable = set()
    for section in ("paths", "webhooks"):
        for name, old, new in _changed_operations(versions, section):
            changes += OperationComparer(name, schemas, outbound=section == "webhooks").compare(old, new)
            if old and old.raw.get("x-stability-level") in STABILITY[:2]:
                unstable.add(name)
    changes += schemas.changes()
    # An operation that is marked as a draft or an alpha promises nothing yet.
    changes = [
        change._replace(type="behavior")
        if change.type == "breaking" and change.subject in unstable
        else change
        for change in changes
    ]
    for one, other, version in ((versions.new, versions.old, "new"), (versions.old, versions.new, "old")):
        for ref, reason in one.broken.items():
            if ref not in other.broken:
                changes.append(
                    not_analysed(new_path, f"$ref {ref} of the {version} version leads nowhere: {reason}")
                )
    return list(dict.fromkeys(changes))


def _servers(versions: Versions) -> Iterator[Change]:
    old, new = versions.old.root, versions.new.root
    before, after = (str(root.get("basePath") or "").rstrip("/") or "/" for root in (old, new))
    if "swagger" in old and "swagger" in new and before != after:
        text = f"basePath changed from {before} to {after}, which moves every operation"
        yield Change("breaking", "api-base-path-changed", versions.new.path, text, "basePath")
    before, after = (
        {str(mapping(server).get("url")) for server in sequence(root.get("servers"))}
        | {str(root.get("host", ""))}
        for root in (old, new)
    )
    if new and (gone := before - after - {""}):
        yield Change(
            "behavior",
            "api-server-removed",
            versions.new.path,
            f"is no longer served at {', '.join(sorted(gone))}",
        )


def _changed_operations(
    versions: Versions, section: str
) -> Iterator[tuple[str, Operation | None, Operation | None]]:
    old, new = versions.old, versions.new
    same_defaults = security_schemes(old) == security_schemes(new) and all(
        old.root.get(key) == new.root.get(key) for key in ("security", "consumes", "produces")
    )
    before, after = routes(old, section), routes(new, section)
    for key in before | after:
        (old_route, old_item), (new_route, new_item) = before.get(key, ("", None)), after.get(key, ("", None))
        if same_defaults and versions.alike(old_item, new_item):
            continue
        old_item, new_item = old.follow(old_item), new.follow(new_item)
        for method in METHODS:
            if method in old_item or method in new_item:
                yield (
                    f"{method.upper()} {new_route or old_route}",
                    Operation(old, old_route, old_item, old.follow(old_item[method]))
                    if method in old_item
                    else None,
                    Operation(new, new_route, new_item, new.follow(new_item[method]))
                    if method in new_item
                    else None,
                )
