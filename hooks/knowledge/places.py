"""Which of a call's paths are entries, or folders that hold some."""

import functools
import os
from typing import NamedTuple

from ...core import paths
from ...core.knowledge.filenames import KNOWLEDGE_FOLDER, MAP_FILE, SUFFIXES
from ...core.knowledge.hub import layout
from ...core.repo import CONTEXT_FILE, Repo
from ..effects import Run
from ..scene import Scene
lazy from ...core.knowledge import entry, levels

_OWN, _WIKI = f"/{KNOWLEDGE_FOLDER}", f"/{layout.WIKI}"
_TELLING_ENDS = (*SUFFIXES, MAP_FILE, ".sqlite", ".sqlite-wal")
GIT_PRINTERS = frozenset(("show", "cat-file", "blame", "annotate", "diff", "log", "grep"))


class Place(NamedTuple):
    folder: str  # a knowledge folder: of this worktree, another one, or a hub
    name: str  # a path from it; "" for the folder itself

    @property
    def path(self) -> str:
        return f"{self.folder}/{self.name}"

    def read(self) -> entry.Entry | None:
        is_there = entry.is_page(self.name) and os.path.isfile(self.path)
        return entry.read(self.folder, self.name) if is_there else None


def may_matter(scene: Scene) -> bool:
    """False for an ordinary call. Every call asks, so this makes no call of its own that it can do without."""
    effects = scene.effects
    for each in (*effects.reads, *effects.writes):
        if each.tree or each.path.lower().endswith(_TELLING_ENDS):
            return True
    for run in effects.runs:
        if run.program == "steward" or (run.program == "git" and not GIT_PRINTERS.isdisjoint(run.args)):
            return True
        if pages_given(scene, run):
            return True
    return scene.call.tool.endswith("_knowledge")


def pages_given(scene: Scene, run: Run) -> list[str]:
    """The Markdown files named to a program that could do anything with them, or that gives them another name."""
    if run.program != "ln" and (run.program not in scene.effects.opaque or run.program in ("git", "steward")):
        return []
    return [word for word in run.args if word and word.endswith(SUFFIXES)]


def of(scene: Scene, path: str) -> Place | None:
    """The place of a path in or at a knowledge folder. For any other path this costs a string search or two."""
    spelled = f"{path.lower() if paths.ignores_case(scene.repo.root) else path}/"
    if (at := spelled.find(f"{_OWN}/")) >= 0:
        return Place(path[: at + len(_OWN)], path[at + len(_OWN) + 1 :])
    at = spelled.rfind(f"{_WIKI}/")
    while at >= 0:
        if os.path.isdir(f"{path[:at]}/{layout.SIGNALS}"):
            return Place(path[: at + len(_WIKI)], path[at + len(_WIKI) + 1 :])
        at = spelled.rfind(f"{_WIKI}/", 0, at)
    if path.lower().endswith(SUFFIXES):  # the knowledge folder may be a link to where this is
        folder = paths.resolve(scene.root + _OWN, "/")
        if name := paths.relative(path, folder):
            return Place(folder, name)
    return None


def below(scene: Scene, tree: str, *, enters_git: bool) -> list[str]:
    """The knowledge folders that lie below the folder `tree`."""
    found = [tree + _OWN, *_folders(scene.repo, enters_git)]
    if os.path.isdir(f"{tree}/{layout.SIGNALS}"):
        found.append(tree + _WIKI)
    resolved = (paths.resolve(folder, "/") for folder in found if os.path.isdir(folder))
    return [
        folder for folder in dict.fromkeys(resolved) if paths.relative(folder, tree.rstrip("/")) is not None
    ]


def clearance(scene: Scene) -> int:
    """A context file that is broken may have said `public`."""
    if scene.context:
        return levels.rank(scene.context.clearance)
    return levels.PUBLIC if os.path.lexists(scene.repo.root / CONTEXT_FILE) else levels.INTERNAL


@functools.lru_cache(maxsize=64)
def _folders(repo: Repo, enters_git: bool) -> tuple[str, ...]:
    own = (repo.root.as_posix() + _OWN, repo.main.as_posix() + _OWN)
    return (*own, layout.clone(repo).as_posix() + _WIKI) if enters_git else own
