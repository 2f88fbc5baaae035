import asyncio
import time

import pytest

from steward.console.screens import answering
from steward.core import clock, context
from steward.core.releases import answers, attendance, inbox
from support.console import blocked, fixed_clock, open_console  # noqa: F401


def state(project, request):
    return inbox.get(project.repo, request.id)


@pytest.fixture
def long_settle(monkeypatch):
    """However slowly the test runs, its next key comes 'within half a second'."""
    monkeypatch.setattr(answering, "SETTLE_SECONDS", 600)


@pytest.mark.parametrize(("key", "scope"), [("a", "once"), ("s", "session"), ("p", "path")])
async def test_one_key_releases_a_real_held_call(guarded, key, scope):
    async with open_console(guarded, tab="inbox") as console:
        call = asyncio.create_task(asyncio.to_thread(guarded.write_tool, "docs/a", "new\n"))
        await console.sees("◷ held")
        await console.sees("+new")
        await console.press(key)
        assert (await call).decision == "pass"
        await console.sees("Nothing is waiting")
    assert inbox.answered(guarded.repo)[0].scope == scope
    assert ("docs/a" in context.load(guarded.repo).writable_paths) == (scope == "path")


async def test_a_rejections_note_reaches_the_held_agent(guarded):
    async with open_console(guarded, tab="inbox") as console:
        call = asyncio.create_task(asyncio.to_thread(guarded.write_tool, "docs/a"))
        await console.sees("◷ held")
        await console.press("r")
        await console.type("ask qa first")
        await console.press("enter")
        reply = await call
    assert reply.decision == "deny"
    assert "ask qa first" in reply.reason


async def test_escape_leaves_the_request_waiting(guarded):
    request = blocked(guarded)
    async with open_console(guarded, tab="inbox") as console:
        await console.press("r", "a", "escape")
    assert state(guarded, request).status == "pending"


async def test_a_folder_settles_all_it_covers_and_revoking_takes_it_out(guarded):
    first, second = blocked(guarded, "docs/a"), blocked(guarded, "docs/b")
    async with open_console(guarded, tab="inbox") as console:
        await console.press("P", "enter")
        assert context.load(guarded.repo).writable_paths == ["src/", "docs/"]
        assert state(guarded, second).status == "approved"
        await console.press("h", "/")
        await console.type("docs/a")
        await console.press("enter", "u")
        await console.sees("↩ revoked")
    assert state(guarded, first).status == "revoked"
    assert context.load(guarded.repo).writable_paths == ["src/"]


async def test_only_the_marked_are_answered_and_only_after_a_yes(guarded):
    requests = [blocked(guarded, f"docs/{name}") for name in "abc"]
    async with open_console(guarded, tab="inbox") as console:
        await console.press("space", "j", "space", "a")
        assert "Approve 2 requests?" in console.text()
        await console.press("n")
        assert len(inbox.pending(guarded.repo)) == 3
        await console.press("a", "y")
    assert [state(guarded, each).status for each in requests] == ["approved", "pending", "approved"]


async def test_mark_all_takes_what_the_filter_shows_and_nothing_that_comes_later(guarded):
    requests = [blocked(guarded, path) for path in ("docs/a", "docs/b", "api/c")]
    async with open_console(guarded, tab="inbox") as console:
        await console.press("/")
        await console.type("!api")
        await console.press("enter", "*", "r")
        requests.append(blocked(guarded, "docs/late"))
        await console.settle()
        await console.press("enter")
    assert [state(guarded, each).status for each in requests] == [
        "rejected",
        "rejected",
        "pending",
        "pending",
    ]


async def test_arrivals_never_move_the_selection(guarded):
    async with open_console(guarded, tab="inbox") as console:
        first = blocked(guarded, "docs/first")
        await console.sees("docs/first")
        held = blocked(guarded, "docs/urgent", held_until=clock.stamp(time.time() + 60))
        await console.sees("◷ held")
        await console.press("a")
    assert (state(guarded, first).status, state(guarded, held).status) == ("approved", "pending")


