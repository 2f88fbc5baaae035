"""`steward knowledge mcp`: search and read entries over stdio, at the clearance of the worktree's agent."""

import contextlib
import threading
from collections.abc import Callable
from importlib.metadata import version
from typing import Annotated, Any, Literal

import msgspec
from mcp.server import MCPServer
from mcp.types import CallToolResult, TextContent, ToolAnnotations
from pydantic import Field

from ...core.errors import StewardError
from ...core.knowledge import retrieval
from ...core.knowledge.hub import background, layout
from ...core.knowledge.index import Index, consult
from ...core.repo import Repo

Kind = Literal["entity", "module", "decision", "term", "rule", "note"]
_INSTRUCTIONS = (
    "The team's knowledge base: entities, modules, decisions, rules and a glossary, in Chinese and English. "
    "Search it before you change code, and give the citation of an entry that you rely on."
)


def serve(repo: Repo) -> None:
    # The host starts us well before its first question, which leaves time for a first build of the index.
    threading.Thread(target=_warm_up, args=(repo,), daemon=True).start()
    build(repo).run("stdio")


def build(repo: Repo) -> MCPServer:
    server = MCPServer(
        "steward", version=version("steward-console"), instructions=_INSTRUCTIONS, log_level="WARNING"
    )
    looks_only = ToolAnnotations(read_only_hint=True, open_world_hint=False)

    @server.tool(annotations=looks_only)
    def search_knowledge(
        query: Annotated[
            str, Field(description="Words, a name from the code, or a question; Chinese or English.")
        ],
        limit: Annotated[int, Field(ge=1, le=50)] = retrieval.DEFAULT_LIMIT,
        kind: Annotated[Kind | None, Field(description="Only entries of this kind.")] = None,
    ) -> CallToolResult:
        """Search the team's knowledge. Gives the best entries first, each with its id, an excerpt and a citation."""

        def find() -> dict[str, Any]:
            trace = retrieval.new_trace()
            hits = retrieval.search(repo, query, via="mcp", limit=limit, kind=kind, trace=trace)
            return {"trace_id": trace, "results": hits}

        return _result(find)

    @server.tool(annotations=looks_only)
    def get_knowledge(
        id: Annotated[str, Field(description="An id that search_knowledge gave.")],
    ) -> CallToolResult:
        """Read one entry in full, with its citation and the revision that an update must name."""
        return _result(lambda: retrieval.get(repo, id, via="mcp"))

    return server


def _result(action: Callable[[], object]) -> CallToolResult:
    try:
        value = msgspec.to_builtins(action())
    except StewardError as error:
        return CallToolResult(content=[TextContent(text=str(error))], is_error=True)
    return CallToolResult(
        content=[TextContent(text=msgspec.json.encode(value).decode())], structured_content=value
    )


def _warm_up(repo: Repo) -> None:
    with contextlib.suppress(StewardError):  # the first question meets it again, and reports it
        if layout.lacks_clone(repo):
            background.start(repo)
        consult(repo, Index.read_texts)
