"""Searching and reading entries. Each retrieval is journalled under a trace id."""

import contextlib
import os
import re
from collections.abc import Sequence
from typing import Literal

from msgspec import Struct
lazy from rapidfuzz import fuzz, process

from .. import context, files, git
from ..errors import StewardError, UsageError
from ..journal.writer import record
from ..repo import Repo
from . import excerpts, levels, ranking, revisions, routing_map, shelves, withholding, words
from .entry import Entry
from .filenames import MAP_FILE
from .index import Index, Page, Progress, consult
from .shelves import Shelf

Via = Literal["cli", "mcp", "read"]
DEFAULT_LIMIT = 10
_CITED_LINES = re.compile(r":\d+(?:-\d+)?\Z")


class Hit(Struct):
    id: str
    title: str
    path: str  # from the root of the repository that `source` names
    excerpt: str
    kind: str
    classification: str
    status: str
    source: str
    lines: tuple[int, int]
    citation: str
    trace_id: str

    def chunk(self) -> dict[str, object]:
        """Where the passage is. The journal holds no entry's text."""
        return {"id": self.id, "path": self.path, "lines": self.lines}


class Fetched(Struct):
    id: str
    title: str
    path: str
    kind: str
    classification: str
    status: str
    source: str
    revision: str
    citation: str
    trace_id: str
    content: str


def search(
    repo: Repo,
    query: str,
    *,
    via: Via = "cli",
    limit: int = DEFAULT_LIMIT,
    kind: str | None = None,
    trace: str = "",
    progress: Progress | None = None,
) -> list[Hit]:
    if not query.strip():
        raise UsageError("The query is empty.", "Give a few words to look for.")
    trace = trace or new_trace()

    def find(index: Index) -> list[Hit]:
        index.read_texts(progress)
        asked = ranking.understood(index, query)
        return hits(index, ranking.best(index, asked, limit, kind), asked.terms, trace)

    found = consult(repo, find)
    journal(repo, trace, via, "search", query, [hit.chunk() for hit in found])
    return found


def get(repo: Repo, name: str, *, via: Via = "cli") -> Fetched:
    shelf, page = locate(repo, name)
    path, trace = shelf.path_of(page.name), new_trace()
    revision = revisions.of(shelf.folder / page.name, page.data)
    if not shelf.is_own:  # an entry of our own may be written back, so it must be whole
        page = consult(repo, lambda index: withholding.applied(index, shelf.source, page))
    journal(repo, trace, via, "get", name, [whole(path, page)])
    return Fetched(
        id=page.id,
        title=page.title,
        path=path,
        kind=page.kind,
        classification=page.classification,
        status=page.field("status"),
        source=shelf.source,
        revision=revision,
        citation=_citation(shelf, page),
        trace_id=trace,
        content=page.text,
    )


def locate(repo: Repo, name: str) -> tuple[Shelf, Entry]:
    """The entry with this id, path or title. One above the clearance is missing, in the very same words."""
    return consult(repo, lambda index: _locate(index, name))


def lookup(index: Index, name: str) -> list[Page]:
    """The entry with this id, path or citation, the repository's before the hub's. Else all with this title."""
    name = name.strip().encode(errors="replace").decode()
    found = index.pages("id = ?1 COLLATE NOCASE ORDER BY id != ?1, source DESC, name", name)
    for shelf in index.shelves.values():
        path = (
            _CITED_LINES.sub("", name)
            .removeprefix("./")
            .removeprefix("hub:")
            .removeprefix(f"{shelf.prefix}/")
        )
        found = found or index.pages("source = ?1 AND name IN (?2, ?2 || '.md')", shelf.source, path)
    if found:
        return found[:1]
    return [page for page, phrase in ranking.named(index, name) if phrase == " ".join(words.units(name))]


def hits(index: Index, pages: Sequence[Page], terms: list[str], trace: str) -> list[Hit]:
    return [
        _hit(index, listed.source, page, terms, trace) for listed in pages if (page := index.open(listed))
    ]


def new_trace() -> str:
    return os.urandom(8).hex()


def whole(path: str, page: Entry) -> dict[str, object]:
    return {"id": page.id, "path": path, "lines": (1, page.text.rstrip("\n").count("\n") + 1)}


def journal(
    repo: Repo, trace: str, via: Via, action: str, query: str, chunks: list[dict[str, object]], **who: str
) -> None:
    who = who or {"agent": shelves.agent(repo), "clearance": levels.LEVELS[shelves.clearance(repo)]}
    try:
        record(
            repo,
            "retrieval",
            trace_id=trace,
            worktree=repo.root,
            via=via,
            action=action,
            query=query.encode(errors="replace").decode(),
            hits=len(chunks),
            chunks=chunks,
            **who,
        )
    except StewardError:
        # A host's own sandbox can shut out both the journal and the engine. The hooks have the command.
        if os.access(repo.state, os.W_OK):
            raise


def mend_maps(repo: Repo, *, tracked_too: bool = False) -> None:
    """Write each missing or stale routing map of the repository. One that git tracks is left to its authors.

    A map that git does not track is kept out of its sight, so that mending never shows as anybody's change.
    """
    for shelf, text in consult(repo, _maps):
        path = shelf.path_of(MAP_FILE)
        if routing_map.holds(shelf.folder, text):
            continue
        tracked = bool(git.ask(repo.root, "ls-files", "--", path))
        if tracked and not tracked_too and (repo.root / path).exists():
            continue
        with contextlib.suppress(OSError):  # a read-only worktree has no use for it
            if not tracked:
                context.exclude_from_git(repo, f"/{path}")
            files.write_atomic(repo.root / path, text)


def _hit(index: Index, source: str, page: Entry, terms: list[str], trace: str) -> Hit:
    shelf = index.shelves[source]
    text, first, last = excerpts.best(withholding.applied(index, source, page), terms)
    lines = f"{first}-{last}" if last > first else first
    return Hit(
        id=page.id,
        title=page.title,
        path=shelf.path_of(page.name),
        excerpt=text,
        kind=page.kind,
        classification=page.classification,
        status=page.field("status"),
        source=source,
        lines=(first, last),
        citation=f"{_citation(shelf, page)}:{lines}",
        trace_id=trace,
    )


def _maps(index: Index) -> list[tuple[Shelf, str]]:
    query = "SELECT route FROM pages WHERE source = ? ORDER BY name"
    return [
        (shelf, routing_map.joined(route for (route,) in index.db.execute(query, (shelf.source,))))
        for shelf in index.shelves.values()
        if shelf.is_own and shelf.folder.is_dir()
    ]


def _locate(index: Index, name: str) -> tuple[Shelf, Entry]:
    found = lookup(index, name)
    if len(found) > 1:
        choices = ", ".join(page.id for page in found)
        raise StewardError(f"Several entries are called {name!r}.", f"Give one of their ids: {choices}.")
    if found and (page := index.open(found[0])):
        return index.shelves[found[0].source], page
    ids = [entry_id for (entry_id,) in index.db.execute("SELECT id FROM pages WHERE id IS NOT NULL")]
    near = process.extract(name[:200], ids, scorer=fuzz.ratio, limit=3, score_cutoff=75)
    close = [entry_id for entry_id, _, _ in near]
    hint = f"Did you mean {' or '.join(close)}?" if close else "Search for it to learn its id."
    raise StewardError(f"There is no entry {name[:200]!r} within your clearance.", hint)


def _citation(shelf: Shelf, page: Entry) -> str:
    return ("" if shelf.is_own else "hub:") + shelf.path_of(page.name)
