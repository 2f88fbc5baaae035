"""Where a change contradicts what another service has defined. A service may always revise its own."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from .change import Change, Decision, Entity, Item, Term
from .meanings import definitions_differ, figures, figures_differ, fold, type_key
from .wiki import Page, Wiki
lazy from ...health.reading import fields, terms
lazy from ...health.reading.prose import Prose


class Contradiction(NamedTuple):
    subject: str
    standing: str
    holder: str
    proposed: str

    def __str__(self) -> str:
        return f"{self.subject} is {self.standing!r} for {self.holder}, but {self.proposed!r} here"


class _Claim(NamedTuple):
    subject: str
    value: str
    differs: Callable[[str, str], object]


class _Speaker(NamedTuple):
    service: str
    shown: str


# For each claim's key, who gave it which value, the standing one last.
_Said = dict[str, list[tuple[_Speaker, str]]]


def find(wiki: Wiki, change: Change) -> list[Contradiction]:
    found = []
    for kind, items in change.by_kind().items():
        for item in items:
            page = wiki.find(kind, item)
            if page is None:
                continue
            said = _said_by_people(page)
            for mention in wiki.mentions.get(page.id, []):
                for key, claim in _claims(mention.item).items():
                    speaker = _Speaker(mention.service, mention.ack.content.origin)
                    said.setdefault(key, []).append((speaker, claim.value))
            for each in _against(item, said, change.service):
                found.append(each if page.quotable else each._replace(standing="(classified)"))
    return found


def _against(item: Item, said: _Said, service: str) -> Iterator[Contradiction]:
    for key, claim in _claims(item).items():
        if key not in said or not claim.differs(standing := said[key][-1][1], claim.value):
            continue
        holders = (
            speaker.shown
            for speaker, value in said[key]
            if speaker.service != service and not claim.differs(standing, value)
        )
        if holder := next(holders, None):
            yield Contradiction(claim.subject, standing, holder, claim.value)


def _said_by_people(page: Page) -> _Said:
    """What a page that digest did not start defines, on behalf of its owner."""
    entry = page.entry
    if entry is None or "origins" in entry.meta:
        return {}
    prose, owner = Prose(entry), entry.field("owner")
    values = {
        each.key[1]: each.type for each in fields.read(prose, page.kind) if each.key[0] == fold(page.title)
    }
    for term in terms.read(prose, page.kind)[:1] if page.kind == "term" else ():
        values = {"cn": term.cn, "en": term.en}
    speaker = _Speaker(owner, owner if owner and page.quotable else "the wiki")
    return {key: [(speaker, value)] for key, value in values.items() if value}


def _claims(item: Any) -> dict[str, _Claim]:
    claims: dict[str, _Claim] = {}
    if isinstance(item, Entity):
        for field in item.fields:
            claims[fold(field.name)] = _Claim(f"{item.name}.{field.name}", field.type, _types_differ)
    elif isinstance(item, Decision):
        claims["summary"] = _Claim(f"The decision {item.title}", item.summary, _figures_differ)
    elif isinstance(item, Term):
        claims["en"] = _Claim(f"The English for {item.cn}", item.en, _names_differ)
        claims["cn"] = _Claim(f"The Chinese for {item.en}", item.cn, _names_differ)
        claims["definition"] = _Claim(f"The meaning of {item.name}", item.definition, definitions_differ)
    return {key: claim for key, claim in claims.items() if claim.value}


def _types_differ(one: str, other: str) -> bool:
    return type_key(one) != type_key(other)


def _names_differ(one: str, other: str) -> bool:
    return fold(one) != fold(other)


def _figures_differ(one: str, other: str) -> object:
    return figures_differ(figures(one), figures(other))
