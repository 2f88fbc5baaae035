import contextlib
import json
import os
import shlex
import shutil
import signal
import subprocess

import pytest

from support.agents import needs_mount, new_agent, shell
from support.project import Project, wait_for

pytestmark = needs_mount


@pytest.fixture
def shop(project):
    project.guard(".")
    project.commit({".gitignore": "build/\n.env\n", "lib/x.py": "x\n", "lib/y.py": "y\n", "lib/sub/z": "z\n"})
    return project


def inside(shop, script, name="order", code=0):
    return shop.steward("agent", "run", name, "--", "bash", "-c", script, code=code)


def writable(shop, paths, name="order"):
    """Which of the paths a process inside can write."""
    script = "; ".join(
        f"(echo x >> {shlex.quote(str(path))}) 2>/dev/null && echo {shlex.quote(str(path))}" for path in paths
    )
    return inside(shop, f"{script}; true", name).stdout.splitlines()


@contextlib.contextmanager
def shell_inside(shop):
    """A shell that stays in the mount. Yields the process, and a function that runs a line there."""
    command = [Project.BIN / "steward", "agent", "run", "order", "--", "bash"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "start_new_session": True}
    with subprocess.Popen(command, cwd=shop.root, **pipes) as process:

        def succeeds(line):
            print(f"{line}\necho $?", file=process.stdin, flush=True)
            return process.stdout.readline() == "0\n"

        assert succeeds("true")
        yield process, succeeds


def test_only_the_write_set_and_what_goes_with_it_are_writable(shop, home):
    order, other = new_agent(shop, "order", "src/", "new/"), new_agent(shop, "other")
    allowed = [
        "src/a",
        "new/x",
        "build/x",
        "docs/impact/agent/order.yaml",
        ".wiki-context/staging/x",
        str(home / "x"),
    ]
    closed = ["docs/a", "x", ".env", ".agent-context.yaml", ".steward/hook", ".git", other.root / "src/a"]
    closed += [
        shop.root / path
        for path in ("src/a", ".steward/config.yaml", ".git/config", ".git/index", ".git/hooks/x")
    ]
    closed += [shop.repo.state / "x", other.repo.git_dir / "HEAD", order.repo.git_dir / "commondir"]
    assert writable(shop, allowed + closed) == allowed


def test_with_everything_writable_what_guards_it_is_still_closed(shop):
    new_agent(shop, "order")
    tried = [
        "docs/a",
        ".agent-context.yaml",
        ".steward/hook",
        ".git/config",
        ".git/hooks/x",
        ".git/steward/x",
    ]
    assert writable(shop, tried) == writable(shop, tried, "agent-1") == ["docs/a"]


def test_a_single_file_can_be_saved_by_rename_and_start_up_names_the_gap(shop):
    order = new_agent(shop, "order", "lib/x.py", "README.md")
    done = inside(shop, "sed -i s/x/changed/ lib/x.py")
    assert (
        order.read("lib/x.py") == "changed\n"
        and "only the hooks protect" in done.stderr
        and "lib/" in done.stderr
    )
    assert writable(shop, ["README.md", "lib/y.py", "lib/sub/z", "src/a", "docs/a"]) == ["README.md"]


def test_a_link_in_the_write_set_opens_nothing(shop):
    order = new_agent(shop, "order", "src/", "src/out/")
    (order.root / "src/out").symlink_to("../docs")
    assert writable(shop, ["src/out/a", "docs/a"]) == []


def test_commit_and_push_work_and_the_exit_code_is_the_commands(shop, tmp_path):
    shell(shop, f"git init -q --bare {tmp_path}/origin; git remote add origin {tmp_path}/origin")
    order = new_agent(shop, "order", "src/")
    before = sorted(order.root.rglob("*"))
    inside(
        shop,
        "echo x > src/a && git commit -qam $STEWARD_AGENT && git push -qu origin HEAD && git fetch -q && exit 7",
        code=7,
    )
    assert shop.git("log", "-1", "--format=%s", "origin/agent/order") == "order"
    assert sorted(order.root.rglob("*")) == before


def test_hooks_and_the_agents_own_commands_work_inside(shop):
    order = new_agent(shop, "order", "src/")
    payload = shlex.quote(json.dumps(order.tool_payload("Write", {"file_path": "docs/a", "content": "x"})))
    assert (
        "outside order's"
        in inside(shop, f"echo {payload} | bash {shop.root}/.steward/hook claude PreToolUse").stdout
    )
    commands = (
        "log",
        "agent check",
        "agent list",
        "agent lease list",
        "release list",
        "knowledge search x",
        "manifest check",
    )
    inside(shop, " && ".join(f"steward {command}" for command in commands))
    assert "for the steward" in inside(shop, "steward agent scope --writable .", code=1).stderr


