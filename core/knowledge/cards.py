"""What the index keeps of one page. All of it is worked out before the index is locked for writing."""

import re
import time
from pathlib import Path
from typing import NamedTuple

from .. import files
from . import entry, routing_map, words
from .entry import Entry

# A file this young may change again within the same tick of the clock, and keep its stamp.
_SETTLING_NS = 50_000_000
_NAME_PARTS = re.compile(r"[()（）]| [/|] ")
_SCRIPT_CHANGE = re.compile(r"(?<=[^\x00-\u2fff]) (?=[A-Za-z])|(?<=[A-Za-z]) (?=[^\x00-\u2fff])")
_LINK_KEYS = ("related", "supersedes", "superseded_by")
_MOST_NAME_UNITS = 40


class Card(NamedTuple):
    """A page in the catalogue. One above the clearance has nothing after `route`."""

    stamp: str
    digest: str
    level: int
    route: str
    id: str | None = None
    title: str | None = None
    kind: str | None = None
    status: str | None = None
    aliases: str | None = None
    names: str = ""  # for FTS5
    phrases: frozenset[tuple[str, str]] = frozenset()


class Text(NamedTuple):
    digest: str
    columns: tuple[str, str, str]  # for FTS5: names, headings, body
    targets: set[str]  # the ids, and the paths from the folder, that the page points at


def stamp(path: str) -> str:
    return str(files.fingerprint(path))


def settled_stamp(path: str) -> str:
    """A stamp to keep. It is empty, and so equal to none, while the file is young."""
    found = files.fingerprint(path)
    return "" if found and 0 <= time.time_ns() - found[3] < _SETTLING_NS else str(found)


def card(folder: Path, name: str, clearance: int) -> Card | None:
    """None where there is no such page."""
    path = f"{folder}/{name}"
    stamp_before = settled_stamp(path)
    if not entry.is_page_file(path):
        return None
    page = entry.read(folder, name)
    bare = Card(stamp_before, page.digest, page.level, routing_map.route(page))
    if page.level > clearance:
        return bare
    return bare._replace(
        id=page.id,
        title=page.title,
        kind=page.kind,
        status=page.field("status"),
        aliases="\n".join(page.aliases),
        names=_names(page),
        phrases=_phrases(page),
    )


def text(folder: Path, name: str) -> Text:
    page = entry.read(folder, name)
    headings = "\n".join(heading.text for heading in page.outline.headings if heading.text != page.title)
    body = "\n".join([page.prose, page.id, *page.items("sources"), page.field("scope")])
    targets = {target for key in _LINK_KEYS for target in page.items(key)}
    for link in page.outline.links:
        targets.add(
            link.target.partition("#")[0] if link.kind == "wiki" else page.linked_name(link.target) or ""
        )
    return Text(page.digest, (_names(page), words.indexed(headings), words.indexed(body)), targets - {""})


def _names(page: Entry) -> str:
    return words.indexed("\n".join([page.title, *page.aliases, *page.items("keywords"), *page.items("tags")]))


def _phrases(page: Entry) -> frozenset[tuple[str, str]]:
    """The ways to name a page, each after its first two units. `退款 (Refund)` is named by either half."""
    names = [page.title, *page.aliases]
    names += [part for name in names for part in _NAME_PARTS.split(name)]
    if page.kind in ("term", "entity"):
        names += _SCRIPT_CHANGE.split(page.title)
    spellings = (units for units in map(words.units, set(names)) if len(units) <= _MOST_NAME_UNITS)
    return frozenset((" ".join(units[:2]), " ".join(units)) for units in spellings if words.is_name(units))
