import asyncio
import shutil
import time

import pytest

from steward.console.app import window
from steward.console.screens import answering
from steward.core import clock, sessions
from steward.core.journal import segments
from steward.core.journal.writer import record
from steward.core.releases import attendance, inbox
from support.console import blocked, decided, fixed_clock, open_console  # noqa: F401
from support.project import Project


def selected(console):
    return console.tab.selected.value["subject"]


def files(start, stop):
    return [f"file-{number}." for number in range(start, stop)]


async def search(console, words):
    await console.press("/", "ctrl+u")
    await console.type(words)
    await console.press("enter")


async def test_a_held_call_stays_selected_under_the_flow_and_is_released_in_place(guarded):
    async with open_console(guarded) as console:
        call = asyncio.create_task(asyncio.to_thread(guarded.write_tool, "docs/a", "new\n"))
        await console.sees("◷ held")
        decided(guarded, *files(0, 100), session="other")
        await console.sees("file-99.")
        await console.sees("+new")
        await console.press("a")
        assert (await call).decision == "pass"
        await console.sees("✓ released")
        assert "◷ held" not in console.text()


async def test_a_call_that_was_denied_earlier_is_answered_from_its_row(guarded):
    assert guarded.write_tool("docs/a").decision == "deny"
    async with open_console(guarded) as console:
        await console.press("a")
    assert guarded.write_tool("docs/a").decision == "pass"


async def test_a_row_that_has_just_taken_the_selection_is_not_approved(guarded, monkeypatch):
    monkeypatch.setattr(answering, "SETTLE_SECONDS", 600)
    decided(guarded, "docs/a", verdict="deny", request=blocked(guarded, "docs/a").id)
    async with open_console(guarded) as console:
        decided(guarded, "docs/b", verdict="deny", request=blocked(guarded, "docs/b").id)
        await console.settle()
        await console.press("a")
    assert len(inbox.pending(guarded.repo)) == 2


async def test_closing_the_console_ends_the_hold(guarded):
    async with open_console(guarded) as console:
        call = asyncio.create_task(asyncio.to_thread(guarded.write_tool, "docs/a"))
        await console.sees("◷ held")
    assert (await asyncio.wait_for(call, 20)).decision == "deny"


async def test_after_a_lapsed_hold_the_steward_is_away_until_a_key(project):
    project.guard("src/", config="hold_seconds: 0.3\n")
    async with open_console(project, size=(140, 30)) as console:
        assert (await asyncio.to_thread(project.write_tool, "docs/a")).decision == "deny"
        await console.sees("away")
        await console.press("x")
        assert attendance.is_attended(project.repo)
        assert "away" not in console.text()


async def test_a_call_shows_the_diff_that_it_really_made(guarded):
    async with open_console(guarded, size=(100, 40)) as console:
        call = {"file_path": str(guarded.root / "src/b.py"), "content": "total = 2\n"}
        guarded.tool("Write", call, tool_use_id="t1")
        await console.sees("Writes")
        guarded.write({"src/b.py": "total = 2\n"})
        guarded.tool("Write", call, tool_use_id="t1", event="PostToolUse")
        await console.sees("+total = 2")
        assert "-total = 1" in console.text()


async def test_scrolling_up_pauses_and_counts_and_end_follows(project):
    decided(project, *files(0, 50))
    async with open_console(project) as console:
        await console.press("k")
        decided(project, *files(50, 2050))
        await console.sees("2,000 new")
        assert selected(console) == "file-48."
        await console.press("end")
        assert selected(console) == "file-2049."
        await console.press("f")
        decided(project, "later")
        await console.sees("1 new")
        assert selected(console) == "file-2049."
        await console.press("f")
        assert selected(console) == "later"


async def test_what_is_being_read_is_not_replaced_by_the_next_call(project):
    decided(project, "being-read")
    async with open_console(project) as console:
        await console.press("enter")
        decided(project, "next-call")
        await console.settle()
        assert "being-read" in console.text()
        await console.press("escape")
        assert selected(console) == "next-call"


