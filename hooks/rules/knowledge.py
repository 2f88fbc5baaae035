"""Direct reads of entries: denied above the agent's clearance, and journalled as retrievals within it."""

import functools
import os
from collections.abc import Iterator, Sequence

from ...core import files, paths
from ...core.knowledge import entry, index_file, levels, routing_map
from ...core.releases.request import Objection
from ..effects import Read
from ..knowledge import places
from ..knowledge.places import Place
from ..scene import Scene
from .rule import Rule

_INSTEAD = "Use the search_knowledge and get_knowledge MCP tools, or `steward knowledge search` and `get`."
# These leave out hidden and git-ignored files unless told otherwise.
_SKIPS_IGNORED = ("rg", "git grep")


class DirectReads(Rule):
    name = "knowledge"
    summary = (
        "Keeps entries above the agent's clearance out of its reach, and journals the ones that it reads."
    )

    def judge(self, scene: Scene) -> Sequence[Objection]:
        refused = ((read, _refusal(scene, read)) for read in scene.effects.reads if not read.names_only)
        return [
            Objection("knowledge", why, (scene.shown(read.path),), reading=True)
            for read, why in refused
            if why
        ][:1]

    def admit(self, scene: Scene) -> Sequence[Objection]:
        chunks = [
            chunk for read in scene.effects.reads if not read.names_only for chunk in _chunks(scene, read)
        ]
        if chunks:
            from ...core.knowledge import retrieval

            call, trace = scene.call, retrieval.new_trace()
            who = {"agent": scene.agent, "clearance": levels.LEVELS[places.clearance(scene)]}
            retrieval.journal(
                scene.repo, trace, "read", "read", "", chunks, session=call.session, call=call.id, **who
            )
            scene.facts["trace_id"] = trace
        return ()


def _refusal(scene: Scene, read: Read) -> str | None:
    place = places.of(scene, read.path)
    if place is None and not read.tree:
        is_index = read.path.endswith((".sqlite", "-wal")) and f"/steward/{index_file.FOLDER}/" in read.path
        return f"That is steward's own search index. {_INSTEAD}" if is_index else None
    shown = scene.shown(read.path)
    if read.tree and os.path.isdir(read.path):
        if _reaches_hidden(scene, read, place):
            return (
                f"{read.by} of {shown} could show knowledge entries above your clearance. "
                f"Name the folders or file types that you need. For entries: {_INSTEAD}"
            )
    elif place and place.name == routing_map.FILE_NAME:
        return (
            f"{shown} lists entries above your clearance. {_INSTEAD}" if _lists_hidden(scene, place) else None
        )
    elif not (place and (page := place.read())):
        return None
    elif page.level > places.clearance(scene):
        return f"{shown} is above your clearance. `steward knowledge search` shows what you may read."
    if place and not scene.config.knowledge.direct_reads:
        return f"Knowledge entries are not read directly in this repository ({shown}). {_INSTEAD}"
    return None


def _reaches_hidden(scene: Scene, read: Read, place: Place | None) -> bool:
    clearance = places.clearance(scene)
    unrestricted = any(
        word and word.startswith(("-u", "--hidden")) for run in scene.effects.runs for word in run.args
    )
    hidden_too = unrestricted or not (scene.call.action == "search" or read.by in _SKIPS_IGNORED)
    folders = [read.path] if place else places.below(scene, read.path, hidden_too=hidden_too)
    hidden = [path for folder in folders for path in _above(folder, clearance)]
    if not hidden:
        return False
    from ..knowledge import searches

    found = searches.behind(scene, read)
    for path in hidden:
        page = entry.read(*os.path.split(path))
        below = paths.relative(path, read.path.rstrip("/")) or ""
        if found is None or not page.text or any(search.could_print(below, page.text) for search in found):
            return True
    return False


def _above(folder: str, clearance: int) -> Iterator[str]:
    for _, item in entry.walk(folder):
        if _level(item.path, files.fingerprint(item.path)) > clearance:
            yield item.path


@functools.lru_cache(maxsize=20_000)
def _level(path: str, fingerprint: object) -> int:
    return entry.read(*os.path.split(path)).level


def _lists_hidden(scene: Scene, place: Place) -> bool:
    """The map has internal titles, and a stale one may have a title that has since been classified."""
    if not os.path.isfile(place.path):
        return False
    listed = files.read_bytes(place.path).decode(errors="replace")
    hidden = _above(place.folder, places.clearance(scene))
    return any(routing_map.lists(listed, path.removeprefix(f"{place.folder}/")) for path in hidden)


def _chunks(scene: Scene, read: Read) -> Iterator[dict[str, object]]:
    if place := places.of(scene, read.path):
        from ...core.knowledge import retrieval

        if page := place.read():
            yield retrieval.whole(scene.shown(read.path), page)
        elif read.tree:
            yield {"id": "", "path": f"{scene.shown(read.path)}/"}


RULES = [DirectReads()]
