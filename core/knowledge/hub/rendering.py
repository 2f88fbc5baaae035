"""The part of a page that digest writes: front matter and Markdown, from what services have said."""

import posixpath
import re
from collections.abc import Iterable
from typing import NamedTuple
from urllib.parse import quote

from .meanings import fold
from .wiki import Mention, Page, Wiki

# In a change with more items of one kind than this, being in the same change says too little for a link.
MOST_LINKS = 20
_SECTIONS = {"entity": "Entities", "module": "Modules", "decision": "Decisions", "term": "Terms"}
_STATEMENT = {"entity": "summary", "module": "changes", "decision": "summary", "term": "definition"}
_MARKUP = re.compile(r"(?<!`)(`[^`|\n]+`)(?!`)|([\[\]<|`\\])")
_BLOCK_START = re.compile(r"^(?=[#>=~]|[-_*+]{2}|-$)")


class Generated(NamedTuple):
    meta: dict[str, str | list[str]]
    lines: list[str]


def generate(wiki: Wiki, page: Page, mentions: list[Mention], *, as_written: bool = False) -> Generated:
    """`as_written` keeps the links to pages that may have been classified since."""
    if not mentions:
        return Generated({}, [])
    related = [each for each in _related(wiki, page, mentions) if as_written or each.quotable]
    meta: dict[str, str | list[str]] = {"title": mentions[0].item.name}
    if page.kind == "term":
        names = {key: _last(getattr(each.item, key) for each in mentions) for key in ("cn", "en")}
        aliases = [names["cn"]] if names["cn"] and names["en"] else []
        meta = {"title": names["en"] or names["cn"], **names, "aliases": aliases}
    meta |= {
        "updated": mentions[-1].ack.digested_at[:10],
        "services": sorted({each.service for each in mentions}),
        "origins": list(dict.fromkeys(each.ack.content.origin for each in mentions)),
        "related": [each.id for each in related],
    }
    current = _current_statement(page, mentions)
    history = _history(page, mentions, current)
    sections = [
        [f"# {inline(str(meta['title']))}"],
        [f"**{inline(str(meta['cn']))}** / **{inline(str(meta['en']))}**"] if meta.get("aliases") else [],
        [_BLOCK_START.sub(r"\\", inline(line)) for line in current.splitlines()],
        _titled("Fields", _field_table(mentions) if page.kind == "entity" else []),
        _titled("Changes", history if page.kind == "module" else []),
        _titled("Related", _links(page, related)),
        _titled("Origin", [] if page.kind == "module" else history),
    ]
    lines = [line for section in sections if section for line in (*section, "")]
    return Generated({key: value for key, value in meta.items() if value}, lines[:-1])


def names_classified(wiki: Wiki, page: Page) -> bool:
    """Whether digest once linked the page to one that is confidential or secret now."""
    listed = page.entry.items("related") if page.entry else []
    hidden = {each for each in listed if each in wiki.pages and not wiki.pages[each].quotable}
    return bool(hidden) and any(each.id in hidden for each in _related(wiki, page, wiki.mentions[page.id]))


def inline(text: str) -> str:
    """Text on one line that Markdown shows as it is, but for `code`."""
    return _MARKUP.sub(lambda found: found[1] or f"\\{found[2]}", " ".join(text.split()))


def _current_statement(page: Page, mentions: list[Mention]) -> str:
    if page.kind == "module":
        return ""
    # Services see an entity from different sides, so the one that introduced it describes it.
    speakers = [each for each in mentions if page.kind != "entity" or each.service == mentions[0].service]
    return _last(_statement(page, each) for each in (*mentions, *speakers))


def _history(page: Page, mentions: list[Mention], current: str) -> list[str]:
    lines = []
    for each in reversed(mentions):
        said = _statement(page, each)
        origin = f"- {each.ack.digested_at[:10]}, `{each.ack.content.origin}`"
        lines.append(f"{origin}: {inline(said)}" if said and said != current else origin)
    return list(dict.fromkeys(lines))


def _field_table(mentions: list[Mention]) -> list[str]:
    rows: dict[str, list[str]] = {}
    for each in mentions:
        for field in each.item.fields:
            row = rows.setdefault(fold(field.name), [field.name, "", ""])
            row[1:] = field.type, field.description or row[2]
    header = ["Field", "Type", "Description"][: 3 if any(row[2] for row in rows.values()) else 2]
    table = [header, ["---"] * len(header), *(row[: len(header)] for row in rows.values())]
    return [f"| {' | '.join(map(inline, row))} |" for row in table] if rows else []


def _related(wiki: Wiki, page: Page, mentions: list[Mention]) -> list[Page]:
    ids: dict[str, None] = {}
    for mention in mentions:
        pages = mention.ack.pages
        for kind, listed in pages.items():
            if kind != page.kind and len(listed) <= MOST_LINKS:
                ids |= dict.fromkeys(listed)
    return [wiki.pages[each] for each in ids if each in wiki.pages]


def _links(page: Page, related: list[Page]) -> list[str]:
    lines = []
    for kind, section in _SECTIONS.items():
        links = [f"[{inline(each.title)}]({_href(page, each)})" for each in related if each.kind == kind]
        lines += [f"- {section}: {', '.join(links)}"] if links else []
    return lines


def _href(page: Page, target: Page) -> str:
    path = posixpath.relpath(f"/{target.name}", posixpath.dirname(f"/{page.name}"))
    return re.sub(r"[^\w./-]", lambda character: quote(character[0]), path)


def _titled(heading: str, lines: list[str]) -> list[str]:
    return [f"## {heading}", "", *lines] if lines else []


def _statement(page: Page, mention: Mention) -> str:
    return getattr(mention.item, _STATEMENT[page.kind])


def _last(texts: Iterable[str]) -> str:
    return next(filter(None, reversed(list(texts))), "")
