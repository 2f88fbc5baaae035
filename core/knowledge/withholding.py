"""A link's text is often the title of its target, so a link to an entry above the clearance is withheld."""

import re

from . import entry
from .entry import Entry
from .index import Index

WITHHELD = "(withheld)"
_LINK = re.compile(r'(?<!\\)\[(?:[^\[\]\\\n]|\\.)*\]\(<?([^()\s>]+)>?(?: +"[^"\n]*")?\)')


def applied(index: Index, source: str, page: Entry) -> Entry:
    """The page, line for line, without its links to hidden entries or their ids under `related`."""
    ids: list[str] = []

    def shown(link: re.Match[str]) -> str:
        name = page.linked_name(link[1])
        query = "SELECT 1 FROM pages WHERE source = ? AND name = ? AND id IS NULL"
        if not (name and index.db.execute(query, (source, name)).fetchone()):
            return link[0]
        ids.append(entry.read(index.shelves[source].folder, name).id)
        return WITHHELD

    body = _LINK.sub(shown, page.body)
    if not ids:
        return page
    header = page.text.removesuffix(page.body)
    for hidden in set(ids) & set(page.items("related")):
        header = re.sub(rf"(?<![\w-]){re.escape(hidden)}(?![\w-])", WITHHELD, header)
    return Entry(page.name, header + body)
