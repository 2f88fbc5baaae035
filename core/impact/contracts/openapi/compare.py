"""Compares two versions of a description, operation by operation."""

import gc
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from typing import Any

from ...changes import Change, Read, not_analysed
from .description import Description, Versions, mapping, sequence
from .endpoints import OperationComparer
from .operations import METHODS, Operation, routes
from .schemas import SchemaComparer, Use


@contextmanager
def _no_collection() -> Generator[None]:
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
    changes = [*_servers(versions), *_login_addresses(versions), *_operation_changes(versions)]
    changes += _unused_schemas(versions)
    changes += _doubts(versions)
    return list(dict.fromkeys(changes))


def _operation_changes(versions: Versions) -> Iterator[Change]:
    schemas = SchemaComparer(versions)
    changes, unstable = [], set()
    for section in ("paths", "webhooks"):
        for name, old, new in _changed_operations(versions, section):
            changes += OperationComparer(name, schemas, outbound=section == "webhooks").compare(old, new)
            if old and old.stability in ("draft", "alpha"):  # which promises nothing yet
                unstable.add(name)
    for change in (*changes, *schemas.changes()):
        excused = change.type == "breaking" and change.subject in unstable
        yield change._replace(type="behavior") if excused else change


def _unused_schemas(versions: Versions) -> Iterator[Change]:
    """One that no operation names may still travel: as a discriminator's subtype, or in another API."""
    schemas = SchemaComparer(versions)
    before = versions.old.unused_schemas()
    for name, ref in versions.new.unused_schemas().items():
        if name in before:
            for kind in ("request", "response"):
                use = Use(f"Schema {name}", kind, f"in a {kind},", returned=kind == "response")
                schemas.add(use, {"$ref": before[name]}, {"$ref": ref}, as_text=False)
    return (change._replace(type="behavior") for change in schemas.changes() if change.type == "breaking")


def _doubts(versions: Versions) -> Iterator[Change]:
    old, new = versions.old, versions.new
    # One for each reason, since a broken file breaks every reference to it.
    reasons = {why: ref for ref, why in new.broken.items() if ref in new.unread or ref not in old.broken}
    for why, ref in reasons.items():
        yield not_analysed(new.path, f"$ref {ref} cannot be followed: {why}")
    if old.unread and not reasons:
        yield not_analysed(new.path, f"before this change, {old.broken[min(old.unread)]}")


def _login_addresses(versions: Versions) -> Iterator[Change]:
    before, after = versions.old.security_schemes, versions.new.security_schemes
    for name in before:
        if name in after and (gone := _addresses(before[name]) - _addresses(after[name])):
            text = f"security scheme {name} no longer uses {', '.join(sorted(gone))}"
            yield Change("behavior", "api-security-url-changed", versions.new.path, text, name)


def _addresses(scheme: dict[str, Any]) -> set[str]:
    flows = (scheme, *map(mapping, mapping(scheme.get("flows")).values()))
    return {str(value) for flow in flows for key, value in flow.items() if key.endswith("Url")}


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
    same_defaults = old.security_schemes == new.security_schemes and all(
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
