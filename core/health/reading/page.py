"""One file, read into everything that the checks will ask of it."""

import re
from collections.abc import Sequence

import msgspec

from ...knowledge import entry as entries
from ...knowledge.entry import Entry
from ...knowledge.hub.naming import is_listing, kind_of, wiki_names
from ..facts import Page, Reference
from . import decisions, fields, links, terms
from .prose import Prose, header_lines

_DECISION_PATH = re.compile(
    r"(?i)(?:^|/)(?:(?:adr|decision)[-_ ]?\d[^/]*$|(?:adrs|decision-records|[^/]*决策[^/]*)/)"
)
_RELATIONS = ("related", "depends_on", "relies_on", "decisions")

Stamped = tuple[str, tuple[int, int, int]]


def read_packed(root: str, batch: Sequence[Stamped]) -> bytes:
    """For another process: msgpack crosses the pipe many times faster than pickle."""
    return msgspec.msgpack.encode([read(entries.read(root, name), stamp) for name, stamp in batch])


def read(entry: Entry, stamp: tuple[int, int, int]) -> Page:
    prose, kind, found = Prose(entry), _kind(entry), links.read(entry)
    address = entry.name.replace("#", "%23")
    page = Page(
        name=entry.name,
        stamp=stamp,
        title=entry.title,
        id=entry.field("id"),
        kind=kind,
        status=decisions.status(prose, kind),
        quotable=entry.quotable,
        problem=entry.problem and Reference(*entry.problem),
        services=entry.items("services") or entry.items("service") or entry.items("owner"),
        updated=next(iter(_references(entry, "updated")), None),
        sources=_references(entry, "sources"),
        names="\n".join(wiki_names(entry)),
        offers=f"\n{address}#".join([address, *sorted(anchor.lower() for anchor in entry.outline.anchors())]),
        needs="\n".join({link.need for link in found}),
        packed_links=msgspec.msgpack.encode(found) if found else b"",
        related=[each for key in _RELATIONS for each in _references(entry, key)],
        cited_decisions=decisions.citations(prose),
        supersedes=decisions.predecessors(prose, kind),
        superseded_by=decisions.successors(prose, kind),
        decision=decisions.read(prose) if kind == "decision" else None,
        terms=terms.read(prose, kind),
        glosses=terms.glosses(prose),
        fields=fields.read(prose, kind),
        type_names=fields.type_names(prose),
    )
    if page.superseded_by:
        page.status = "superseded"
    return page


def _kind(entry: Entry) -> str:
    kind = kind_of(entry)
    if kind == "note" and not entry.field("kind") and _DECISION_PATH.search(entry.name):
        return "note" if is_listing(entry.name) else "decision"
    return kind


def _references(entry: Entry, key: str) -> list[Reference]:
    items = entry.items(key) if key in entry.meta else []
    return list(map(Reference, header_lines(entry, key, items), items, strict=False)) if items else []
