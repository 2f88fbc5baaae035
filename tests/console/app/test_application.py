import gc
import importlib
import sys
import weakref

import pytest

from steward.console.app import outside
from steward.console.app.application import StewardApp
from steward.console.app.tab import bindings_of
from steward.console.app.tabs import TABS
from steward.console.widgets.pane import Pane
from steward.core.errors import StewardError
from steward.core.journal.writer import record
from steward.core.releases import answers, inbox
from support.console import blocked, decided, open_console
from support.project import Project


async def test_every_tab_opens_in_a_repository_with_nothing_in_it(project):
    project.git("update-ref", "-d", "HEAD")
    async with open_console(project, size=(80, 24)) as console:
        for name in (*TABS[1:], "live"):
            await console.press("]")
            assert console.app.tab_name == name
            assert console.tab.problems == []
        await console.press("[")
        assert console.app.tab_name == "metrics"
        await console.press("3")
        assert console.app.tab_name == "manifests"
        assert console.toasts == []


@pytest.mark.parametrize("name", TABS)
def test_no_key_of_a_tab_hides_another(name):
    tab = getattr(importlib.import_module(f"steward.console.screens.{name}"), f"{name.title()}Tab")
    keys = [
        key for kind in (tab, Pane, StewardApp) for each in bindings_of(kind) for key in each.key.split(",")
    ]
    assert sorted(keys) == sorted(set(keys))


async def test_a_request_is_noticed_once_from_another_tab(project):
    async with open_console(project, tab="ledger") as console:
        rung, written = [], []
        console.app.bell, console.app.write_to_terminal = lambda: rung.append(1), written.append
        blocked(project, "docs/\x1b[2J")
        blocked(project, "docs/\x1b[2J")
        await console.sees("Inbox ●1")
        assert "1 waiting" in console.text()
        assert (len(console.toasts), rung) == (1, [1])
        assert "order is blocked: docs/\\x1b[2J" in written[0]


async def test_hooks_that_were_taken_out_raise_the_alarm(project):
    project.steward("init", "--host", "claude")
    async with open_console(project) as console:
        assert "✗" not in console.text()
        project.write({".claude/settings.json": '{"disableAllHooks": true}'})
        await console.press("ctrl+r")
        await console.sees("hooks ✗")
        await console.press("!")
        assert "disableAllHooks" in console.text()


async def test_an_alert_stands_until_a_call_is_judged(project):
    async with open_console(project) as console:
        record(project.repo, "alert", source="engine", reason="The config is broken.")
        await console.sees("✗ The config is broken.")
        decided(project, "src/a")
        await console.sees("hooks ✓")
        assert "✗" not in console.text()


async def test_a_damaged_store_is_reported_and_the_journal_is_still_shown(project):
    decided(project, "src/still-here")
    (project.repo.state / "store.sqlite").write_bytes(b"not a database" * 100)
    async with open_console(project) as console:
        assert "src/still-here" in console.text()
        await console.press("2")
        await console.sees("This tab cannot be loaded")
        assert "store.sqlite" in console.tab.problems[0]
        assert "cannot be loaded" in console.text()


async def test_help_lists_the_keys_of_the_open_tab(project):
    async with open_console(project, tab="inbox", size=(120, 60)) as console:
        await console.press("?")
        assert all(each.description in console.text() for each in bindings_of(type(console.tab)))
        await console.press("q")
        assert "Nothing is waiting" in console.text()


async def test_the_palette_runs_an_action_and_opens_a_tab(guarded):
    request = blocked(guarded)
    async with open_console(guarded) as console:
        for command in ("inbox", "for sess"):
            await console.press(":")
            await console.type(command)
            await console.press("enter")
    assert inbox.get(guarded.repo, request.id).scope == "session"


async def test_the_palette_does_not_answer_a_request_that_came_into_its_place(guarded):
    first, second = blocked(guarded, "docs/a"), blocked(guarded, "docs/b")
    async with open_console(guarded, tab="inbox") as console:
        await console.press("ctrl+p")
        answers.reject(guarded.repo, first.id)
        await console.settle()
        await console.press("enter")
        assert "while the palette was open" in console.toasts[-1]
    assert inbox.get(guarded.repo, second.id).status == "pending"


async def test_the_mouse_opens_tabs_selects_rows_and_presses_keys(guarded):
    blocked(guarded, "docs/a")
    second = blocked(guarded, "docs/b")
    async with open_console(guarded) as console:
        for text in ("Inbox", "docs/b", "approve once"):
            y, line = next(each for each in enumerate(console.text().split("\n")) if text in each[1])
            await console.pilot.click(offset=(line.index(text), y))
            await console.settle()
    assert [each.id for each in inbox.answered(guarded.repo)] == [second.id]


async def test_a_narrow_status_line_keeps_what_waits_and_follows_the_chosen_repository(project, tmp_path):
    blocked(project)
    others = [Project.create(tmp_path / name) for name in ("accounts", "warehouse")]
    async with open_console(project, *others, size=(80, 24)) as console:
        await console.sees(f"{project.root.name}: 1 waiting")
        await console.press("@", "down", "enter")
        assert " 1 waiting" in console.text() and ": 1 waiting" not in console.text()


async def test_details_scroll_from_the_list(project):
    blocked(project, detail="\n".join(f"line {n}." for n in range(5000)), syntax="text")
    async with open_console(project, tab="inbox") as console:
        await console.press("J", "J", "K")
        assert "line 2." not in console.text()
        assert "line 3." in console.text()
        await console.press("tab", "G")
        await console.sees("line 4999.")


@pytest.mark.parametrize("size", [(20, 6), (1, 1), (40, 12), (400, 100)])
async def test_any_size_of_terminal_works(guarded, size):
    request = blocked(guarded)
    decided(guarded, "订" * 300)
    async with open_console(guarded, size=size) as console:
        await console.press("?", "escape", ":", "escape", "2", "r", "enter")
    assert inbox.get(guarded.repo, request.id).status == "rejected"


def test_the_editor_is_the_setting_then_visual_then_editor(monkeypatch, tmp_path):
    (tmp_path / "my vim").mkdir()
    (vim := tmp_path / "my vim" / "vim").symlink_to(sys.executable)
    file = tmp_path / "-a; b"
    monkeypatch.setenv("EDITOR", "cat")
    assert outside.editor_command("", file, 3) == ["cat", str(file)]
    monkeypatch.setenv("VISUAL", f"'{vim}' -R")
    assert outside.editor_command("", file, 3) == [str(vim), "-R", "+3", str(file)]
    with pytest.raises(StewardError, match="'absent' is not installed"):
        outside.editor_command("absent", file, 0)


async def test_a_repository_that_cannot_be_read_is_named_and_the_others_are_shown(project, tmp_path):
    broken = Project.create(tmp_path / "depot", {".steward/config.yaml": "hub: ["})
    async with open_console(project, broken, tab="health") as console:
        await console.sees("✗ depot: ")
        await console.press("n")
    assert len(project.journal("health")) == 1


async def test_a_toast_that_is_cleared_leaves_no_widget_behind(project):
    async with open_console(project, draw_toasts=True) as console:
        before = len(console.app.query("*"))
        await console.press("@")
        assert len(console.app.query("*")) > before
        await console.press("1")
        assert len(console.app.query("*")) == before


async def test_a_closed_dialog_is_freed(project):
    async with open_console(project) as console:
        await console.press("?")
        pane, lines = weakref.ref(console.app.focused), weakref.ref(console.app.focused._styles_cache)
        await console.press("escape", "?", "escape")
        console.app._tick()
        gc.collect()
        assert (pane(), lines()) == (None, None)
