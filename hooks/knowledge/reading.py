"""What a call reads, git's ways of printing a file included, and whether that reaches a hidden entry."""

import os
from collections.abc import Iterator

from ...core import files, paths
from ...core.knowledge import entry, routing_map, shelves
from ..effects import Read, Run
from ..scene import Scene
from . import places, searches

# These do not go into .git, where the clone of the hub is, unless they are told to.
_SKIPS_GIT = ("rg", "git grep")


def reads(scene: Scene) -> list[Read]:
    found = [read for read in scene.effects.reads if not read.names_only]
    for run in scene.effects.runs:
        if run.program == "git":
            found += _of_git(scene, run)
        elif run.program == "mv":  # a folder that is moved away can be read there
            found += [
                Read(each.path, "mv", True)
                for each in scene.effects.writes
                if each.tree and each.change == "delete"
            ]
    return found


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
        exposed += [
            f"{folder}/{name}" for name in [*names, *[routing_map.FILE_NAME] * _is_listed(folder, names)]
        ]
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
    path = f"{folder}/{routing_map.FILE_NAME}"
    if not (names and os.path.isfile(path)):
        return False
    return routing_map.lists_any(files.read_bytes(path, 64 * files.MIB).decode(errors="replace"), names)


def _hidden(scene: Scene, folder: str) -> list[str]:
    if scene.context:
        for shelf in shelves.of(scene.repo):
            if shelf.resolved() == folder:
                from ...core.knowledge.index import consult

                return consult(scene.repo, lambda index, source=shelf.source: index.hidden(source))
    return [page.name for page in entry.read_all(folder) if page.level > places.clearance(scene)]


def _of_git(scene: Scene, run: Run) -> Iterator[Read]:
    """The files that are named. History as a whole is not filtered."""
    verb, *words = searches.git_words(run)
    if verb not in places.GIT_PRINTERS or (verb == "log" and not {"-p", "-u", "--patch"} & {*words}):
        return
    cwd = run.cwd or scene.root
    if "-C" in run.args[: -len(words) or None]:
        cwd = paths.resolve(run.args[run.args.index("-C") + 1] or ".", cwd)
    operands = [word for word in words if word and not word.startswith("-")]
    if verb == "grep":
        # Only `-- PATHS` and `PATTERN PATH` are sure to name paths. Otherwise it searches all of its folder.
        named = (
            [paths.resolve(word or "*", cwd) for word in words[words.index("--") + 1 :]]
            if "--" in words
            else []
        )
        if (
            not named
            and words[-2:] == operands
            and len(operands) == 2
            and not {"-A", "-B", "-C", "-m"} & {*words}
        ):
            named = [paths.resolve(operands[1], cwd)]
        is_plain = named and all(map(os.path.exists, named))
        yield from (Read(path, "git grep", os.path.isdir(path)) for path in (named if is_plain else [cwd]))
        return
    for word in operands:
        _, colon, path = word.rpartition(":")
        if path.lower().endswith(entry.SUFFIXES):
            yield Read(paths.resolve(path, scene.root if colon and path[0] != "." else cwd), f"git {verb}")
