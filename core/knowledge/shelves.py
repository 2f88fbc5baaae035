"""Where a worktree's entries are, and how much of them its agent may see."""

import os
from pathlib import Path
from typing import Literal, NamedTuple

from .. import context, paths
from ..repo import Repo
from . import levels
from .filenames import KNOWLEDGE_FOLDER
from .hub import layout


class Shelf(NamedTuple):
    source: Literal["repository", "hub"]
    folder: Path
    prefix: str  # the folder from the root of its own repository
    is_own: bool  # False for steward's clone of the hub, which nobody edits

    def path_of(self, name: str) -> str:
        return f"{self.prefix}/{name}"

    def resolved(self) -> str:
        return paths.resolve(str(self.folder), "/")


def of(repo: Repo) -> list[Shelf]:
    """The repository's own folder, which may not exist, and the hub's wiki if there is one."""
    found = [Shelf("repository", repo.root / KNOWLEDGE_FOLDER, KNOWLEDGE_FOLDER, True)]
    if wiki := layout.wiki(repo):
        found.append(Shelf("hub", wiki, layout.WIKI, wiki.parent == repo.root))
    return found


def exist(repo: Repo) -> bool:
    return any(os.path.isdir(shelf.folder) for shelf in of(repo))


def agent(repo: Repo) -> str:
    found = context.find(repo)
    return (found and found.agent_id) or repo.root.name


def clearance(repo: Repo) -> int:
    found = context.find(repo)
    return levels.rank(found.clearance) if found else levels.INTERNAL
