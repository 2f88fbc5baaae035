"""Each tab on a busy repository and on one ten times as large: how long it takes, and how long keys wait.

usage: python tests/bench/tabs.py
"""

import asyncio
import gc
import subprocess
import time

from timing import Report, scratch

from steward.console.app.tabs import TABS
from steward.core.knowledge.hub import layout, service
from steward.core.repo import CONFIG_FILE
from support import wiki
from support.agents import new_agent
from support.console import blocked, decided, open_console
from support.hub import REFUNDS, Hub, signal
from support.impact import CHANGE, MANIFEST, SHOP, propose
from support.runs import evidence, finding, outside_run, record

# What the small repository holds of each.
DECISIONS = 5000
REQUESTS = MANIFESTS = CHANGES = 50
RUNS = FINDINGS = DIFF_LINES = 500
AGENTS = 2


def crowded(folder, scale):
    hub = Hub.found(folder, bare=False)
    names = (f"change-{n}" for n in range(CHANGES * scale))
    hub.commit({layout.signal_path("shop", name): signal("shop", name, **REFUNDS) for name in names})
    shop = hub.joined_by("shop")
    service.pull(shop.repo)
    add_manifests(shop, scale)
    for n in range(AGENTS * scale):
        new_agent(shop, f"agent{n}", f"src/{n}/").commit({f"src/{n}/new.py": "x\n"})
    decided(shop, *(f"src/file{n}.py" for n in range(DECISIONS * scale)))
    for n in range(REQUESTS * scale):
        blocked(shop, f"docs/page{n}.md", detail="+a new line\n" * DIFF_LINES * scale if n == 0 else "")
    for n in range(RUNS * scale):
        record(shop, outside_run(number=n))
    findings = [finding(id=f"F-{n}", message=f"Link {n} is broken") for n in range(FINDINGS * scale)]
    cited = [evidence(id=f"E-{n + 1}") for n in range(FINDINGS * scale // 10)]
    pages = {f"{n}.md": wiki.page(f"# Page {n}\n\n[gone](gone-{n}.md)\n") for n in range(FINDINGS * scale)}
    shop.write(wiki.in_knowledge(pages))
    wiki.run(shop)
    record(shop, outside_run(number=10**6, findings=findings, evidence=cited, decision="action_required"))
    return shop


def add_manifests(shop, scale):
    tables = "".join(f"CREATE TABLE t{n} (id bigint);\n" for n in range(DIFF_LINES * scale))
    base = SHOP | {CONFIG_FILE: shop.read(CONFIG_FILE) + SHOP[CONFIG_FILE]}
    propose(shop, CHANGE | {"db/migrations/003_tables.sql": tables}, base)
    text, start = shop.read(MANIFEST), shop.git("rev-parse", "HEAD")
    stream = "".join(
        f"commit refs/heads/b{n}\ncommitter A <a@example.com> {n} +0000\ndata 0\nfrom {start}\n"
        f"D {MANIFEST}\nM 100644 inline docs/impact/b{n}.yaml\ndata {len(text.encode())}\n{text}\n"
        for n in range(MANIFESTS * scale - 1)
    )
    subprocess.run(["git", "fast-import", "--quiet"], input=stream.encode(), cwd=shop.root, check=True)
    shop.git("switch", "-q", "main")


async def timed(console, key):
    """Seconds until the selected row's details show, and the longest that the UI was busy at a stretch."""
    started, longest = time.perf_counter(), 0
    before = console.tab.detail.key
    console.send(key)
    while not console.tab.list.rows or console.tab.detail.key in (None, before):
        assert time.perf_counter() < started + 30, console.text()
        worked = time.thread_time()
        await asyncio.sleep(0.001)
        longest = max(longest, time.thread_time() - worked)
    taken = time.perf_counter() - started
    await console.settle()
    return taken, longest


async def measure(report, shop, label):
    for number, name in enumerate(TABS, 1):
        async with open_console(shop, tab="inbox" if name == "live" else "live", size=(200, 60)) as console:
            gc.freeze()  # as the console does once it has started
            opening, busy = await timed(console, str(number))
            moving, busier = await timed(console, "k" if name == "live" else "j")
            rows = len(console.tab.list.rows)
            report.figure(f"{label}: open {name} ({rows:,} rows)", 1000 * opening, "ms")
            report.figure("  the next row's details", 1000 * moving, "ms")
            report.at_most("  the longest that a key would wait", 1000 * max(busy, busier), 100, "ms")


if __name__ == "__main__":
    report = Report()
    for label, scale in (("small", 1), ("large", 10)):
        with scratch() as folder:
            asyncio.run(measure(report, crowded(folder, scale), label))
    report.finish()
