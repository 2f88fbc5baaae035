import pytest

from steward.core import context
from support.agents import new_agent, write
from support.console import open_console


@pytest.fixture
def order(guarded):
    guarded.commit({"api/shop.proto": "one\n", ".steward/config.yaml": "hold_seconds: 0\n"})
    agent = new_agent(guarded, "order", "src/", "api/")
    write(agent, "api/shop.proto", "two\n")
    agent.write({"src/a": "order\n"})
    guarded.commit({"src/a": "base\n"})
    return agent


async def test_it_shows_write_sets_leases_and_coming_conflicts(guarded, order):
    async with open_console(guarded, tab="agents", size=(80, 24)) as console:
        await console.sees("src/a will conflict with the base main")
        (row,) = [line for line in console.text().splitlines() if "● active" in line]
        assert all(cell in row for cell in ("order", "+0 -1", "src/ api/", "shop.proto"))


async def test_the_steward_pauses_resumes_and_changes_the_write_set(guarded, order):
    async with open_console(guarded, tab="agents") as console:
        await console.press("p")
        await console.sees("paused")
        assert "paused" in order.write_tool("src/a").reason
        await console.press("u", "w", "end")
        await console.type(" 'my docs/'")
        await console.press("enter")
    assert context.load(order.repo).writable_paths == ["src/", "api/", "my docs/"]
    assert order.write_tool("my docs/a").decision == "pass"


async def test_breaking_a_lease_is_confirmed_first(guarded, order):
    async with open_console(guarded, tab="agents") as console:
        await console.press("b", "escape")
        assert len(guarded.json("agent", "lease", "list")) == 1
        await console.press("b", "y")
        assert guarded.json("agent", "lease", "list") == []
        await console.press("b")
        assert console.toasts[-1] == "order holds no lease."


async def test_how_it_looks(guarded, snapshot):
    new_agent(guarded, "docs", "docs/").write({"README.md": "outside\n"})
    new_agent(guarded, "order", "src/", "docs/order/")
    async with open_console(guarded, tab="agents", size=(80, 24)) as console:
        await console.sees("outside the write set")
        # The scratch folder's name varies in length, so its lines are left out.
        lines = console.picture().splitlines()
        first, last = (
            next(i for i, line in enumerate(lines) if word in line) for word in ("│ Worktree", "│ Branch")
        )
        assert "\n".join(line for line in lines[:first] + lines[last:] if line.strip("│ ")) == snapshot
