"""The wiki while signals are taken in: which page each item belongs on, and who has said what there."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

from .. import entry as entries
from ..entry import Entry
from ..filenames import SUFFIXES
from . import layout
from .change import Item, Term
from .meanings import fold
from .naming import FOLDERS, decision_number, file_stem, kind_of
from .receipts import Ack
from .snapshot import Snapshot


class Page(NamedTuple):
    id: str
    kind: str
    name: str  # its path from wiki/
    title: str
    entry: Entry | None = None  # None while it is new

    @property
    def quotable(self) -> bool:
        return self.entry is None or self.entry.quotable


class Mention(NamedTuple):
    """One item of one digested change."""

    ack: Ack
    item: Any

    @property
    def service(self) -> str:
        return self.ack.content.service


class Wiki:
    def __init__(self, hub: Snapshot) -> None:
        stored = hub.read_all(layout.WIKI, SUFFIXES)
        named = ((path.removeprefix(f"{layout.WIKI}/"), data) for path, data in stored.items())
        self.entries = {name: entries.parse(name, data) for name, data in named if entries.is_page(name)}
        self.pages: dict[str, Page] = {}
        self._named: dict[tuple[str, str], Page] = {}
        self._taken = {name.casefold() for name in self.entries}
        self._last_decision = 0
        for entry in self.entries.values():
            page = Page(entry.id, kind_of(entry), entry.name, entry.title, entry)
            self._add(page, [entry.title, entry.field("cn"), entry.field("en"), *entry.items("aliases")])

        self.acks = {ack.content.origin: ack for ack in hub.acks()}
        self.sequence = max((ack.sequence for ack in self.acks.values()), default=0)
        self.mentions: dict[str, list[Mention]] = defaultdict(list)
        for ack in self.acks.values():
            for page_id, mention in _mentions(ack):
                self.mentions[page_id].append(mention)
                # People may retitle a page, and the service still calls the thing by its old name.
                if page := self.pages.get(page_id):
                    self.pages[page_id] = page = page._replace(kind=type(mention.item).__name__.lower())
                    self._add(page, _names(mention.item))
        # For each page that changes, what it was made from until now.
        self.before: dict[str, list[Mention]] = {}

    def find(self, kind: str, item: Item) -> Page | None:
        return next(filter(None, (self._named.get((kind, fold(name))) for name in _names(item))), None)

    def place(self, kind: str, item: Item) -> Page:
        """The item's page, which is named now if there is none. A page that cannot be read is left alone."""
        page = self.find(kind, item)
        if page is None or (page.entry and page.entry.problem):
            page = self._new_page(kind, item.name)
            self._named.update({(kind, fold(name)): page for name in _names(item)})
        self._add(page, _names(item))
        return page

    def take(self, ack: Ack) -> None:
        """Let a change speak, in place of whatever it said before."""
        origin = ack.content.origin
        replaced = self.acks.get(origin)
        for page_id in {page_id for each in (replaced, ack) if each for page_id, _ in _mentions(each)}:
            self.before.setdefault(page_id, self.mentions[page_id])
            self.mentions[page_id] = [each for each in self.mentions[page_id] if each.ack is not replaced]
        for page_id, mention in _mentions(ack):
            self.mentions[page_id].append(mention)
        self.acks[origin], self.sequence = ack, ack.sequence

    def _add(self, page: Page, names: list[str]) -> None:
        self.pages.setdefault(page.id, page)
        for name in filter(None, names):
            self._named.setdefault((page.kind, fold(name)), page)
        if page.kind == "decision":
            self._last_decision = max(
                self._last_decision, decision_number(page.id), decision_number(page.name)
            )

    def _new_page(self, kind: str, title: str) -> Page:
        stem, attempt = file_stem(title), 0
        while True:
            attempt += 1
            if kind == "decision":
                number = f"{self._last_decision + attempt:04d}"
                page = Page(f"decision-{number}", kind, f"decisions/{number}-{stem}.md", title)
            else:
                name = stem if attempt == 1 else f"{stem}-{attempt}"
                page = Page(f"{kind}-{name}", kind, f"{FOLDERS[kind]}/{name}.md", title)
            retired = kind == "decision" and page.id in self.mentions
            if page.id not in self.pages and page.name.casefold() not in self._taken and not retired:
                self._taken.add(page.name.casefold())
                return page


def _mentions(ack: Ack) -> Iterator[tuple[str, Mention]]:
    for kind, items in ack.content.by_kind().items():
        for page_id, item in zip(ack.pages.get(kind, []), items, strict=False):
            yield page_id, Mention(ack, item)


def _names(item: Item) -> list[str]:
    return [name for name in (item.cn, item.en) if name] if isinstance(item, Term) else [item.name]
