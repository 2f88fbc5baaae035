import pytest

from steward.core import context, sessions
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
        await console.settle()
        (row,) = [line for line in console.text().splitlines() if "● active" in line]
        assert all(cell in row for cell in ("order", "✗ conflict", "src/ api/", "shop.proto", "+0 -1"))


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


async def test_vacating_ends_the_agents_sessions(guarded, order):
    async with open_console(guarded, tab="agents") as console:
        await console.press("v", "y")
    assert sessions.live(guarded.repo) == []


async def test_a_write_set_that_is_not_edited_stays_the_same(guarded):
    odd = ['my "docs"/', "it's/", "文档/*.md"]
    agent = new_agent(guarded, "order", *odd)
    async with open_console(guarded, tab="agents") as console:
        await console.press("w", "enter")
        assert console.toasts[-1].startswith("order may write")
    assert context.load(agent.repo).writable_paths == odd


async def test_snapshot(project, snapshot):
    context.create(project.repo, ["."])
    new_agent(project, "docs", "docs/").write({"README.md": "outside\n"})
    new_agent(project, "order", "src/", "docs/order/")
    # Wide enough for the scratch folder to stay on one line.
    async with open_console(project, tab="agents", size=(159, 20)) as console:
        assert console.picture(r"(?<=Worktree  )[^│]+") == snapshot
