"""One digest, worked out from a commit of the hub: the files that change, and what became of each signal."""

from collections.abc import Mapping
from typing import NamedTuple

from msgspec import Struct

from ... import clock
from ...masking import mask
from .. import entry as entries
from .. import routing_map
from ..filenames import MAP_FILE
from . import contradictions, layout, merging, receipts, rendering
from .change import Change
from .contradictions import Contradiction
from .receipts import Ack, Hold
from .snapshot import Signal, Snapshot
from .wiki import Wiki

MOST_REASONS = 10


class Ruling(NamedTuple):
    """The steward's answer to a conflict."""

    accept: bool
    reason: str = ""


class Outcome(Struct):
    service: str
    change: str
    hash: str
    reason: str = ""
    pages: list[str] = []


class Intake:
    def __init__(self, hub: Snapshot, rulings: Mapping[str, Ruling]) -> None:
        """`rulings` are by the hash of the content that the steward saw."""
        self.hub = hub
        self.wiki = Wiki(hub)
        self.files: dict[str, bytes | None] = {}
        self.digested: list[Outcome] = []
        self.invalid: list[Outcome] = []
        self.rejected: list[Outcome] = []
        self.conflicts: list[tuple[Outcome, Change, list[Contradiction]]] = []
        waiting = self._waiting()
        # Taking one signal in can settle another's conflict, as when a service withdraws its definition.
        while len(left := [each for each in waiting if not self._accept(each, rulings)]) < len(waiting):
            waiting = left
        for signal in waiting:
            self._hold(signal, rulings.get(signal.hash))
        self._write_pages()

    def _waiting(self) -> list[Signal]:
        acks = self.wiki.acks
        found = [
            each
            for each in self.hub.signals()
            if each.origin not in acks or acks[each.origin].hash != each.hash
        ]
        if len(found) > 1:
            newest_first = {path: position for position, path in enumerate(self.hub.arrivals)}
            found.sort(key=lambda each: -newest_first.get(each.path, 0))
        return found

    def _accept(self, signal: Signal, rulings: Mapping[str, Ruling]) -> bool:
        content, ruling, hold = signal.content, rulings.get(signal.hash), self.hub.hold(signal)
        if content is None or (ruling and not ruling.accept):
            return False
        if not ruling and ((hold and hold.status == "rejected") or contradictions.find(self.wiki, content)):
            return False
        placed = {
            kind: [self.wiki.place(kind, item) for item in items]
            for kind, items in content.by_kind().items()
            if items
        }
        ids = {kind: [page.id for page in pages] for kind, pages in placed.items()}
        ack = Ack(1, signal.hash, clock.now(), self.wiki.sequence + 1, ids, content)
        self.wiki.take(ack)
        self._put(layout.ack_path(signal.service, signal.name), receipts.encode(ack))
        self._put(layout.hold_path(signal.service, signal.name), None)
        paths = (f"{layout.WIKI}/{page.name}" for pages in placed.values() for page in pages if page.quotable)
        self.digested.append(
            Outcome(signal.service, signal.name, signal.hash, pages=list(dict.fromkeys(paths)))
        )
        return True

    def _hold(self, signal: Signal, ruling: Ruling | None) -> None:
        hold = self.hub.hold(signal)
        outcome = Outcome(signal.service, signal.name, signal.hash)
        if signal.content is None:
            hold = Hold(1, signal.hash, "invalid", mask(signal.fault))
            self.invalid.append(outcome)
        elif ruling or (hold and hold.status == "rejected"):
            hold = Hold(1, signal.hash, "rejected", ruling.reason) if ruling else hold
            self.rejected.append(outcome)
        else:
            found = contradictions.find(self.wiki, signal.content)
            hold = Hold(1, signal.hash, "conflict", f"{'; '.join(map(str, found[:MOST_REASONS]))}.")
            self.conflicts.append((outcome, signal.content, found))
        if hold:
            outcome.reason = hold.reason
            self._put(layout.hold_path(signal.service, signal.name), receipts.encode(hold))

    def _write_pages(self) -> None:
        wiki = self.wiki
        current = dict(wiki.entries)
        for page in wiki.pages.values():
            if rendering.names_classified(wiki, page):
                wiki.before.setdefault(page.id, wiki.mentions[page.id])
        for page_id, before in wiki.before.items():
            page, after = wiki.pages.get(page_id), wiki.mentions[page_id]
            if page is None or (page.entry and page.entry.problem):
                continue
            former = rendering.generate(wiki, page, before if page.entry else [], as_written=True)
            owner = after[0].service if after else ""
            text = merging.merged(page, owner, former, rendering.generate(wiki, page, after))
            self._put(f"{layout.WIKI}/{page.name}", None if text is None else text.encode())
            if text is None:
                current.pop(page.name, None)
            else:
                current[page.name] = entries.Entry(page.name, text)
        self._put(f"{layout.WIKI}/{MAP_FILE}", routing_map.render(current.values()).encode())

    def _put(self, path: str, content: bytes | None) -> None:
        if self.hub.read(path) != content:
            self.files[path] = content
