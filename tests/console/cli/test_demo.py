import signal
import subprocess

import pytest

from steward.console.app.tabs import TABS
from steward.hooks.engine import control
from support.console import open_console
from support.project import Project, wait_for
from support.terminal import Terminal


async def test_the_headless_demo_has_something_true_in_every_tab(project, tmp_path, home):
    at_home = sorted(home.rglob("*"))
    folder = tmp_path / "my 演示"
    shop = Project(project.steward("demo", "--headless", folder, "--history", 500).stdout.strip())
    assert shop.root == folder / "shop"
    assert control.pid_of(shop.repo) is None
    assert sorted(home.rglob("*")) == at_home
    assert shop.journal("alert") == []
    assert sum(each["session"].startswith("past-") for each in shop.journal("decision")) == 500
    assert {"write-set", "destructive", "secrets"} <= {each["rule"] for each in shop.json("release", "list")}
    shop.steward("log", "verify")
    async with open_console(shop, size=(80, 24)) as console:
        for number, name in enumerate(TABS, 1):
            await console.press(str(number))
            assert console.tab.list.rows, name
            assert "cannot be shown" not in console.text()
        assert console.toasts == []
        assert console.app.glances.alarms() == []
    assert "already holds" in project.steward("demo", "--headless", folder, code=1).stderr


@pytest.mark.parametrize("ending", ["q", signal.SIGHUP, signal.SIGKILL])
def test_the_demo_holds_a_call_and_cleans_up_after_itself(project, tmp_path, ending):
    (scratch := tmp_path / "temporary").mkdir()
    with Terminal(["steward", "demo"], tmp_path, env={"TMPDIR": str(scratch)}) as terminal:
        terminal.expect("scripted")
        terminal.expect("net + fee")
        shop = Project(next(scratch.glob("steward-demo-*/shop")))
        engine = control.pid_of(shop.repo)
        if ending == "q":
            terminal.send("a")
            wait_for(lambda: any(each["verdict"] == "released" for each in shop.journal("decision")))
            terminal.send("q")
        else:
            terminal.process.send_signal(ending)
        assert terminal.process.wait(30) == (-ending if ending == signal.SIGKILL else 0)
    wait_for(lambda: not any(scratch.iterdir()))
    assert engine
    wait_for(lambda: not is_running(engine))


def is_running(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True).stdout
    return state.strip()[:1] not in ("", "Z")
