"""A link's text is often the title of its target, so a link to an entry above the clearance is withheld."""

import functools
import re
from pathlib import Path

from . import entry
from .entry import Entry
from .index import Index
lazy from .hub import naming

WITHHELD = "(withheld)"
_LINK = re.compile(r'(?<!\\)\[(?:[^\[\]\\\n]|\\.)*\]\(<?([^()\s>]+)>?(?: +"[^"\n]*")?\)')
_DEFINITION = re.compile(r"^ {0,3}\[([^\[\]\n]+)\]: *<?([^\s>]+).*", re.M)
_WIKILINK = re.compile(r"\[\[([^\[\]|#\n]++)[^\[\]\n]*\]\]")


def applied(index: Index, source: str, page: Entry) -> Entry:
    """The page, line for line, without its links to hidden entries or their ids under `related`."""
    hidden = _Hidden(index, source)
    body = _LINK.sub(lambda link: WITHHELD if hidden.has(page.linked_name(link[1])) else link[0], page.body)
    body = _WIKILINK.sub(lambda link: WITHHELD if hidden.is_called(link[1]) else link[0], body)
    for definition in _DEFINITION.finditer(page.body):
        if hidden.has(page.linked_name(definition[2])):
            use = rf"(?:\[[^\[\]\n]*\])?\[{re.escape(definition[1])}\]"
            body = re.sub(use, WITHHELD, body.replace(definition[0], ""), flags=re.I)
    header = page.text.removesuffix(page.body)
    for target in filter(hidden.is_called, page.items("related")):
        header = re.sub(rf"(?<![\w-]){re.escape(target)}(?![\w-])", WITHHELD, header)
    return page if header + body == page.text else Entry(page.name, header + body)


class _Hidden:
    def __init__(self, index: Index, source: str) -> None:
        self._index, self._source = index, source

    def has(self, name: str | None) -> bool:
        query = "SELECT 1 FROM pages WHERE source = ? AND name = ? AND id IS NULL"
        return bool(self._index.db.execute(query, (self._source, name)).fetchone())

    def is_called(self, target: str) -> bool:
        return (
            not self._index.pages("id = ? COLLATE NOCASE", target) and naming.wiki_name(target) in self._names
        )

    @functools.cached_property
    def _names(self) -> set[str]:
        folder = self._index.shelves[self._source].folder
        query = "SELECT name, digest FROM pages WHERE id IS NULL AND source = ?"
        pages = self._index.db.execute(query, (self._source,))
        return {each for name, digest in pages for each in _names_of(folder, name, digest)}


@functools.lru_cache(maxsize=4096)
def _names_of(folder: Path, name: str, digest: str) -> list[str]:
    """The index keeps nothing of a hidden page. `digest` only tells the cache when to read it again."""
    return naming.wiki_names(entry.read(folder, name))
