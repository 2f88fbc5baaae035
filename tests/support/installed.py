"""Running the commands that init registers, as a host runs them."""

import json
import os
import subprocess
from pathlib import Path

from steward.hooks.install import entries
from steward.hooks.install.hosts import HOSTS

from .project import Reply


def registered(settings_file, event="PreToolUse"):
    found = entries.declared(json.loads(settings_file.read_text("utf-8")))
    (command,) = [entry.command for entry in found if entry.is_ours and entry.event == event]
    return command


def fire(project, payload, *, host="claude", cwd=None, env=None, shell="sh", settings_file=None):
    command = registered(settings_file or project.root / HOSTS[host].settings, payload["hook_event_name"])
    done = subprocess.run(
        [shell, "-c", command],
        input=json.dumps(payload).encode(),
        cwd=cwd or project.root,
        env=os.environ | (env or {}),
        capture_output=True,
    )
    return Reply(done)


def writing(project, path, **fields):
    return project.tool_payload("Write", {"file_path": str(project.root / path), "content": "x\n"}, **fields)


def edit_json(path, change):
    settings = json.loads(path.read_text()) if path.exists() else {}
    change(settings)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(settings))


def through_plugin(project, calls, env=None):
    """Send (tool, arguments) calls through the OpenCode plugin, in one Node process."""
    done = subprocess.run(
        ["node", Path(__file__).with_name("plugin.mjs")],
        input=json.dumps(calls),
        cwd=project.root,
        env=os.environ | (env or {}),
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)
