"""What an agent is told of the knowledge base when a session starts, and when a prompt touches on it."""

from collections.abc import Sequence

from ...core import files
from ...core.errors import StewardError
from ...core.releases.request import Objection
from ..scene import Scene
from .rule import Rule
lazy from ...core.knowledge import retrieval, routing, shelves
lazy from ..hosts.registry import adapter_for

_CUT = "\n[AGENTS.md goes on. Read the rest in the file.]"


class SessionContext(Rule):
    name = "knowledge"
    safety = False
    events = ("SessionStart",)

    def notice(self, scene: Scene) -> Sequence[Objection]:
        room = scene.config.knowledge.context_limit
        guide = _agents_md(scene, room * 3 // 4)
        overview = ""
        if shelves.exist(scene.repo):
            overview = routing.overview(scene.repo, room - len(guide))
            retrieval.mend_maps(scene.repo)
        return [Objection("knowledge", text, remind=True) for text in (guide, overview) if text]


class PromptRouting(Rule):
    name = "knowledge"
    safety = False
    events = ("UserPromptSubmit",)

    def notice(self, scene: Scene) -> Sequence[Objection]:
        if not shelves.exist(scene.repo):
            return ()
        advice = routing.advice(scene.repo, scene.call.prompt)
        return [Objection("knowledge", advice, remind=True)] if advice else ()


def _agents_md(scene: Scene, room: int) -> str:
    path = scene.repo.root / "AGENTS.md"
    if not path.is_file() or adapter_for(scene.call.host, None).loads_agents_md or _claude_has_it(scene):
        return ""
    try:
        text = files.read_text(path).strip()
    except StewardError as error:
        return str(error)
    if len(text) > room:
        cut = text[: room - len(_CUT)]
        text = (cut.rpartition("\n")[0] or cut) + _CUT
    return f"AGENTS.md:\n{text}" if text else ""


def _claude_has_it(scene: Scene) -> bool:
    """Many repositories make CLAUDE.md a link to AGENTS.md, or import it there."""
    own = scene.repo.root / "CLAUDE.md"
    if scene.call.host != "claude" or not own.is_file():
        return False
    return own.samefile(scene.repo.root / "AGENTS.md") or b"@AGENTS.md" in files.read_bytes(own)


RULES = [SessionContext(), PromptRouting()]
