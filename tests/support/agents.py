"""Whole tool calls as a host makes them: the hook before, the work itself, and the hook after."""

import shutil
import subprocess

import pytest

from steward.core.releases import inbox
from steward.hooks import agents

from .project import Project, wait_for

needs_mount = pytest.mark.skipif(not shutil.which("bwrap"), reason="bubblewrap is not installed")


class Call:
    """A call whose before-hook has run."""

    def __init__(self, project, tool, tool_input, **fields):
        self.project = project
        self.payload = project.tool_payload(tool, tool_input, **fields)
        self.before = project.send(self.payload)

    def end(self, event="PostToolUse"):
        return self.project.send(self.payload | {"hook_event_name": event, "tool_response": {}})


def shell(project, script):
    subprocess.run(["bash", "-ec", script], cwd=project.root, check=True, capture_output=True)


def opaque(project, command="make", **fields):
    call = Call(project, "Bash", {"command": command}, **fields)
    assert call.before.decision == "pass", call.before
    return call


def make(project, script, **fields):
    """An opaque call that does what `script` does. Returns the after-hook's reply."""
    call = opaque(project, **fields)
    shell(project, script)
    return call.end()


def run(project, command, **fields):
    """A shell command that the hooks can read, which must pass."""
    call = opaque(project, command, **fields)
    shell(project, command)
    return call.end()


def write(project, path, content, **fields):
    """Write a file if the hooks let it be. Returns the before-hook's reply."""
    call = Call(project, "Write", {"file_path": str(project.root / path), "content": content}, **fields)
    if call.before.decision == "pass":
        project.write({path: content})
        call.end()
    return call.before


def breaches(project):
    assert [each for each in project.journal() if each["kind"] == "alert" or "unchecked" in each] == []
    return [request for request in inbox.pending(project.repo) if request.kind == "breach"]


def breached(project):
    return sorted(path for request in breaches(project) for path in request.paths)


def kill_during(project, git_hook, *args):
    """Run steward, and kill it while its git is in this hook."""
    hook = project.root / ".git/hooks" / git_hook
    hook.write_text(f"#!/bin/sh\ntouch {hook}.reached; while [ -e {hook} ]; do sleep 0.02; done\n")
    hook.chmod(0o755)
    with subprocess.Popen([Project.BIN / "steward", *args], cwd=project.root) as process:
        wait_for(hook.with_suffix(".reached").exists)
        process.kill()
    hook.unlink()


def new_agent(project, name, *writable):
    return Project(agents.new(project.repo, name, list(writable or ["."])).repo.root)
