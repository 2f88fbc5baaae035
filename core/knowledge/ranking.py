"""Questions for an index: which pages a text names, which match a query best, and which are linked."""

import json
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from . import words
from .index import Index, Page

# A pasted log or file is a prompt too. Past this, more words add only time.
MOST_CHARACTERS = 20_000
MOST_TERMS = 48
_COLUMN_WEIGHTS = "6.0, 2.0, 1.0"  # names, headings, body
_CANDIDATES = 30
_FEW = 5
_CHARACTER_WEIGHT = 0.3
_RETIRED = ("superseded", "deprecated", "archived", "rejected")


class Query(NamedTuple):
    text: str
    own: list[str]  # its terms
    others: list[str]  # those of the other names of what it names: 退款 also looks for refund
    named: list[tuple[Page, str]]
    is_task: bool

    @property
    def terms(self) -> list[str]:
        return [*self.own, *self.others]


def named(index: Index, text: str, limit: int = 20) -> list[tuple[Page, str]]:
    """The pages whose title or alias stands whole in `text`, each with that name's units; longest first."""
    units = words.units(text[:MOST_CHARACTERS])
    heads = json.dumps([*{*units, *map(" ".join, pairwise(units))}])
    query = """SELECT page, phrase, max(length(phrase)) AS size FROM names
        WHERE head IN (SELECT value FROM json_each(?)) AND instr(?, ' ' || phrase || ' ')
        GROUP BY page ORDER BY size DESC, page LIMIT ?"""
    phrases = {
        key: phrase for key, phrase, _ in index.db.execute(query, (heads, f" {' '.join(units)} ", limit))
    }
    return [(page, phrases[page.key]) for page in index.by_keys(list(phrases))]


def understood(index: Index, text: str, *, is_task: bool = False) -> Query:
    text = text[:MOST_CHARACTERS]
    own = ((is_task and words.subjects(text)) or words.terms(text))[:MOST_TERMS]
    pages = named(index, text)
    translated = [page for page, _ in pages if page.aliases or words.is_bilingual(page.title)]
    names = [f"{page.title}\n{page.aliases}" for page in translated[:4]]
    others = [term for term in words.terms("\n".join(names))[:MOST_TERMS] if term not in own]
    return Query(text, own, others, pages, is_task)


def best(index: Index, query: Query, limit: int, kind: str | None = None) -> list[Page]:
    """By BM25. A page that the query names rises. One that is no longer in force, or only a word's meaning, falls."""
    phrases = [f'"{" ".join(words.pairs(run))}"' for run in words.runs(query.text)[:8] if len(run) <= 8]
    own = [*map(expression, query.own), *phrases]
    wanted = max(_CANDIDATES, limit)
    scores = _scores(index, [*own, *map(expression, query.others)], wanted, kind)
    scores = scores or _scores(index, [f'"{term}"*' for term in query.own if len(term) > 2], wanted, kind)
    phrase_of = {page.key: phrase for page, phrase in query.named if kind in (None, page.kind)}
    if query.others:  # a page must not gain by the names that it lent to the query
        scores |= _scores(index, own, wanted, kind, among=list(phrase_of))
    if len(scores) < _FEW and not query.is_task:
        # A question in other words than its answer often shares a character with it: 血样 and 溶血.
        characters = [expression(each) for each in words.loose_characters(query.text)[:MOST_TERMS]]
        for key, score in _scores(index, characters, _FEW, kind).items():
            scores[key] = scores.get(key, 0) + _CHARACTER_WEIGHT * score
    top, length = max(scores.values(), default=1), len(" ".join(words.units(query.text)))
    for key, phrase in phrase_of.items():
        covered = len(phrase) / length
        scores[key] = scores.get(key, 0) + top * (2 if covered == 1 else covered**2)
    pages = index.by_keys(list(scores))
    pages.sort(key=lambda page: (-scores[page.key] * _standing(page, query), page.id))
    return pages[:limit]


def linked(index: Index, pages: Sequence[Page]) -> list[Page]:
    """The pages that these point at, and that point at these, by `related` or by a link."""
    found: list[Page] = []
    for page in pages:
        either_way = """key IN (
            SELECT key FROM links JOIN pages ON id = target COLLATE NOCASE WHERE page = ?1
            UNION SELECT key FROM links JOIN pages ON source = ?2 AND name IN (target, target || '.md') WHERE page = ?1
            UNION SELECT page FROM links WHERE target IN (?3, ?4, ?5)) ORDER BY id"""
        found += index.pages(either_way, page.key, page.source, page.id, page.name, page.title)
    return [page for page in dict.fromkeys(found) if page not in pages]


def expression(term: str) -> str:
    """A term as FTS5 syntax. Terms hold only letters and digits, so quotes make them inert."""
    return f'"{term}"*' if len(term) == 1 and words.is_unspaced(term) else f'"{term}"'


def _standing(page: Page, query: Query) -> float:
    if page.status.lower() in _RETIRED:
        return 0.6
    # A query that says more than a term asks about the thing, and not what the word means.
    if page.kind == "term" and not set(query.own) <= set(words.terms(f"{page.title}\n{page.aliases}")):
        return 0.4
    return 1


def _scores(
    index: Index, expressions: list[str], limit: int, kind: str | None, among: list[int] | None = None
) -> dict[int, float]:
    if not expressions:
        return {}
    query = f"""SELECT rowid, -bm25(texts, {_COLUMN_WEIGHTS}) AS score FROM texts WHERE texts MATCH ?1
        AND (?2 IS NULL OR (SELECT kind FROM pages WHERE key = texts.rowid) = ?2)
        AND (?3 = 'null' OR +rowid IN (SELECT value FROM json_each(?3))) ORDER BY score DESC LIMIT ?4"""
    return dict(index.db.execute(query, (" OR ".join(expressions), kind, json.dumps(among), limit)))