async def test_a_key_meant_for_a_request_that_just_went_approves_nothing_else(guarded, long_settle):
    first, second = blocked(guarded, "docs/a"), blocked(guarded, "docs/b")
    async with open_console(guarded, tab="inbox") as console:
        answers.reject(guarded.repo, first.id)
        await console.settle()
        await console.press("a")
        assert state(guarded, second).status == "pending"
        assert "just changed" in console.toasts[-1]
        await console.press("j", "a")
    assert state(guarded, second).status == "approved"


async def test_a_key_pressed_twice_approves_one_request(guarded, long_settle):
    blocked(guarded, "docs/a"), blocked(guarded, "docs/b")
    async with open_console(guarded, tab="inbox") as console:
        await console.press("a", "a")
    assert [each.subject for each in inbox.pending(guarded.repo)] == ["docs/b"]


async def test_a_request_whose_content_just_changed_is_not_approved(guarded, long_settle):
    request = blocked(guarded)
    async with open_console(guarded, tab="inbox") as console:
        blocked(guarded, detail="something else")
        await console.sees("something else")
        await console.press("a")
    assert state(guarded, request).status == "pending"


async def test_the_next_request_can_be_approved_after_half_a_second(guarded):
    blocked(guarded, "docs/a"), blocked(guarded, "docs/b")
    async with open_console(guarded, tab="inbox") as console:
        await console.press("a")
        await asyncio.sleep(0.55)
        await console.press("a")
    assert inbox.pending(guarded.repo) == []


async def test_the_loser_of_two_answers_is_told(guarded):
    request = blocked(guarded)
    async with open_console(guarded, tab="inbox") as console:
        await console.press("r")
        answers.approve(guarded.repo, request.id)
        await console.press("enter")
        assert "already approved" in console.toasts[-1]


async def test_a_key_that_cannot_work_says_why(guarded):
    request = blocked(guarded, objections=[], rule="destructive")
    async with open_console(guarded, tab="inbox") as console:
        assert "add path" not in console.text()
        await console.press("p")
        assert "names no path" in console.toasts[-1]
    assert state(guarded, request).status == "pending"


async def test_a_read_only_console_answers_nothing_and_holds_nothing(guarded):
    request = blocked(guarded)
    async with open_console(guarded, tab="inbox", read_only="Only watching.") as console:
        await console.press("a", "s", "p", "P", "r")
        assert console.toasts == ["Only watching."] * 5
        assert not attendance.console_is_open(guarded.repo)
    assert state(guarded, request).status == "pending"


async def test_the_whole_command_is_shown_and_stays_text(guarded):
    command = (
        "echo '[/x] [@click=app.quit]a[/] \x1b]52;c;aGk=\x07 \u202egnp' " + "pad " * 500 + "&& rm -rf 结束"
    )
    blocked(guarded, subject=command, detail=command, syntax="bash", agent="[b]\x9b", reason="[/r] \x1b[2J")
    async with open_console(guarded, tab="inbox", size=(80, 24)) as console:
        assert r"[/x] [@click=app.quit]a[/] \x1b]52;c;aGk=\x07 \u202egnp" in console.text()
        assert console.text().replace("\n", "").isprintable()
        assert "more" in console.text()
        await console.press("enter", "G")
        assert "rm -rf 结束" in console.text()
        await console.press("y")
        assert console.app.clipboard == command


@pytest.mark.parametrize("size", [(80, 24), (200, 30)], ids=["narrow", "wide"])
async def test_snapshot(project, fixed_clock, snapshot, size):  # noqa: F811
    blocked(project, "docs/订单.md", agent="docs")
    fixed_clock(240)
    blocked(
        project,
        "src/payment/pay.py",
        worktree="/shop",
        prompt="Add a fee.",
        held_until=clock.stamp(time.time() + 52),
    )
    async with open_console(project, tab="inbox", size=size) as console:
        assert console.picture() == snapshot
