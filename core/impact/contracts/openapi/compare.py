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
    # One for each reason, since a broken file breaks every reference to it.
    doubts = {
        reason: ref
        for ref, reason in versions.new.broken.items()
        if ref in versions.new.unread or ref not in versions.old.broken
    }
    changes += [
        not_analysed(new_path, f"$ref {ref} cannot be followed: {why}") for why, ref in doubts.items()
    ]
    if versions.old.unread and not doubts:
        changes.append(
            not_analysed(new_path, f"before this change, {versions.old.broken[min(versions.old.unread)]}")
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
        was, now = _operations(old, old_route, old_item), _operations(new, new_route, new_item)
        for method in was | now:
            yield f"{method.upper()} {new_route or old_route}", was.get(method), now.get(method)


def _operations(description: Description, route: str, written: object) -> dict[str, Operation]:
    item = description.follow(written)
    return {
        key: Operation(description, route, item, description.follow(item[key]))
        for key in METHODS
        if key in item
    }
