"""`terms`: one term with two translations or definitions, and discouraged variants in use."""

import functools
from collections.abc import Sequence

from ...knowledge import entry as entries
from ...knowledge.hub.meanings import definitions_differ, fold, is_chinese
from ...knowledge.words import singular
from ...runs import keys
from ...runs.ledger import Ledger
from ..corpus import Corpus, report
from ..facts import Gloss, Page, Reference, Term
lazy from ..reading.variants import finder

Defined = tuple[Page, Term]


def check(corpus: Corpus, ledger: Ledger) -> None:
    # The others are held against a term's own page, or else against the longest glossary.
    pages = sorted(
        (page for page in corpus.pages if page.terms and not page.retired),
        key=lambda page: (page.kind != "term", -len(page.terms)),
    )
    glossary = [(page, term) for page in pages for term in page.terms]
    _compare(glossary, ledger)
    _check_glosses(corpus, glossary, ledger)
    _check_variants(corpus, glossary, ledger)


def _compare(glossary: list[Defined], ledger: Ledger) -> None:
    """Hold each term against the first of its name."""
    by_chinese: dict[str, Defined] = {}
    by_english: dict[str, Defined] = {}
    meanings: dict[tuple[str, bool], Defined] = {}
    for this in glossary:
        term = this[1]
        cn, en = fold(term.cn), _singular(term.en)
        if cn and en:
            first = by_chinese.setdefault(term.cn, this)
            if _singular(first[1].en) != en:
                _clash(ledger, this, first, f"{term.cn} is translated as {term.en!r} here", repr(first[1].en))
                continue
            first = by_english.setdefault(en, this)
            if fold(first[1].cn) != cn:
                _clash(ledger, this, first, f"{term.en} is translated as {term.cn!r} here", repr(first[1].cn))
                continue
        if term.definition:
            firsts = [
                meanings.setdefault((name, is_chinese(term.definition)), this) for name in (cn, en) if name
            ]
            for first in firsts:
                if first[1].definition != term.definition and definitions_differ(
                    first[1].definition, term.definition
                ):
                    said = f"{' / '.join(filter(None, (term.cn, term.en)))} is defined as {term.definition[:120]!r} here"
                    _clash(ledger, this, first, said, repr(first[1].definition[:120]))
                    break


def _clash(ledger: Ledger, this: Defined, first: Defined, here: str, there: str) -> None:
    message = f"{here}, but as {there} in {first[0].name}."
    other = first[0], first[1].line
    report(ledger, "warning", this[0], this[1].line, message, other=other, hint="Keep one.")


def _check_glosses(corpus: Corpus, glossary: list[Defined], ledger: Ledger) -> None:
    pages = [page for page in corpus.pages if page.glosses and not page.retired]
    introduced = [(page, _term_of(gloss)) for page in pages for gloss in page.glosses if gloss.bold]
    known: dict[str, Defined] = {}
    for page, term in (*glossary, *introduced):
        for name in (term.cn, _singular(term.en)) if term.cn and term.en else ():
            known.setdefault(name, (page, term))
    for page in pages:
        defining = {term.line for term in page.terms}
        for gloss in page.glosses:
            found = next(filter(None, map(known.get, _endings(gloss.before))), None)
            if found and gloss.line not in defining and _mistranslates(gloss, found[1]):
                source, term = found
                name, usual = (term.cn, term.en) if is_chinese(gloss.before) else (term.en, term.cn)
                message = (
                    f"{name} is translated as {gloss.translation!r} here, but as {usual!r} in {source.name}."
                )
                report(
                    ledger, "warning", page, gloss.line, message, other=(source, term.line), basis="derived"
                )


def _term_of(gloss: Gloss) -> Term:
    en, cn = sorted((gloss.before, gloss.translation), key=is_chinese)
    return Term(gloss.line, gloss.line, cn, en)


def _endings(words: str) -> list[str]:
    """The names that these words may end in, longest first."""
    if is_chinese(words):
        return [words[start:] for start in range(len(words) - 1)]
    listed = words.split()
    return [_singular("".join(listed[start:])) for start in range(len(listed))]


def _mistranslates(gloss: Gloss, term: Term) -> bool:
    if is_chinese(gloss.translation):
        usual, given = term.cn, gloss.translation
        # Chinese in brackets is mostly a remark. Another word for the same thing shares a character with it.
        if len(given) != len(usual) or set(usual).isdisjoint(given):
            return False
    else:
        usual, given = _singular(term.en), _singular(gloss.translation)
    # 部分退款（Partial refund） is a longer term, not another translation.
    return usual not in given and given not in usual


def _check_variants(corpus: Corpus, glossary: list[Defined], ledger: Ledger) -> None:
    preferred: dict[str, tuple[str, Defined | None]] = {
        word.lower(): (better, None)
        for word, better in corpus.subject.settings.discouraged.items()
        if word.strip()
    }
    for page, term in glossary:
        for word in term.discouraged:
            preferred[word.lower()] = (term.cn if is_chinese(word) else term.en) or term.name, (page, term)
    approved = {name.lower() for _, term in glossary for name in (term.cn, term.en) if name}
    # A variant that differs from its term only in case cannot be told from it.
    preferred = {word: use for word, use in preferred.items() if word != use[0].lower()}
    if not preferred:
        return
    approved |= {better.lower() for better, _ in preferred.values() if better}
    _search(corpus, sorted(preferred), sorted(approved))
    for page in corpus.pages:
        for use in () if page.retired else page.variants or ():
            better, source = preferred[use.text]
            if source and source[0] is page and source[1].line <= use.line <= source[1].last_line:
                continue
            other = source and (source[0], source[1].line)
            message = f"{use.text!r} is discouraged: the term is {better!r}."
            report(ledger, "warning", page, use.line, message, other=other)


def _search(corpus: Corpus, discouraged: list[str], approved: list[str]) -> None:
    """Fill in each page's `variants`. Other words mean searching every page again, but parsing only the hits."""
    shielding = _containing(approved, discouraged)
    vocabulary = keys.digest(discouraged, shielding)
    pages = [page for page in corpus.pages if page.variants is None or vocabulary != corpus.vocabulary]
    work = functools.partial(_uses, str(corpus.root), tuple(discouraged), tuple(shielding))
    found = (uses for batch in corpus.in_batches(work, [page.name for page in pages]) for uses in batch)
    for page, uses in zip(pages, found, strict=True):
        page.variants, corpus.changed = uses, True
    corpus.vocabulary = vocabulary


def _containing(approved: list[str], discouraged: list[str]) -> list[str]:
    return list(filter(finder(tuple(discouraged), ()).may_use, approved))


def _uses(
    root: str, discouraged: tuple[str, ...], approved: tuple[str, ...], names: Sequence[str]
) -> list[list[Reference]]:
    search = finder(discouraged, approved)
    return [search.uses(entries.read(root, name)) for name in names]


def _singular(english: str) -> str:
    return singular(fold(english)) if english.strip("-_ ") else ""
