"""Search on 10,000 entries: its speed through MCP beside ripgrep, prompt routing, freshness, and what it finds."""

import asyncio
import itertools
import os
import statistics
import subprocess
import time

from knowledge_wiki import CHARGING, CLINIC, SHOP, filler, labelled
from mcp import Client, StdioServerParameters
from timing import Project, Report, scratch, seconds, side_by_side

from steward.core.knowledge import retrieval

ENTRIES = 10_000
FOLDER = "docs/knowledge"
QUESTIONS = list(SHOP["questions"].items())
report = Report()


async def through_mcp(project):
    server = StdioServerParameters(
        command="steward", args=["knowledge", "mcp"], cwd=project.root, env=dict(os.environ)
    )
    async with Client(server) as client:

        async def search(query):
            started = time.perf_counter()
            result = await client.call_tool("search_knowledge", {"query": query})
            return time.perf_counter() - started, [hit["id"] for hit in result.structured_content["results"]]

        def ripgrep(query):
            # Its fastest form: one fixed string, and only the names of the files.
            return seconds(
                lambda: subprocess.run(["rg", "-lF", query, FOLDER], cwd=project.root, capture_output=True)
            )

        await search("warm")
        ours, theirs, missed = [], [], []
        for question, wanted in QUESTIONS:
            taken, found = await search(question)
            ours.append(taken)
            theirs.append(ripgrep(question))
            if wanted not in found[:5]:
                missed.append(question)
        report.figure("Search through MCP, median", statistics.median(ours) * 1000, "ms")
        report.figure("Search through MCP, slowest", max(ours) * 1000, "ms")
        report.figure("ripgrep, median", statistics.median(theirs) * 1000, "ms")
        report.at_most("Search / ripgrep", statistics.median(ours) / statistics.median(theirs), 0.5, "x")
        report.at_least("Right entry in the first five", 100 - 100 * len(missed) / len(QUESTIONS), 90, "%")
        print(*(f"  missed: {question}" for question in missed), sep="\n")

        fresh = []
        for number in range(20):
            project.write({f"{FOLDER}/area-1/1.md": f"# Changed\n\nwalrus{number}x\n"})
            fresh.append(await search(f"walrus{number}x"))
        report.at_least(
            "Changed pages found by the very next search, of 20", sum(bool(ids) for _, ids in fresh), 20
        )
        report.at_most("That search, median", statistics.median(taken for taken, _ in fresh) * 1000, 50, "ms")


def routing(project, without):
    def prompts(target):
        asked = itertools.cycle(question for question, _ in QUESTIONS)
        return lambda: target.event("UserPromptSubmit", prompt=next(asked))

    assert "库存预占" in project.event("UserPromptSubmit", prompt="改一下库存预占").context
    taken = side_by_side({"with": prompts(project), "without": prompts(without)}, rounds=120, warm_up=5)
    report.figure("A prompt's hook call with no entries", taken["without"] * 1000, "ms")
    report.at_most("Prompt routing adds", (taken["with"] - taken["without"]) * 1000, 5, "ms")


def share_in_first_five(root, wiki):
    project = Project.create(root, {f"{FOLDER}/{name}": text for name, text in labelled(wiki).items()})
    return 100 * statistics.mean(
        wanted in [hit.id for hit in retrieval.search(project.repo, question, limit=5)]
        for question, wanted in wiki["questions"].items()
    )


with scratch() as folder:
    project, bare = Project.create(folder / "shop"), Project.create(folder / "bare")
    pages = labelled(SHOP)
    pages |= filler(ENTRIES - len(pages))
    project.commit({f"{FOLDER}/{name}": text for name, text in pages.items()})
    report.figure(f"{len(pages):,} entries", sum(len(text.encode()) for text in pages.values()) / 1e6, "MB")
    for each in (project, bare):
        each.guard(".")
    report.figure("init, which reads all front matter", seconds(lambda: project.steward("init")), "s")
    report.figure("First session start", seconds(lambda: project.event("SessionStart")), "s")
    for label in ("First command-line search, which indexes every text", "A later one"):
        report.figure(label, seconds(lambda: project.steward("knowledge", "search", "refund")), "s")
    asyncio.run(through_mcp(project))
    routing(project, bare)
    clinic = share_in_first_five(folder / "clinic", CLINIC)
    report.at_least("Right entry in the first five, in a wiki of 50", clinic, 90, "%")
    charging = share_in_first_five(folder / "charging", CHARGING)
    report.figure("The same, for questions in other words than their entries", charging, "%")
report.finish()
