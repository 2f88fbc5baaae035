"""`abstractions`: entities that several services define almost alike, and could share."""

import math
from collections import Counter, defaultdict
from typing import NamedTuple

from ...knowledge.hub.meanings import fold
from ...runs.ledger import Ledger
from ..corpus import Corpus
from ..facts import Page
lazy from ...knowledge.hub.progress import Progress

# The share of their fields that two entities must have in common.
ALIKE = 0.6
# So many earlier entities with one field are compared at most, which keeps the time linear.
MOST_CANDIDATES = 50
# Every table has these, so they say nothing of what it is.
_BOOKKEEPING = frozenset(("id", "createdat", "updatedat", "deletedat", "createtime", "updatetime", "version"))


class Shape(NamedTuple):
    page: Page
    name: str
    service: str
    fields: frozenset[str]


def check(corpus: Corpus, changes: list[Progress], ledger: Ledger) -> None:
    for group in _groups(_shapes(corpus, changes)):
        if len({shape.service for shape in group}) < 2:
            continue
        group.sort(key=lambda shape: (shape.page.name, shape.service))
        shared = frozenset.intersection(*(shape.fields for shape in group))
        spelled = {field.key[1]: field.name for field in group[0].page.fields}
        named = ", ".join(f"{shape.name} ({shape.service})" for shape in group[:8])
        more = f" and {len(group) - 8} more" if len(group) > 8 else ""
        ledger.find(
            "info",
            f"{named}{more} are nearly the same entity.",
            list(dict.fromkeys(f"file:{shape.page.name}" for shape in group[:8])),
            basis="derived",
            path=group[0].page.name,
            line=group[0].page.fields[0].line,
            hint=f"They share {', '.join(sorted(spelled.get(key) or key for key in shared))}. One model could serve all.",
        )


def _shapes(corpus: Corpus, changes: list[Progress]) -> list[Shape]:
    # One page holds what all services say of an entity, so their signals tell who defines which fields.
    defined: dict[str, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    for each in changes:
        for entity in each.content.entities if each.content and each.state == "ACKED" else ():
            defined[fold(entity.name)][each.service].update(fold(field.name) for field in entity.fields)
    found = []
    for page in corpus.pages:
        own = {field.key[1] for field in page.fields if field.sure and field.key[0] == page.fields[0].key[0]}
        if own and page.quotable and not page.retired:
            service = page.services[0] if page.services else page.name.rpartition("/")[0] or page.name
            for name, fields in (defined.get(fold(page.title)) or {service: own}).items():
                found.append(Shape(page, page.title, name, frozenset(fields - _BOOKKEEPING)))
    return [shape for shape in found if len(shape.fields) > 1]


def _groups(shapes: list[Shape]) -> list[list[Shape]]:
    """Two shapes that are alike must share one of their rarest fields, so only such pairs are compared."""
    frequency = Counter(field for shape in shapes for field in shape.fields)
    groups: list[list[Shape]] = []
    with_field: dict[str, list[list[Shape]]] = defaultdict(list)
    for shape in shapes:
        ordered = sorted(shape.fields, key=lambda field: (frequency[field], field))
        rarest = ordered[: len(ordered) - math.ceil(ALIKE * len(ordered)) + 1]
        candidates = (group for field in rarest for group in with_field[field][-MOST_CANDIDATES:])
        if group := next((each for each in candidates if _alike(each[0], shape)), None):
            group.append(shape)
        else:
            groups.append([shape])
            for field in rarest:
                with_field[field].append(groups[-1])
    return groups


def _alike(one: Shape, other: Shape) -> bool:
    shared = len(one.fields & other.fields)
    return shared >= ALIKE * (len(one.fields) + len(other.fields) - shared)
