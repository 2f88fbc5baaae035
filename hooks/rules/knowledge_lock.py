"""The optimistic lock on an agent's own edits: an entry must still be as the agent last saw it."""

import os
from collections.abc import Iterator, Sequence

from ...core.errors import StewardError
from ...core.releases.request import Objection
from ..knowledge import places
from ..knowledge.places import Place
from ..scene import Scene
from .rule import Rule
lazy from ...core import memos, paths
lazy from ...core.knowledge import entry, retrieval, revisions
lazy from ..knowledge import searches

_SEEN, _BEFORE_UPDATE = "entry-seen", "entry-before-update"


class EntryLock(Rule):
    name = "knowledge"
    events = ("PostToolUse",)

    def judge(self, scene: Scene) -> Sequence[Objection]:
        if not places.may_matter(scene):
            return ()
        found = [objection for place in _written(scene) if (objection := _objection(scene, place))]
        # The command makes its own check of the revision, but knows nothing of who runs it.
        for place in _named(scene, "update"):
            path, scope = scene.shown(place.path), scene.scope
            if scene.config.mode("write-set") == "enforce" and not (scope and scope.may_write(path)):
                why = f"{path} is outside your write set, so you may not update it. Ask the steward."
                found.append(Objection("write-set", why, (path,)))
        return found

    def admit(self, scene: Scene) -> Sequence[Objection]:
        if not places.may_matter(scene):
            return ()
        # Noted before the read: if the entry changes in between, the agent is only asked to read it again.
        for place in (*_read(scene), *_named(scene, "get")):
            _note(scene, place)
        for place in _named(scene, "update"):
            _note(scene, place, _BEFORE_UPDATE)
        return ()

    def notice(self, scene: Scene) -> Sequence[Objection]:
        if not scene.call.failed and places.may_matter(scene):
            for place in _written(scene):
                _note(scene, place)
            # Not every host says that a command failed, and a refused update has shown the agent nothing.
            for place in _named(scene, "update"):
                if _digest(place) != memos.get(scene.repo, _BEFORE_UPDATE, _key(scene, place)):
                    _note(scene, place)
        return ()


def _objection(scene: Scene, place: Place) -> Objection | None:
    page, path = place.read(), scene.inside(place.path)
    if page is None or path is None:
        return None
    if page.level > places.clearance(scene):
        why = f"{path} is above your clearance, so you may not change it."
        return Objection("knowledge", why, (path,), mark="clearance")
    current = revisions.of(scene.repo.root / path, page.data)
    if memos.get(scene.repo, _SEEN, _key(scene, place)) in (None, page.digest):
        conflict = revisions.changed_on_base(scene.repo, path, current)
    else:
        conflict = revisions.changed_here(scene.repo, path, current)
    return Objection("knowledge", f"Revision conflict: {conflict}", (path,)) if conflict else None


def _note(scene: Scene, place: Place, topic: str = _SEEN) -> None:
    if digest := _digest(place):
        memos.put(scene.repo, topic, _key(scene, place), digest)


def _digest(place: Place) -> str | None:
    page = place.read()
    return page and page.digest


def _key(scene: Scene, place: Place) -> str:
    path = paths.fold(place.path) if paths.ignores_case(scene.repo.root) else place.path
    return f"{scene.call.session}\n{scene.call.subagent}\n{path}"


def _written(scene: Scene) -> Iterator[Place]:
    for write in scene.effects.writes:
        if (
            write.change in ("write", "delete")
            and (place := places.of(scene, write.path))
            and entry.is_page(place.name)
        ):
            yield place


def _read(scene: Scene) -> Iterator[Place]:
    """What a search prints is too little to count as having read the entry."""
    if scene.call.action != "search":
        for read in scene.effects.reads:
            if (
                not read.names_only
                and read.by not in searches.PROGRAMS
                and (place := places.of(scene, read.path))
            ):
                yield place


def _named(scene: Scene, verb: str) -> Iterator[Place]:
    """The repository's entries that the call gives to `steward knowledge VERB`, or to its MCP twin."""
    call = scene.call
    names: list[object] = []
    if call.tool.endswith(f"{verb}_knowledge") and isinstance(call.input, dict):
        names.append(call.input.get("id"))
    for run in scene.effects.runs:
        if run.program == "steward" and "knowledge" in run.args and verb in run.args:
            names += run.args[run.args.index(verb) + 1 :]
    for name in names:
        if isinstance(name, str) and not name.startswith("-"):
            try:
                shelf, page = retrieval.locate(scene.repo, name)
            except StewardError:
                continue  # an option's value, or an id that the command will refuse by itself
            if shelf.is_own:
                yield Place(*os.path.split(paths.resolve(str(shelf.folder / page.name), "/")))


RULES = [EntryLock()]
