"""Why a link's target is not there."""

import os
import re
from functools import cached_property
from pathlib import Path
from typing import NamedTuple
lazy import difflib

from ...knowledge import entry as entries
from ...knowledge.hub import layout
from ...knowledge.hub.naming import wiki_name, wiki_names
from ...knowledge.symbols import Resolver, split
from ..corpus import Corpus
from ..facts import WITH_ANCHORS, Page

MOST_SUGGESTIONS = 50
_LINES = re.compile(r"L\d+(?:C\d+)?(?:-L?\d+(?:C\d+)?)?")
_CODE = re.compile(r"\.(?:py|java|go|[cm]?[jt]sx?|kt|rs|cs|rb|php|c|cc|cpp|h|swift|scala|proto|sql)$")


class Fault(NamedTuple):
    problem: str
    hint: str = ""


class Targets:
    """Looks into whatever no page of the corpus plainly offers, once for each target."""

    def __init__(self, corpus: Corpus) -> None:
        self.corpus = corpus
        repo = corpus.subject.repo
        self._resolvers = [
            Resolver(root) for root in dict.fromkeys((repo.root if repo else corpus.root, corpus.root))
        ]
        self._in_hub = corpus.subject.hub is not None
        self._faults: dict[str, Fault | None] = {}
        self._sources: dict[str, str | None] = {}
        self._anchors: dict[str, tuple[set[str], bool]] = {}
        self._suggestions = 0

    def fault(self, need: str) -> Fault | None:
        if need not in self._faults:
            path, _, fragment = need.partition("#")
            if need.startswith("[["):
                self._faults[need] = self._wikilink(path[2:], fragment)
            elif need.startswith("`"):
                # In backticks it may be an example, unless the file is really there.
                real = any((each.root / path[1:]).is_file() for each in self._resolvers)
                problem = real and not _LINES.fullmatch(fragment) and self.source_problem(need[1:])
                self._faults[need] = Fault(problem) if problem else None
            else:
                self._faults[need] = self._file(path.replace("%23", "#"), fragment)
        return self._faults[need]

    def is_elsewhere(self, source: str) -> bool:
        if "://" in source:
            return True
        return self._in_hub and not os.path.exists(
            self._resolvers[0].root / split(source)[0].partition("/")[0]
        )

    def source_problem(self, source: str) -> str | None:
        if source not in self._sources:
            problems = [resolver.problem(source) for resolver in self._resolvers]
            self._sources[source] = problems[0] if all(problems) else None
        return self._sources[source]

    def _file(self, path: str, fragment: str) -> Fault | None:
        # A leading slash means the repository's root on a forge, and the folder's own on a docs site.
        roots = [each.root for each in self._resolvers] if path.startswith("/") else [self.corpus.root]
        places = (os.path.normpath(f"{root}/{path}") for root in roots)
        place = next(filter(os.path.exists, places), None)
        if place is None:
            return Fault("there is no such file.", self._moved(path))
        if fragment and os.path.isdir(place) and os.path.isfile(f"{place}/README.md"):
            place, fragment = f"{place}/README.md", fragment.lower()
        if fragment and place.lower().endswith(WITH_ANCHORS):
            return None if _LINES.fullmatch(fragment.upper()) else self._anchor(place, fragment)
        if fragment and _CODE.search(place) and not _LINES.fullmatch(fragment):
            name = os.path.relpath(place, self._resolvers[0].root)
            problem = not name.startswith("..") and self.source_problem(f"{name}#{fragment}")
            return Fault(problem) if problem else None
        return None

    def _anchor(self, place: str, fragment: str) -> Fault | None:
        if place not in self._anchors:
            if page := self.corpus.by_name.get(place.removeprefix(f"{self.corpus.root}/")):
                self._anchors[place] = (
                    {each.partition("#")[2] for each in page.offers.split("\n")},
                    page.quotable,
                )
            else:
                entry = entries.read(*os.path.split(place))
                self._anchors[place] = {each.lower() for each in entry.outline.anchors()}, entry.quotable
        anchors, quotable = self._anchors[place]
        if fragment in anchors:
            return None
        close = quotable and self._closest(fragment, anchors)
        return Fault("the page has no such anchor.", f"Did you mean #{close}?" if close else "")

    def _wikilink(self, name: str, fragment: str) -> Fault | None:
        if pages := self.corpus.by_wiki_name.get(name):
            if not fragment:
                return None
            faults = [self._anchor(f"{self.corpus.root}/{page.name}", fragment) for page in pages]
            return faults[0] if all(faults) else None
        return None if name in self._other_wiki_names else Fault("no page has that name, title or id.")

    @cached_property
    def _other_wiki_names(self) -> set[str]:
        """Attachments, and in a service the hub's pages."""
        found = set()
        for start in self.corpus.subject.folders:
            for folder, subfolders, names in os.walk(self.corpus.root / start):
                subfolders[:] = [each for each in subfolders if each[0] != "." and each != "node_modules"]
                found.update(
                    wiki_name(each) for name in names for each in (name, f"{Path(folder).name}/{name}")
                )
        repo = self.corpus.subject.repo
        if repo and not self._in_hub and (wiki := layout.wiki(repo)):
            for entry in entries.read_all(wiki):
                found.update(wiki_names(entry))
        return found

    @cached_property
    def _by_file_name(self) -> dict[str, list[Page]]:
        found: dict[str, list[Page]] = {}
        for page in self.corpus.pages:
            found.setdefault(page.name.rpartition("/")[2].lower(), []).append(page)
        return found

    def _moved(self, path: str) -> str:
        same = self._by_file_name.get(path.rpartition("/")[2].lower(), [])
        return f"Did it move to {same[0].name}?" if len(same) == 1 and same[0].quotable else ""

    def _closest(self, word: str, known: set[str]) -> str | None:
        self._suggestions += 1
        if self._suggestions > MOST_SUGGESTIONS:
            return None
        return next(iter(difflib.get_close_matches(word, sorted(known)[:200], n=1, cutoff=0.7)), None)
