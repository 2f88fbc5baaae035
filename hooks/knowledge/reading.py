"""What a call reads, git's ways of printing a file included, and whether that reaches a hidden entry."""

import os
from collections.abc import Iterator, Sequence
from itertools import pairwise

from ...core import files, paths
from ...core import repo as repos
from ...core.knowledge.filenames import MAP_FILE, SUFFIXES
from ..effects import Read, Run
from ..scene import Scene
from . import places
lazy from ...core.knowledge import entry, routing_map, shelves
lazy from ...core.knowledge.index import consult
lazy from . import searches

# These do not go into .git, where the clone of the hub is, unless they are told to.
_SKIPS_GIT = ("rg", "git grep")
_PATCH_OPTIONS = {"-p", "-u", "--patch"}
_SUMMARY_OPTIONS = {"--stat", "--shortstat", "--numstat", "--name-only", "--name-status", "--quiet"}


def reads(scene: Scene) -> list[Read]:
    found = [read for read in scene.effects.reads if not read.names_only]
    for run in scene.effects.runs:
        if run.program == "git":
            found += _of_git(scene, run)
        elif run.program == "mv":  # a folder that is moved away can be read there
            moved = (each for each in scene.effects.writes if each.tree and each.change == "delete")
            found += [Read(each.path, "mv", True) for each in moved]
        else:
            cwd = run.cwd or scene.root
            found += [Read(paths.resolve(page, cwd), run.program) for page in places.pages_given(scene, run)]
    return found


def borrowed_clearances(scene: Scene) -> Iterator[str]:
    """The other worktrees where the call runs `steward knowledge`, and whose agents may see more."""
    for run in scene.effects.runs:
        if run.program == "steward" and "knowledge" in run.args:
            other = repos.find(_folder_of(scene, run, run.args))
            if other and other != scene.repo and shelves.clearance(other) > places.clearance(scene):
                yield other.root.as_posix()


def reaches_hidden(scene: Scene, read: Read) -> bool:
    """Whether a read of a whole folder could show an entry above the clearance."""
    told_to = any(
        word and word.startswith(("-u", "--hidden")) for run in scene.effects.runs for word in run.args
    )
    enters_git = told_to or not (scene.call.action == "search" or read.by in _SKIPS_GIT)
    place = places.of(scene, read.path)
    exposed: list[str] = []
    for folder in [place.folder] if place else places.below(scene, read.path, enters_git=enters_git):
        names = _hidden(scene, folder)
        if _is_listed(folder, names):
            names.append(MAP_FILE)
        exposed += [f"{folder}/{name}" for name in names]
    found = searches.behind(scene, read) if exposed else None
    for path in exposed:
        if (below := paths.relative(path, read.path.rstrip("/"))) is not None:
            text = entry.read(*os.path.split(path)).text
            if not (found and text) or any(search.could_print(below, text) for search in found):
                return True
    return False


def map_lists_hidden(scene: Scene, folder: str) -> bool:
    """A map has internal titles, and a stale one may have a title that has since been classified."""
    return _is_listed(folder, _hidden(scene, folder))


def _is_listed(folder: str, names: list[str]) -> bool:
    path = f"{folder}/{MAP_FILE}"
    if not (names and os.path.isfile(path)):
        return False
    return routing_map.lists_any(files.read_bytes(path, 64 * files.MIB).decode(errors="replace"), names)


def _hidden(scene: Scene, folder: str) -> list[str]:
    if scene.context:
        for shelf in shelves.of(scene.repo):
            if shelf.resolved() == folder:
                return consult(scene.repo, lambda index, source=shelf.source: index.hidden(source))
    return [page.name for page in entry.read_all(folder) if page.level > places.clearance(scene)]


def _of_git(scene: Scene, run: Run) -> Iterator[Read]:
    """The files that are named. History as a whole is not filtered."""
    verb, *words = searches.git_words(run)
    if verb not in places.GIT_PRINTERS:
        return
    cwd = _folder_of(scene, run, run.args[: len(run.args) - len(words)])
    if verb == "grep":
        yield from (Read(path, "git grep", os.path.isdir(path)) for path in _grepped(words, cwd))
        return
    if _PATCH_OPTIONS.isdisjoint(words) and (verb == "log" or not _SUMMARY_OPTIONS.isdisjoint(words)):
        return
    for word in _operands(words):
        _, colon, name = word.rpartition(":")
        path = paths.resolve(name or ".", scene.root if colon and name[:1] != "." else cwd)
        if path.lower().endswith(SUFFIXES):
            yield Read(path, f"git {verb}")
        elif verb == "log" and os.path.isdir(path) and places.of(scene, path):
            yield Read(path, "git log", True)


def _grepped(words: list[str | None], cwd: str) -> list[str]:
    """Only `-- PATHS` and `PATTERN PATH` are sure to name paths. Otherwise it searches all of its folder."""
    named: Sequence[str | None] = words[words.index("--") + 1 :] if "--" in words else []
    operands = _operands(words)
    if (
        not named
        and len(operands) == 2
        and words[-2:] == operands
        and {"-A", "-B", "-C", "-m"}.isdisjoint(words)
    ):
        named = operands[1:]
    found = [paths.resolve(word or "*", cwd) for word in named]
    return found if found and all(map(os.path.exists, found)) else [cwd]


def _operands(words: list[str | None]) -> list[str]:
    return [word for word in words if word and not word.startswith("-")]


def _folder_of(scene: Scene, run: Run, options: Sequence[str | None]) -> str:
    """Where a program works, after each `-C DIR`."""
    folder = run.cwd or scene.root
    for option, value in pairwise(options):
        if option == "-C":
            folder = paths.resolve(value or ".", folder)
    return folder
