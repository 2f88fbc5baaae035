"""Which decisions have been replaced, and which pages still lean on them."""

import re
from collections.abc import Iterator
from functools import cached_property
from urllib.parse import unquote

from ...knowledge.hub.naming import decision_number, is_listing, wiki_name
from ...runs.ledger import Ledger
from ..corpus import Corpus, report
from ..facts import Page

_KNOWS_IT_IS_OLD = re.compile(
    r"(?i)~~|supersed|deprecat|obsolete|formerly|previously|originally|no longer|until now|historical|\bused to\b"
    r"|replac\w+ (?:by |the )?ADR|ADR\S* (?:\w+ ){1,2}replaced|\breplaced by"
    r"|\b(?:old|previous|earlier|former) (?:\w+ )?(?:ADR|decision|rule|policy|approach|design)"
    r"|取代|替代|废弃|作废|不再|曾经|历史上|以前|此前|原先|原来|旧的?(?: ?ADR|决策|方案|规则)"
)
_CHANGE_LOG = re.compile(r"(?i)(?:^|/)(?:change-?log|history|release-notes|更新日志|变更记录)\.\w+$")


class Supersession:
    def __init__(self, corpus: Corpus) -> None:
        self.corpus = corpus
        # For each superseded page's name, the pages that replace it.
        self.successors: dict[str, list[Page]] = {}
        for page in corpus.pages:
            if page.status == "superseded" or (
                page.retired and page.kind == "decision" and page.status != "rejected"
            ):
                self.successors.setdefault(page.name, []).extend(
                    filter(None, map(self._named, page.superseded_by))
                )
            for old in map(
                self._named, () if page.status in ("draft", "proposed", "rejected") else page.supersedes
            ):
                # A decision that "replaces" a module does not retire the page about it.
                if old and old is not page and (old.decision or not page.decision):
                    self.successors.setdefault(old.name, []).append(page)

    def check(self, current: list[Page], ledger: Ledger) -> None:
        if not self.successors:
            return
        old_pages = [self.corpus.by_name[name] for name in self.successors]
        suspicious = {offer for page in old_pages for offer in page.offers.split("\n")}
        for page in current:
            named = page.related or page.cited_decisions or "[[" in page.needs
            is_record = is_listing(page.name) or _CHANGE_LOG.search(page.name)
            if not is_record and (named or not suspicious.isdisjoint(page.needs.split("\n"))):
                self._check_page(page, ledger)

    def _check_page(self, page: Page, ledger: Ledger) -> None:
        cited: dict[str, list[int]] = {}
        for line, target in self._citations(page):
            if target:
                cited.setdefault(target.name, []).append(line)
        lines: list[str] = []
        for name in filter(self.successors.__contains__, cited):
            newer = self._all_successors(name)
            old = self.corpus.by_name[name]
            if page.name in newer or not newer.keys().isdisjoint(cited) or _decides_anew(page, old):
                continue
            lines = lines or self.corpus.entry(page).text.split("\n")
            if any(_KNOWS_IT_IS_OLD.search(_without_targets(lines[line - 1 : line])) for line in cited[name]):
                continue
            latest = next((each for each in reversed(newer.values()) if each.quotable), None)
            status = old.status if old.retired else "superseded"
            message = f"It relies on {old.title} ({name}), which is {status}."
            hint = f"Cite {latest.name} instead." if latest else "Say what holds now."
            for line in sorted(set(cited[name])):
                report(ledger, "warning", page, line, message, other=(old, 1), hint=hint)

    def _citations(self, page: Page) -> Iterator[tuple[int, Page | None]]:
        for link in page.links():
            path = link.need.partition("#")[0]
            named = self.corpus.by_wiki_name.get(path[2:], ()) if path.startswith("[[") else ()
            yield link.line, named[0] if len(named) == 1 else self.corpus.by_name.get(path.lstrip("/"))
        for reference in (*page.cited_decisions, *page.related):
            yield reference.line, self._named(reference.text)

    def _all_successors(self, name: str) -> dict[str, Page]:
        found: dict[str, Page] = {}
        waiting = [name]
        while waiting:
            for page in self.successors.get(waiting.pop(), ()):
                if page.name not in found:
                    found[page.name] = page
                    waiting.append(page.name)
        return found

    def _named(self, reference: str) -> Page | None:
        """The one page that an id, a path, a title or a number names."""
        if reference in self._by_id:
            return self._by_id[reference]
        pages = self.corpus.by_wiki_name.get(wiki_name(unquote(reference)))
        pages = pages or self._by_number.get(decision_number(re.sub("决策|#", "", reference)), [])
        return pages[0] if len(pages) == 1 else None

    @cached_property
    def _by_id(self) -> dict[str, Page]:
        return {page.id: page for page in self.corpus.pages if page.id}

    @cached_property
    def _by_number(self) -> dict[int, list[Page]]:
        found: dict[int, list[Page]] = {}
        for page in self.corpus.pages:
            if page.decision and (number := decision_number(page.id) or decision_number(page.name)):
                found.setdefault(number, []).append(page)
        return found


def _decides_anew(page: Page, old: Page) -> bool:
    """A decision on the same subject is the successor, though neither may say so."""
    return bool(page.decision and old.decision and page.decision.subject == old.decision.subject != "")


def _without_targets(lines: list[str]) -> str:
    """A decision's own title or file name may hold any word, so each citation is read as just `ADR`."""
    return re.sub(
        r"\[[^\[\]]*\]\([^()]*\)|\[\[[^\[\]]*\]\]|`[^`]*`|^\w+: \[.*|^ *- \S+$", "ADR", "".join(lines)
    )
