"""The main job: real Claude Code is held, and a person answers in a real console."""

import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

from steward.core.releases import attendance
from support.clients import session
from support.project import wait_for


class Terminal:
    def __init__(self, socket):
        self.socket = socket

    def tmux(self, *args):
        command = ["tmux", "-S", self.socket, "-f", "/dev/null", "-u", *args]
        return subprocess.run(command, check=True, capture_output=True, text=True).stdout

    def wait_for(self, text):
        wait_for(lambda: text in self.tmux("capture-pane", "-p"), 90)

    def press(self, *keys):
        self.tmux("send-keys", *keys)


@pytest.fixture
def console(project):
    session.program("claude")
    if not shutil.which("tmux"):
        pytest.skip("tmux is not installed")
    project.steward("init", "--host", "claude", "--writable", "src")
    # The path of a socket must be short.
    with tempfile.TemporaryDirectory() as folder:
        terminal = Terminal(Path(folder, "tmux"))
        terminal.tmux(
            "new-session",
            "-d",
            "-x",
            "120",
            "-y",
            "32",
            "-c",
            project.root,
            project.BIN / "steward",
            "console",
        )
        try:
            wait_for(lambda: attendance.is_attended(project.repo), 90)
            terminal.wait_for("Inbox")
            yield terminal
        finally:
            terminal.tmux("kill-server")


def steps():
    return [{"tool": "write", "path": path, "content": "new\n"} for path in ("src/in", "docs/out")]


@pytest.mark.parametrize("cwd", [".", "src"])
def test_a_held_write_goes_on_when_a_is_pressed(project, console, cwd):
    with session.start(
        "claude", project.root, steps(), cwd=cwd, args=["--add-dir", str(project.root)]
    ) as claude:
        console.wait_for("docs/out")
        assert project.read("src/in") == "new\n"
        assert not (project.root / "docs/out").exists()
        console.press("a")
        claude.wait()
    assert project.read("docs/out") == "new\n"
    assert [each["verdict"] for each in project.journal("decision")] == ["pass", "released"]


def test_a_rejections_note_reaches_the_model(project, console):
    with session.start("claude", project.root, steps()) as claude:
        console.wait_for("docs/out")
        console.press("r")
        console.wait_for("A note for the agent")
        console.press("Keep it in src", "Enter")
        claude.wait()
    assert "Keep it in src" in claude.calls[1].result
    assert not (project.root / "docs/out").exists()