async def test_all_history_is_reached_with_few_rows_in_memory(project, monkeypatch):
    monkeypatch.setattr(window, "MOST_ROWS", 500)
    decided(project, *files(0, 1200))
    async with open_console(project, size=(80, 200)) as console:
        step = console.tab.list.page_height - 1
        for page in range(1, 1199 // step + 1):
            await console.press("pageup")
            assert selected(console) == f"file-{1199 - page * step}."
            assert len(console.tab.list.rows) <= 500
        await console.press("G", "g")
        assert selected(console) == "file-0."
        for page in range(1, 8):
            await console.press("pagedown")
            assert selected(console) == f"file-{page * step}."


async def test_a_search_covers_all_history_and_can_show_its_match_in_context(project):
    decided(project, "before", "Needle.py", "after", *files(0, 3000))
    async with open_console(project) as console:
        await search(console, "needle")
        assert selected(console) == "Needle.py"
        assert "/needle · 1 found" in console.text()
        await console.press("c")
        assert selected(console) == "Needle.py"
        assert all(word in console.text() for word in ("before", "after"))


async def test_quick_filters_and_escape(project):
    decided(project, "mine", session="s1")
    decided(project, "refused", verdict="deny", rule="lease", session="s2")
    decided(project, "theirs", session="s2")
    async with open_console(project) as console:

        def subjects():
            return [row.value["subject"] for row in console.tab.list.rows]

        await console.press("o")
        assert subjects() == ["refused", "theirs"]
        await console.press("b")
        assert subjects() == ["refused"]
        await console.press("escape")
        assert subjects() == ["mine", "refused", "theirs"]


async def test_enter_on_a_session_shows_only_its_calls(project):
    sessions.begin(project.repo, "s1", "", "claude", "order")
    decided(project, "mine", session="s1")
    decided(project, "theirs", session="s2")
    async with open_console(project, size=(130, 30)) as console:
        await console.press("shift+tab", "enter")
        assert selected(console) == "mine"


async def test_damage_is_shown_and_the_rest_goes_on(project):
    decided(project, "first")
    async with open_console(project) as console:
        with open(segments.segments(project.repo.state)[-1], "ab") as journal:
            journal.write(b'{"torn \xff\x1b[2J\n')
            journal.write(
                b'{"seq":[],"time":7,"kind":"decision","subject":{},"verdict":[1],"observed":3,"ms":"x"}\n'
            )
            journal.write(b'{"seq":1,"time":null,"kind":["x"],"status":{}}\n')
        await console.sees("! corrupt")
        decided(project, "second")
        await console.sees("second")
        await console.press("k", "k")
        assert "steward log verify" in console.text()
        assert console.toasts == []


async def test_a_journal_that_is_removed_and_begun_again_is_followed(project):
    decided(project, *files(0, 20))
    async with open_console(project) as console:
        shutil.rmtree(segments.folder_of(project.repo.state))
        (project.repo.state / segments.HEAD).unlink()
        record(project.repo, "decision", subject="afresh", verdict="pass")
        await console.sees("afresh")
        await console.settle()
        assert "file-19." not in console.text()


async def test_several_repositories_are_merged_by_time_and_answered_each_in_its_own(guarded, tmp_path):
    other = Project.create(tmp_path / "depot")
    for minute, project in enumerate((guarded, other, guarded, other)):
        decided(project, f"step-{minute}", time=f"2020-01-01T09:0{minute}:00.000Z")
    request = blocked(other)
    async with open_console(guarded, other, size=(120, 30)) as console:
        assert [row.value["subject"] for row in console.tab.list.rows] == [f"step-{n}" for n in range(4)]
        await console.press("@", "j", "enter")
        assert [row.value["subject"] for row in console.tab.list.rows] == ["step-0", "step-2"]
        await console.press("@", "k", "enter", "2", "a")
    assert inbox.get(other.repo, request.id).status == "approved"


@pytest.mark.parametrize("size", [(80, 24), (130, 30), (200, 20)], ids=["narrow", "middling", "wide"])
async def test_snapshot(project, fixed_clock, snapshot, size):  # noqa: F811
    sessions.begin(project.repo, "s3", "", "gemini", "docs")
    fixed_clock(240)
    for session, host, agent in (("s1", "claude", "order"), ("s2", "codex", "billing")):
        sessions.begin(project.repo, session, "", host, agent)
    decided(project, "src/order/cart.py", "docs/订单流程.md")
    decided(
        project,
        "sed -i s/a/b/ api/shop.yaml",
        agent="billing",
        session="s2",
        tool="Bash",
        verdict="deny",
        rule="lease",
    )
    blocked(project, "src/payment/pay.py", worktree="/shop", held_until=clock.stamp(time.time() + 52))
    async with open_console(project, size=size) as console:
        assert console.picture() == snapshot
