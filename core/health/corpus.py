"""All pages of a subject. Only those that changed since the last loop are read, on several cores if many did."""

import functools
import os
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import Any
lazy import multiprocessing
lazy from concurrent.futures import ProcessPoolExecutor

import msgspec
from msgspec import Struct

from .. import cache
from ..knowledge import entry as entries
from ..runs.ledger import Ledger
from ..runs.model import Severity
from .facts import FORMAT_VERSION, Page
from .subject import Subject
lazy from .reading.page import read_packed

BATCH = 100
MOST_WORKERS = 8
# Below this many changed pages, starting processes costs more than it saves.
PARALLEL_FROM = 400
_DISCREET = {
    "links": "A link or a source is broken",
    "terms": "A term differs from the glossary",
    "staleness": "A date or a source says that the page is stale",
    "contradictions": "Another page is contradicted",
}

Progress = Callable[[float, float], None]


class _Saved(Struct):
    vocabulary: str = ""  # a digest of the words that pages' `variants` were searched for
    pages: list[Page] = []


class Corpus:
    def __init__(self, subject: Subject, *, parallel: bool = False, progress: Progress | None = None) -> None:
        self.subject = subject
        self.root = subject.root
        self._parallel = parallel
        self._path = subject.state / f"pages-{FORMAT_VERSION}.msgpack"
        saved = cache.read(self._path, _Saved) or _Saved()
        stamps = subject.stamps()
        kept = {page.name: page for page in saved.pages if stamps.get(page.name) == page.stamp}
        changed = [(name, stamp) for name, stamp in stamps.items() if name not in kept]
        for page in self._read(changed):
            kept[page.name] = page
            if progress and len(kept) % BATCH == 0:
                progress(len(kept), len(stamps))
        self.pages = [kept[name] for name in sorted(kept)]
        self.by_name = kept
        self.read_count = len(changed)
        self.vocabulary = saved.vocabulary
        self.changed = bool(changed) or len(saved.pages) != len(kept)

    @cached_property
    def by_wiki_name(self) -> dict[str, list[Page]]:
        found: dict[str, list[Page]] = {}
        for page in self.pages:
            for name in page.names.split("\n"):
                found.setdefault(name, []).append(page)
        return found

    def entry(self, page: Page) -> entries.Entry:
        return entries.read(self.root, page.name)

    def in_batches(self, work: Callable[[Sequence[Any]], Any], items: Sequence[Any]) -> Iterator[Any]:
        """What `work` makes of each batch of items, in order."""
        batches = [items[start : start + BATCH] for start in range(0, len(items), BATCH)]
        cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
        if not self._parallel or cores < 2 or len(items) < PARALLEL_FROM:
            yield from map(work, batches)
            return
        forkable = sys.platform == "linux" and threading.active_count() == 1
        context = multiprocessing.get_context("fork" if forkable else "spawn")
        with ProcessPoolExecutor(min(cores, MOST_WORKERS), context) as pool:
            yield from pool.map(work, batches)

    def save(self) -> None:
        if self.changed:
            self.subject.home.ensure_state()
            cache.write(self._path, _Saved(self.vocabulary, self.pages))

    def _read(self, changed: list[tuple[str, tuple[int, int, int]]]) -> Iterator[Page]:
        if changed:
            for packed in self.in_batches(functools.partial(read_packed, str(self.root)), changed):
                yield from msgspec.msgpack.decode(packed, type=list[Page])


def report(
    ledger: Ledger,
    severity: Severity,
    page: Page,
    line: int,
    message: str,
    *,
    other: tuple[Page, int] | None = None,
    **more: Any,
) -> None:
    """Enter a finding on a page. If it, or the `other` that it is compared with, is classified, none is quoted."""
    evidence = [f"file:{page.name}:{line}"]
    if other and other[0].quotable:
        evidence.append(f"file:{other[0].name}:{other[1]}")
    if not page.quotable or (other and not other[0].quotable):
        what = _DISCREET.get(ledger.check or "", "Something is amiss")
        message, more["hint"] = f"{what} here. A page is classified, so nothing is quoted.", ""
    ledger.find(severity, message, evidence, path=page.name, line=line, **more)
