"""What a page's path says about it, and which path a new page gets."""

import hashlib
import re

from ..entry import Entry
from .meanings import fold

FOLDERS = {"entity": "entities", "module": "modules", "decision": "decisions", "term": "glossary"}
_KIND_OF_FOLDER = {folder: kind for kind, folder in FOLDERS.items()} | {"adr": "decision", "terms": "term"}
_NUMBER = re.compile(r"(?:decision|adr)?[-_ ]?(\d{1,4})(?!\d|-\d\d-\d\d)", re.I)
_AROUND_NAME = re.compile(r"^(?:\.{0,2}/)+|\.(?:md|markdown)$", re.I)
_LISTINGS = ("readme", "index", "_index", "summary", "toc")


def kind_of(entry: Entry) -> str:
    """The kind that a page states, or else the one that its folder implies."""
    if stated := entry.field("kind").lower():
        return stated
    folders = () if is_listing(entry.name) else reversed(entry.name.lower().split("/")[:-1])
    return next(filter(None, map(_KIND_OF_FOLDER.get, folders)), "note")


def is_listing(name: str) -> bool:
    """Whether a page is a table of contents for its folder."""
    return name.rpartition("/")[2].rpartition(".")[0].lower() in _LISTINGS


def decision_number(name: str) -> int:
    """12 for decision-0012, ADR-12 and decisions/0012-title.md; 0 if there is none."""
    found = _NUMBER.match(name.rpartition("/")[2])
    return int(found[1]) if found else 0


def wiki_name(name: str) -> str:
    """One spelling for all the ways that a wikilink can name a page."""
    return fold(_AROUND_NAME.sub("", name))


def wiki_names(entry: Entry) -> list[str]:
    """What a wikilink may call the page: its id, title or aliases, or any end of its path."""
    parts = entry.name.split("/")
    ends = ("/".join(parts[start:]) for start in range(len(parts)))
    return list(dict.fromkeys(map(wiki_name, (entry.id, entry.title, *entry.aliases, *ends))))


def file_stem(title: str) -> str:
    words = re.sub(r"(?<=[a-z0-9])(?=[A-Z][a-z])", "-", title).lower()
    return re.sub(r"[\W_]+", "-", words)[:60].strip("-") or hashlib.sha256(title.encode()).hexdigest()[:8]