def test_the_mount_follows_releases_and_the_write_set(shop):
    order = new_agent(shop, "order", "src/")
    with shell_inside(shop) as (_, succeeds):
        order.write_tool("docs/a")
        shop.steward("release", "approve", shop.json("release", "list")[0]["id"])
        assert not succeeds("echo x > docs/a")
        payload = order.tool_payload("Write", {"file_path": str(order.root / "docs/a"), "content": "x\n"})
        assert order.send(payload).decision == "pass"
        assert succeeds("sed -i s/a/b/ docs/a") and not succeeds("echo x > README.md")
        order.send(payload | {"hook_event_name": "PostToolUse"})
        assert not succeeds("echo x > docs/a")
        shop.steward("agent", "scope", "order", "--writable", "README.md", "lib/")
        order.bash("make")
        assert succeeds("sed -i s/S/s/ README.md && echo x > lib/x.py")
        assert not any(succeeds(f"echo x >> {path}") for path in ("src/a", "docs/a", ".agent-context.yaml"))
    assert shop.journal("alert") == []


def test_one_run_at_a_time_and_signals_reach_the_agent(shop):
    order = new_agent(shop, "order", "src/")
    with shell_inside(shop) as (process, succeeds):
        assert "already" in inside(shop, "true", code=1).stderr
        assert "agent run" in shop.steward("agent", "remove", "order", code=1).stderr
        succeeds("trap 'touch src/interrupted' INT")
        os.killpg(process.pid, signal.SIGINT)
        assert succeeds("true")
        wait_for((order.root / "src/interrupted").exists)
        process.terminate()
        assert process.wait() == 128 + signal.SIGTERM
    inside(shop, "true")


def test_a_killed_runs_session_and_folders_do_not_outlast_the_next_start(shop):
    order = new_agent(shop, "order", "src/")
    with shell_inside(shop) as (process, _):
        order.write_tool("src/a", session_id="first")
        process.kill()
    assert order.write_tool("src/a", session_id="second").decision == "deny"
    inside(shop, "true")
    assert order.write_tool("src/a", session_id="third").decision == "pass"
    assert not (order.root / "docs/impact").exists()


def test_without_bubblewrap_it_stops_unless_told(shop, tmp_path):
    order = new_agent(shop, "order", "src/")
    (tmp_path / "bin").mkdir()
    for name in ("git", "touch"):
        (tmp_path / "bin" / name).symlink_to(shutil.which(name))
    bare = {"PATH": str(tmp_path / "bin")}
    assert "--no-mount" in shop.steward("agent", "run", "order", "--", "touch", "x", env=bare, code=1).stderr
    assert not (order.root / "x").exists()
    shop.steward("agent", "run", "order", "--no-mount", "--", "touch", "x", env=bare)
    assert (order.root / "x").exists()


def test_git_can_delete_refs_inside(shop):
    new_agent(shop, "order", "src/")
    script = "echo x > src/new && git stash -qu && git stash pop -q && git branch side && git branch -qD side"
    inside(shop, script)
    assert shop.git("stash", "list") == shop.git("branch", "--list", "side") == ""


def test_what_is_replaced_or_made_from_outside_stays_closed(shop):
    new_agent(shop, "order")
    with shell_inside(shop) as (_, succeeds):
        shop.git("config", "user.name", "Outside")
        shop.steward("agent", "scope", "order", "--add", "src/")
        later = new_agent(shop, "later")
        assert succeeds('[ "$(git config user.name)" = Outside ]')
        for line in ("git config core.pager x", "echo >> .agent-context.yaml", f"touch {later.root}/x"):
            assert not succeeds(line), line


def test_new_files_with_no_extension_and_deeper_build_folders_can_be_made(shop):
    shop.commit({"web/package.json": "{}\n"})
    order = new_agent(shop, "order", "lib/run")
    with shell_inside(shop) as (_, succeeds):
        assert succeeds("touch web/build/x")
        order.write_tool("lib/run")
        assert succeeds("echo x > lib/run") and not succeeds("echo x > lib/x.py")
        order.bash("mkdir docs/build")
        assert succeeds("mkdir -p docs/build && touch docs/build/x") and not succeeds("touch docs/x")
