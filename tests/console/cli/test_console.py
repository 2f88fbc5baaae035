import re
import signal

import pytest

from steward.core.releases import attendance, inbox
from support import wiki
from support.console import blocked, decided
from support.project import wait_for
from support.terminal import Terminal


@pytest.mark.parametrize("key", ["q", "\x03", "\x11"])
def test_steward_alone_opens_the_console_and_each_quit_key_ends_it(project, key):
    with Terminal(["steward"], project.root / "src") as terminal:
        terminal.expect("No calls yet")
        assert attendance.console_is_open(project.repo)
        terminal.send(key)
        assert terminal.process.wait(20) == 0
    assert not attendance.console_is_open(project.repo)


def test_keys_sent_in_one_burst_keep_their_meaning(guarded):
    request = blocked(guarded)
    with Terminal(["steward", "console", "--tab", "inbox", guarded.root]) as terminal:
        terminal.expect("net + fee")
        terminal.send("/docs\rrask qa, or 2 peers\r")
        assert wait_for(lambda: inbox.get(guarded.repo, request.id).note) == "ask qa, or 2 peers"


def test_in_an_agents_shell_it_only_watches(guarded):
    request = blocked(guarded)
    with Terminal(
        ["steward", "console", "--tab", "inbox"], guarded.root, env={"CLAUDECODE": "1"}
    ) as terminal:
        terminal.expect("net + fee")
        terminal.send("a")
        terminal.expect("CLAUDECODE")
        assert not attendance.console_is_open(guarded.repo)
    assert inbox.get(guarded.repo, request.id).status == "pending"


def test_the_terminal_gets_our_bell_and_notification_and_nothing_of_an_agents(project):
    with Terminal(["steward", "console", "--no-mouse"], project.root, env={"NO_COLOR": "1"}) as terminal:
        terminal.expect("No calls yet")
        hostile = "x\x1b]52;c;aGk=\x07\x9b2J\u202e"
        blocked(project, hostile, agent=hostile)
        decided(project, hostile + "seen", tool=hostile, reason=hostile)
        for expected in ("seen", "\x07", "]9;steward: "):
            terminal.expect(expected)
        terminal.process.send_signal(signal.SIGTERM)
        terminal.expect("\x1b[?1049l")
        assert not re.search("\x1b]52|\x9b|\u202e|\x1b\\[\\?1000h", terminal.output)


def test_the_editor_gets_the_terminal_and_gives_it_back(project):
    project.write(wiki.in_knowledge({"a.md": wiki.page("[b](b.md)\n")}))
    wiki.run(project)
    editor = """sh -c 'echo Type a line; read line; echo "$line" > "$0"'"""
    with Terminal(
        ["steward", "console", "--tab", "health"], project.root, env={"EDITOR": editor}
    ) as terminal:
        terminal.expect("b.md is broken")
        terminal.send("jje")
        terminal.expect("Type a line")
        terminal.forget()
        terminal.send("Mended\n")
        terminal.expect("Loops and findings")
    assert project.read("docs/knowledge/a.md") == "Mended\n"


def test_without_a_terminal_or_a_repository_it_says_so(project, tmp_path):
    assert "steward log --follow" in project.steward(code=1).stderr
    assert "steward demo" in project.steward(cwd=tmp_path, code=1).stderr
    assert "not in a git repository" in project.steward("console", tmp_path, code=1).stderr


def test_themes_are_listed_with_the_folder_for_ones_own(project, home):
    listed = project.json("console", "--themes")
    assert listed["folder"] == str(home / ".config/steward/themes")
    assert sorted(listed["themes"]) == ["colour-blind", "dark", "high-contrast", "light"]
