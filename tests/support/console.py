"""The console, driven by real key presses."""

import asyncio
import re
import time
from contextlib import asynccontextmanager

import pytest
from textual.events import Key
from textual.keys import _character_to_key

from steward.console.app import glancing
from steward.console.app.application import StewardApp
from steward.core import clock
from steward.core.journal import reader
from steward.core.journal.writer import journal_of
from steward.core.releases import inbox
from steward.core.releases.request import Objection, Request

NOW = "2027-01-15T09:41:00Z"


@pytest.fixture
def fixed_clock(monkeypatch):
    """Stops the clock of this process and of git at NOW. Yields a function that moves it on by seconds."""
    moment = [clock.epoch(NOW)]
    with monkeypatch.context() as patch:
        patch.setattr(time, "time", lambda: moment[0])
        for name, value in {"TZ": "UTC", "GIT_AUTHOR_DATE": NOW, "GIT_COMMITTER_DATE": NOW}.items():
            patch.setenv(name, value)
        time.tzset()
        yield lambda seconds: moment.__setitem__(0, moment[0] + seconds)
    time.tzset()


def use_editor(monkeypatch, folder, script):
    """Make $EDITOR a shell script. It is named vi, so it is told the line as vi would be."""
    (editor := folder / "vi").write_text(f"#!/bin/sh\n{script}\n")
    editor.chmod(0o755)
    monkeypatch.delenv("VISUAL", raising=False)
    monkeypatch.setenv("EDITOR", str(editor))


class Console:
    def __init__(self, pilot):
        self.pilot, self.app = pilot, pilot.app
        self.toasts = []
        notify = self.app.notify
        self.app.notify = lambda message, **options: (self.toasts.append(message), notify(message, **options))

    @property
    def tab(self):
        return self.app.tabs[self.app.tab_name]

    async def press(self, *keys):
        """Press each key, and wait for what it sets off."""
        for key in keys:
            self.send(key)
            await self.settle()

    async def type(self, text):
        for character in text:
            self.send(character)
        await self.settle()

    def send(self, key):
        """As the terminal driver does. The pilot's own `press` then waits for an idle CPU, for up to a second."""
        name = _character_to_key(key) if len(key) == 1 else key
        self.app.post_message(Key(name, key if len(key) == 1 else " " if key == "space" else None))

    async def settle(self):
        """Wait until the journal has been heard and no work is under way."""
        deadline = time.monotonic() + 30
        calm = 0
        while calm < 2:
            assert time.monotonic() < deadline, f"still busy: {list(self.app.workers)}"
            await self.pilot.pause(0.01)
            heard = all(at == reader.end(repo.state) for repo, at in self.app.heard.items())
            calm = calm + 1 if heard and all(worker.is_finished for worker in self.app.workers) else 0

    async def sees(self, text, seconds=20):
        deadline = time.monotonic() + seconds
        while text not in self.text():
            assert time.monotonic() < deadline, (
                f"{text!r} is not on the screen:\n{self.text()}\n{self.toasts}"
            )
            await asyncio.sleep(0.02)

    def text(self):
        """The screen as plain lines. Toasts are in `toasts`, not here."""
        return "\n".join(strip.text.rstrip() for strip in self.app.screen._compositor.render_strips())

    def picture(self, *varying):
        """The screen below the status line, for `== snapshot`. Request ids and `varying` patterns are blanked."""
        pattern = "|".join((r"\br[0-9a-f]{6}\b", *varying))
        return re.sub(pattern, lambda found: "#" * len(found[0]), self.text().partition("\n")[2])


@asynccontextmanager
async def open_console(*projects, tab="live", size=(100, 30), draw_toasts=False, **options):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(glancing, "REST_SECONDS", 0)  # or each key would wait for the status line
        app = StewardApp([project.repo for project in projects], tab=tab, **options)
    async with app.run_test(size=size, notifications=draw_toasts) as pilot:
        console = Console(pilot)
        await console.settle()
        yield console


def blocked(project, path="docs/a", **fields):
    """A pending request for a write outside the write set, with no engine behind it."""
    reason = f"{path} is outside order's write set (src/). Keep your change inside it."
    request = {
        "kind": "call",
        "key": path,
        "subject": path,
        "rule": "write-set",
        "reason": reason,
        "objections": [Objection("write-set", reason, (path,))],
        "worktree": str(project.root),
        "host": "claude",
        "session": "s1",
        "agent": "order",
        "tool": "Write",
        "detail": f"--- a/{path}\n+++ b/{path}\n@@ -1 +1 @@\n-total = net\n+total = net + fee\n",
        "syntax": "diff",
    }
    return inbox.submit(project.repo, Request(**request | fields))


def decided(project, *subjects, **fields):
    """Journal a decision for each subject."""
    common = {
        "kind": "decision",
        "agent": "order",
        "session": "s1",
        "tool": "Read",
        "verdict": "pass",
        "ms": 1,
    }
    journal_of(project.repo).extend({**common, "subject": subject, **fields} for subject in subjects)
