import shutil
import socket
import threading

import pytest

from steward.core import files
from steward.hooks.engine import control
from steward.hooks.install.setup import init
from support.installed import through_plugin

pytestmark = pytest.mark.skipif(not shutil.which("node"), reason="node is not installed")


@pytest.fixture
def installed(project):
    init(project.repo, ["opencode"], ["src/"])
    return project


def denials(project, env=None):
    calls = [("write", {"filePath": path, "content": "文" * 100_000}) for path in ("src/new", "docs/文")]
    return [each["denial"] for each in through_plugin(project, calls, env)]


def test_a_running_engine_is_asked_without_the_launcher(installed):
    control.ensure_running(installed.repo)
    installed.write({".steward/hook": "exit 1"})
    passed, denied = denials(installed)
    assert passed is None
    assert "docs/文" in denied


@pytest.mark.parametrize("resident", ["0", "1"])
def test_with_no_engine_the_launcher_answers(installed, resident):
    assert [bool(each) for each in denials(installed, {"STEWARD_RESIDENT": resident})] == [False, True]


def test_a_missing_launcher_denies_unless_steward_is_off(installed):
    control.ensure_running(installed.repo)
    (installed.root / ".steward/hook").unlink()
    assert all("steward init" in each for each in denials(installed))
    assert denials(installed, {"STEWARD_OFF": "1"}) == [None, None]


def test_a_stranger_on_a_stale_port_gets_no_payload_and_gives_no_verdict(installed):
    heard = []

    def stranger():
        line, _ = server.accept()
        server.close()
        with line, line.makefile("rb") as said:
            heard.append(said.readline())
            line.sendall(b"wrong-\n")
            heard.append(said.read())

    with socket.create_server(("127.0.0.1", 0)) as server:
        files.write_atomic(installed.repo.state / "engine", f"{server.getsockname()[1]} knock proof\n")
        thread = threading.Thread(target=stranger, daemon=True)
        thread.start()
        assert [bool(each) for each in denials(installed)] == [False, True]
        thread.join(10)
    assert heard == [f"knock opencode SessionStart {installed.repo.state}\n".encode(), b""]
