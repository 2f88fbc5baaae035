import json
import os

from mcp import Client, StdioServerParameters

from support.knowledge import ENTRIES, FOLDER, blob_hash, leaks


async def test_an_agent_searches_and_reads_over_stdio(project):
    project.commit(ENTRIES)
    server = StdioServerParameters(
        command="steward", args=["knowledge", "mcp"], cwd=project.root / "src", env=dict(os.environ)
    )
    async with Client(server) as client:
        assert [tool.name for tool in (await client.list_tools()).tools] == [
            "search_knowledge",
            "get_knowledge",
        ]

        found = await client.call_tool("search_knowledge", {"query": "退款"})
        result = json.loads(found.content[0].text)
        assert [hit["id"] for hit in result["results"]] == ["refund", "window"]
        assert project.journal("retrieval")[-1]["trace_id"] == result["trace_id"]

        entry = (await client.call_tool("get_knowledge", {"id": "window"})).structured_content
        assert (entry["content"], entry["revision"]) == (
            ENTRIES[entry["path"]],
            blob_hash(project, entry["path"]),
        )

        hidden = await client.call_tool("get_knowledge", {"id": "merger"})
        assert hidden.is_error
        assert not leaks(found, hidden)
        assert (await client.call_tool("search_knowledge", {"query": " "})).is_error

        project.write({f"{FOLDER}/new.md": "walrus"})
        fresh = await client.call_tool("search_knowledge", {"query": "walrus"})
        assert [hit["id"] for hit in fresh.structured_content["results"]] == ["new"]
