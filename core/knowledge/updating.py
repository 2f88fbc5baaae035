"""Replacing an entry under the optimistic lock."""

import re

from msgspec import Struct

from .. import files, locks
from ..errors import StewardError, UsageError
from ..journal.writer import record
from ..repo import Repo
from . import entry, front_matter, retrieval, revisions, shelves
from .entry import Entry


class Revision(Struct):
    id: str
    path: str
    revision: str


def revision(repo: Repo, name: str) -> Revision:
    shelf, page = retrieval.locate(repo, name)
    return Revision(page.id, shelf.path_of(page.name), revisions.of(shelf.folder / page.name, page.data))


def update(repo: Repo, name: str, expected: str, content: bytes) -> Revision:
    """Write `content` only if the entry is still at `expected`, here and on the base branch. Never a merge."""
    expected = expected.strip().lower()
    if not re.fullmatch(r"[0-9a-f]{7,64}", expected):
        raise UsageError(
            f"{expected!r} is not a revision.", f"`steward knowledge revision {name}` prints it."
        )
    shelf, page = retrieval.locate(repo, name)
    if not shelf.is_own:
        hint = "Send the change with `steward hub push`, or make it in a checkout of the hub."
        raise StewardError(f"{page.id} belongs to the hub, and this is only a copy.", hint)
    file = shelf.folder / page.name
    path = revisions.tracked_path(repo, file)
    on_base = revisions.changed_on_base(repo, path, revisions.of(file, page.data), fetch=True)
    # In the worktree's own git folder, which stays writable inside `agent run`.
    with locks.locked(repo.git_dir / "steward-entries.lock"):
        current = revisions.of(file, files.read_bytes(file))
        if not current.startswith(expected):
            raise on_base or revisions.changed_here(repo, path, current)
        if on_base:
            raise on_base
        new = _accepted(page, content)
        files.write_atomic(file, content)
    written = Revision(new.id, shelf.path_of(page.name), revisions.of(file, content))
    facts = {"id": new.id} if new.quotable else {}
    record(
        repo,
        "entry",
        status="updated",
        **facts,
        path=path,
        revision=written.revision,
        agent=shelves.agent(repo),
        worktree=repo.root,
    )
    return written


def _accepted(old: Entry, content: bytes) -> Entry:
    if not files.decode(content, "stdin").strip():
        raise StewardError("The new content is empty, so nothing was written.", "Give it on stdin.")
    new = entry.parse(old.name, content)
    for fault in front_matter.faults(new):
        if fault.blocking:
            raise StewardError(f"stdin:{fault.line}: {fault.message}", "Nothing was written.")
    if not old.quotable and not new.field("classification"):
        problem = f"stdin: the entry is {old.classification}, and the new content states no classification."
        raise StewardError(problem, "Nothing was written. State it in the front matter.")
    return new
