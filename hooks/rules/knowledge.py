"""Direct reads of entries: denied above the agent's clearance, and journalled as retrievals within it."""

import os
from collections.abc import Iterator, Sequence

from ...core.knowledge.filenames import MAP_FILE
from ...core.releases.request import Objection
from ..effects import Read
from ..knowledge import places
from ..scene import Scene
from .rule import Rule
lazy from ...core.knowledge import index_file, levels, retrieval
lazy from ..knowledge import reading

_INSTEAD = "Use the search_knowledge and get_knowledge MCP tools, or `steward knowledge search` and `get`."


class DirectReads(Rule):
    name = "knowledge"

    def judge(self, scene: Scene) -> Sequence[Objection]:
        if not places.may_matter(scene):
            return ()
        # Each is listed, since a release lifts what its request showed.
        refusals = {read.path: why for read in reading.reads(scene) if (why := _refusal(scene, read))}
        for worktree in reading.borrowed_clearances(scene):
            refusals[worktree] = (
                f"{worktree} has a higher clearance than yours. Search from your own worktree."
            )
        return [
            Objection("knowledge", why, (scene.shown(path),), reading=True) for path, why in refusals.items()
        ]

    def admit(self, scene: Scene) -> Sequence[Objection]:
        if not places.may_matter(scene):
            return ()
        if chunks := [chunk for read in scene.effects.reads for chunk in _chunks(scene, read)]:
            scene.facts["trace_id"] = trace = retrieval.new_trace()
            who = {"agent": scene.agent, "session": scene.call.session, "call": scene.call.id}
            clearance = levels.LEVELS[places.clearance(scene)]
            retrieval.journal(scene.repo, trace, "read", "read", "", chunks, **who, clearance=clearance)
        return ()


def _refusal(scene: Scene, read: Read) -> str | None:
    place = places.of(scene, read.path)
    if read.tree and os.path.isdir(read.path):
        if reading.reaches_hidden(scene, read):
            return (
                f"{read.by} of {scene.shown(read.path)} could show knowledge entries above your clearance. "
                f"Name the folders or file types that you need. For entries: {_INSTEAD}"
            )
    elif place is None:
        is_index = ".sqlite" in read.path and f"/steward/{index_file.FOLDER}/" in read.path
        return f"That is steward's own search index. {_INSTEAD}" if is_index else None
    elif place.name == MAP_FILE:
        is_telling = reading.map_lists_hidden(scene, place.folder)
        return (
            f"{scene.shown(read.path)} lists entries above your clearance. {_INSTEAD}" if is_telling else None
        )
    elif not (page := place.read()):
        return None
    elif page.level > places.clearance(scene):
        return f"{scene.shown(read.path)} is above your clearance. `steward knowledge search` shows what you may read."
    if place and not scene.config.knowledge.direct_reads:
        return f"Knowledge entries are not read directly here ({scene.shown(read.path)}). {_INSTEAD}"
    return None


def _chunks(scene: Scene, read: Read) -> Iterator[dict[str, object]]:
    if not read.names_only and (place := places.of(scene, read.path)):
        if page := place.read():
            yield retrieval.whole(scene.shown(read.path), page)
        elif read.tree:
            yield {"id": "", "path": f"{scene.shown(read.path)}/"}


RULES = [DirectReads()]
