"""`agent run`: a command in a mount where only its write set is writable."""

import contextlib
import json
import os
import shutil
import signal
import subprocess
import sys
from collections.abc import Generator
from pathlib import Path

from .. import clock, git, locks, sessions
from ..errors import StewardError
from ..journal.writer import record
from . import remounting, worktrees
from .mount_plan import PLACEHOLDER, Plan
from .worktrees import Agent

_WITHOUT = "--no-mount runs it guarded by the hooks alone."
_BUBBLEWRAP = ("--dev-bind", "/", "/", "--cap-drop", "ALL", "--die-with-parent")
# bubblewrap is started deaf to Ctrl+C, or it would die and take the agent along. The agent must hear it.
_HEAR_AGAIN = (
    "import os, signal, sys\n"
    "for name in ('SIGINT', 'SIGQUIT', 'SIGPIPE', 'SIGXFSZ'): signal.signal(getattr(signal, name), signal.SIG_DFL)\n"
    "os.execvp(sys.argv[1], sys.argv[1:])"
)


def require_program(agent: Agent, name: str) -> None:
    if os.sep not in name and not shutil.which(name):
        raise StewardError(f"There is no program {name} on PATH.", "Check its name, or install it.")
    if os.sep in name and not shutil.which(path := os.path.join(agent.repo.root, name)):
        raise StewardError(
            f"{path} is missing or not executable.", "A path starts from the agent's worktree."
        )


def require_bubblewrap() -> None:
    if sys.platform != "linux":
        raise StewardError("No mount can be had: it needs Linux.", _WITHOUT)
    program = shutil.which("bwrap")
    if not program:
        raise StewardError(
            "No mount can be had: bubblewrap (bwrap) is not installed.", f"Install it. {_WITHOUT}"
        )
    tried = subprocess.run([program, *_BUBBLEWRAP, sys.executable, "-IS", "-c", ""], capture_output=True)
    if tried.returncode:
        said = tried.stderr.decode(errors="replace").strip() or f"exit code {tried.returncode}"
        raise StewardError(f"No mount can be had: bubblewrap fails here ({said}).", _WITHOUT)


@contextlib.contextmanager
def occupied(agent: Agent) -> Generator[None]:
    """One `agent run` to a worktree. The sessions that began in it end with it."""
    repo, started = agent.repo, clock.now()
    repo.ensure_state()
    with contextlib.ExitStack() as stack:
        try:
            stack.enter_context(locks.locked(worktrees.run_lock(repo), timeout=0.2))
        except locks.LockTimeout as error:
            hint = "End it first, or give this one a worktree of its own with `steward agent new`."
            raise StewardError(
                f"Another `steward agent run` is already at work in {repo.root}.", hint
            ) from error
        if killed := remounting.take_leftover(repo):  # its agent died with it, and told no hook
            clear_up(killed)
            worktrees.vacate(agent)
        try:
            yield
        finally:
            for session in worktrees.live_sessions(repo):
                if session.seen >= started:
                    sessions.end(repo, session)


def run(agent: Agent, command: list[str], plan: Plan | None) -> int:
    """Run the command in the agent's worktree, in the mount if there is a plan. Returns its exit code."""
    repo = agent.repo
    facts = {"agent": agent.name, "worktree": repo.root, "subject": " ".join(command), "mounted": bool(plan)}
    record(repo, "agent", status="started", **facts)
    environment = os.environ | {"STEWARD_AGENT": agent.name, "PWD": str(repo.root)}
    if plan:
        code = _run_mounted(agent, command, plan, environment)
    else:
        process = subprocess.Popen(command, cwd=repo.root, env=environment)
        with _handling(signal.SIG_IGN, "SIGINT", "SIGQUIT"):
            code = _wait(process, process.pid)
    record(repo, "agent", status="exited", exit_code=code, **facts)
    return code


def clear_up(plan: Plan) -> None:
    """Take away the folders that were made to be mounted on, where they are still empty."""
    for folder in sorted(plan.made, reverse=True):
        with contextlib.suppress(OSError):
            Path(folder, PLACEHOLDER).unlink(missing_ok=True)
            os.rmdir(folder)


def _run_mounted(agent: Agent, command: list[str], plan: Plan, environment: dict[str, str]) -> int:
    # A one-shot hook would need to write the state folder.
    environment = environment | _git_settings(agent) | {"STEWARD_RESIDENT": "1"}
    binds = [
        word
        for path, writable in plan.in_order()
        for word in ("--bind" if writable else "--ro-bind-try", path, path)
    ]
    report, reporter = os.pipe()
    options = [*_BUBBLEWRAP, *binds, "--chdir", str(agent.repo.root), "--info-fd", str(reporter)]
    inner = [sys.executable, "-IS", "-c", _HEAR_AGAIN, *command]
    with _handling(signal.SIG_IGN, "SIGINT", "SIGQUIT"), open(report, "rb") as said:
        process = subprocess.Popen(["bwrap", *options, "--", *inner], env=environment, pass_fds=[reporter])
        os.close(reporter)
        pid = json.loads(said.read() or b"{}").get("child-pid", process.pid)
        with remounting.published(agent.repo, pid, plan):
            return _wait(process, pid)


def _git_settings(agent: Agent) -> dict[str, str]:
    """Variables that keep git from tidying what is read-only, and from needing an upstream in its config."""
    settings = {"gc.auto": "0", "maintenance.auto": "false"}
    if git.ask(agent.repo.root, "config", "push.default") is None:
        settings["push.default"] = "current"
    variables = {}
    for index, (key, value) in enumerate(settings.items(), int(os.environ.get("GIT_CONFIG_COUNT") or 0)):
        variables |= {
            f"GIT_CONFIG_KEY_{index}": key,
            f"GIT_CONFIG_VALUE_{index}": value,
            "GIT_CONFIG_COUNT": str(index + 1),
        }
    return variables


def _wait(process: subprocess.Popen[bytes], agent_pid: int) -> int:
    def pass_on(number: int, frame: object) -> None:
        with contextlib.suppress(ProcessLookupError):
            os.kill(agent_pid, number)

    with _handling(pass_on, "SIGTERM", "SIGHUP"):
        code = process.wait()
    return code if code >= 0 else 128 - code


@contextlib.contextmanager
def _handling(handler: signal._HANDLER, *names: str) -> Generator[None]:
    numbers = [getattr(signal, name) for name in names if hasattr(signal, name)]
    before = {number: signal.signal(number, handler) for number in numbers}
    try:
        yield
    finally:
        for number, old in before.items():
            signal.signal(number, old)
