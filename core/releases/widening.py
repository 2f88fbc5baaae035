"""The scope `path`: an approval that adds to a worktree's write or read set."""

import os
import re
from pathlib import Path

from .. import context
from .. import repo as repos
from ..errors import StewardError
from ..paths import PathSet
from ..repo import Repo
from . import inbox
from .request import Objection, Request

RULE = "write-set"


def can_widen(request: Request) -> bool:
    paths = _paths(request)
    return bool(paths) and not any(os.path.isabs(path) for path in paths)


def widen(request: Request, folder: str | None) -> list[str]:
    """Add the request's paths, or `folder` in their place. Returns the patterns that are new."""
    if not can_widen(request):
        hint = "Approve it once or for the session."
        raise StewardError(f"Request {request.id} names no path that a write set could hold.", hint)
    worktree = _worktree(request)
    wanted = context.from_user(worktree, [folder]) if folder else [_escaped(path) for path in _paths(request)]
    if not any(_covers(PathSet(wanted), path) for path in _paths(request)):
        raise StewardError(
            f"{folder} does not hold {_paths(request)[0]}.", "Give a folder from the worktree root."
        )
    with context.editing(worktree) as edited:
        patterns = _set_of(request, edited)
        added = [pattern for pattern in wanted if pattern not in patterns]
        patterns += added
    return added


def narrow(request: Request) -> None:
    """Take out what `widen` added."""
    if request.added_paths:
        with context.editing(_worktree(request)) as edited:
            patterns = _set_of(request, edited)
            patterns[:] = [pattern for pattern in patterns if pattern not in request.added_paths]


def covered_requests(repo: Repo, worktree: str) -> list[Request]:
    """Pending requests that the worktree's sets now allow in full."""
    current = context.load(repos.require(worktree))
    writable = PathSet(current.writable_paths)
    readable = PathSet([*current.writable_paths, *(current.readable_paths or ["."])])

    def is_lifted(objection: Objection) -> bool:
        allowed = readable if objection.reading else writable
        inside = bool(objection.paths) and all(_covers(allowed, path) for path in objection.paths)
        return objection.rule == RULE and inside

    waiting = (request for request in inbox.pending(repo) if request.worktree == worktree)
    return [request for request in waiting if request.objections and all(map(is_lifted, request.objections))]


def _paths(request: Request) -> list[str]:
    return [path for objection in request.objections if objection.rule == RULE for path in objection.paths]


def _covers(allowed: PathSet, path: str) -> bool:
    if os.path.isabs(path):
        return False
    return allowed.covers_tree(path.rstrip("/")) if path.endswith("/") else allowed.covers(path)


def _escaped(path: str) -> str:
    """A file's name as a pattern for itself alone: an agent may have called it `**`."""
    return re.sub(r"[*?{]", r"[\g<0>]", path)


def _set_of(request: Request, edited: context.Context) -> list[str]:
    only_reads = all(objection.reading for objection in request.objections if objection.rule == RULE)
    return (edited.readable_paths or []) if only_reads else edited.writable_paths


def _worktree(request: Request) -> Repo:
    if worktree := repos.at(Path(request.worktree)):
        return worktree
    raise StewardError(f"The worktree {request.worktree} is gone.")
