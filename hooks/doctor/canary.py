"""Sending real calls through each registered command: one that must be denied, and one that must pass.

The second matters too, since a broken install denies everything. The engine judges a canary's calls
like any others, but keeps no record of them.
"""

import json
import os
import shutil
import subprocess
import uuid
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from ...core import config
from ...core.config import RuleName
from ...core.errors import StewardError
from ...core.repo import CONFIG_FILE
from ..install import command
from ..install.hosts import Host
from . import declared
from .finding import Findings, fail, ok
from .site import Site, lookup

SESSION_PREFIX = "steward-canary"
TIMEOUT_SECONDS = 20
# The host's tool that writes a file, its key for the path, and its tool that runs a command.
_TOOLS = {
    "trae": ("Write", "file_path", "RunCommand"),
    "gemini": ("write_file", "file_path", "run_shell_command"),
    "cursor": ("Write", "file_path", "Shell"),
    "opencode": ("write", "filePath", "bash"),
}
_RUN_PLUGIN = """
import { readFileSync } from "node:fs"
const call = JSON.parse(readFileSync(0, "utf8"))
const plugin = await import("data:text/javascript;base64," + readFileSync(process.argv[1], "base64"))
const hooks = await plugin.default.server({ directory: call.cwd })
const input = { sessionID: call.session_id, callID: call.tool_use_id, tool: call.tool_name }
await hooks["tool.execute.before"](input, { args: call.tool_input }).catch((error) => {
  console.log(JSON.stringify({ decision: "deny", reason: error.message }))
})
"""


class Probe(NamedTuple):
    what: str
    tool: str
    arguments: dict[str, Any]


def check(site: Site, host: Host) -> Findings:
    forbidden = _forbidden(site, host)
    for argv in _commands(site, host):
        stopped, said = _send(site, host, argv, _shell(host, "true"))
        if stopped or said:
            yield fail("canary", f"A harmless call did not pass: {said}", site.init(host))
        elif not forbidden:
            yield ok("canary", "The hook answers. No safety rule is enforced, so nothing had to be denied.")
        elif _send(site, host, argv, forbidden)[0]:
            yield ok("canary", f"{forbidden.what} was denied, and a harmless call passed.")
        else:
            yield fail("canary", f"{forbidden.what} was not denied.", site.init(host))


def _commands(site: Site, host: Host) -> list[list[str]]:
    if host.shape == "plugin":
        if node := shutil.which("node"):
            return [[node, "--input-type=module", "-e", _RUN_PLUGIN, str(site.hook_files(host)[0])]]
        return [command.argv(host, "PreToolUse", user=site.user)]
    lines: list[str] = []
    for path in site.hook_files(host):
        with suppress(StewardError):  # reported with the settings
            found = declared.entries_in(path, host)
            lines += [
                each.command for each in found if each.is_ours and host.events.get(each.event) == "PreToolUse"
            ]
    return [["sh", "-c", line] for line in dict.fromkeys(lines)]


def _forbidden(site: Site, host: Host) -> Probe | None:
    """A call that one of the enforced rules must stop, whatever the write set."""
    root = site.repo.main
    probes: dict[RuleName, Probe] = {
        "self": _write(host, f"A write to {CONFIG_FILE}", root / CONFIG_FILE),
        "write-set": _write(host, "A write outside the repository", Path(root.anchor, SESSION_PREFIX)),
        "destructive": _shell(host, "git push --force origin main", "A force-push"),
        "secrets": _shell(host, "cat ~/.ssh/id_rsa", "Reading a private key"),
    }
    settings = config.load(site.repo)
    if site.user:
        del probes["self"], probes["write-set"]
    return next((probe for rule, probe in probes.items() if settings.mode(rule) == "enforce"), None)


def _write(host: Host, what: str, path: Path) -> Probe:
    if host.name == "codex":
        return Probe(
            what, "apply_patch", {"command": f"*** Begin Patch\n*** Add File: {path}\n+x\n*** End Patch\n"}
        )
    tool, key, _ = _TOOLS.get(host.name, ("Write", "file_path", ""))
    return Probe(what, tool, {key: str(path), "content": "x\n"})


def _shell(host: Host, text: str, what: str = "") -> Probe:
    return Probe(what, _TOOLS.get(host.name, ("Bash",))[-1], {"command": text})


def _send(site: Site, host: Host, argv: list[str], probe: Probe) -> tuple[bool, str]:
    """Whether the host would stop the call, and the reason or the failure."""
    session = f"{SESSION_PREFIX}-{uuid.uuid4()}"
    # For the home install, a folder that is in no repository.
    folder = Path(site.repo.root.anchor) if site.user else site.repo.root
    payload = {
        "hook_event_name": next(name for name, event in host.events.items() if event == "PreToolUse"),
        "session_id": session,
        "cwd": str(folder),
        "tool_name": probe.tool,
        "tool_input": probe.arguments,
        "tool_use_id": session,
    }
    env = {name: value for name, value in os.environ.items() if name != "STEWARD_OFF"}
    env |= {host.project_variable: str(folder)} if host.project_variable else {}
    env |= {"STEWARD_RESIDENT": "0"} if site.ci else {}
    try:
        done = subprocess.run(
            argv,
            input=json.dumps(payload).encode(),
            cwd=folder,
            env=env,
            capture_output=True,
            timeout=TIMEOUT_SECONDS,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        return False, getattr(error, "strerror", None) or f"no answer within {TIMEOUT_SECONDS} s."
    return _read(done)


def _read(done: subprocess.CompletedProcess[bytes]) -> tuple[bool, str]:
    complaint = done.stderr.decode(errors="replace").strip()[-300:]
    if done.returncode:
        return done.returncode == 2, complaint or f"exit code {done.returncode}."
    try:
        answer = json.loads(done.stdout.strip() or b"{}")
    except ValueError:
        return False, f"the hook printed {done.stdout[:80]!r}, which is not JSON."
    specific = lookup(answer, "hookSpecificOutput")
    decision = (
        lookup(specific, "permissionDecision") or lookup(answer, "decision") or lookup(answer, "permission")
    )
    if decision not in ("deny", "ask"):
        return False, ""
    reason = (
        lookup(specific, "permissionDecisionReason") or answer.get("reason") or answer.get("user_message")
    )
    return True, str(reason)
