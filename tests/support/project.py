"""A scratch repository, driven as a person and an agent host would drive it."""

import contextlib
import itertools
import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

from steward.core import context, locks, repo
from steward.core.journal import reader

FILES = {
    "README.md": "# Shop\n",
    "src/a": "a\n",
    "src/b.py": "total = 1\n",
    "docs/a": "a\n",
}
GIT_CONFIG = """\
[user]
    name = Steward
    email = steward@example.com
[init]
    defaultBranch = main
[gc]
    auto = 0
"""
_call_ids = itertools.count()


class Reply:
    """What a hook process answered, read as Claude Code reads it."""

    def __init__(self, done):
        self.code, self.stdout, self.stderr = done.returncode, done.stdout.decode(), done.stderr.decode()
        self.json = json.loads(self.stdout) if self.stdout.strip() else {}
        specific = self.json.get("hookSpecificOutput", {})
        blocked = self.code == 2 or self.json.get("decision") == "block"
        self.decision = specific.get("permissionDecision") or ("deny" if blocked else "pass")
        self.reason = specific.get("permissionDecisionReason") or self.json.get("reason") or self.stderr
        self.context = specific.get("additionalContext", "")

    def __repr__(self):
        return f"Reply({self.code}, {self.stdout!r}, {self.stderr!r})"


class Project:
    BIN = Path(sys.executable).parent

    def __init__(self, root):
        self.root = Path(root).resolve()

    @classmethod
    def create(cls, root, files=FILES):
        Path(root).mkdir(parents=True, exist_ok=True)
        project = cls(root)
        project.git("init", "-q", "-b", "main")
        project.commit(files, "Start")
        return project

    @property
    def repo(self):
        return repo.require(self.root)

    def git(self, *args):
        done = subprocess.run(["git", *args], cwd=self.root, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    def write(self, files):
        for name, content in files.items():
            path = self.root / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content.encode() if isinstance(content, str) else content)

    def read(self, name):
        return (self.root / name).read_text("utf-8")

    def commit(self, files=None, message="Change"):
        self.write(files or {})
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", message)
        return self.git("rev-parse", "HEAD")

    def steward(self, *args, code=0, stdin="", cwd=".", env=None):
        """Run the real command and check its exit code, unless `code` is None."""
        done = subprocess.run(
            [self.BIN / "steward", *map(str, args)],
            cwd=self.root / cwd,
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            env=os.environ | (env or {}),
        )
        assert code is None or done.returncode == code, (done.returncode, done.stdout, done.stderr)
        return done

    def json(self, *args, **options):
        return json.loads(self.steward(*args, "--json", **options).stdout)

    def journal(self, kind=None):
        return [each for each in reader.records(self.repo.state) if kind in (None, each["kind"])]

    def guard(self, *writable, config=""):
        """Put the launcher, a config and a context file in place, with no host's settings."""
        from steward.hooks import launcher

        self.write({".steward/config.yaml": config})
        launcher.install(self.repo)
        context.create(self.repo, list(writable))

    def payload(self, event, **fields):
        return {"session_id": "s1", "cwd": str(self.root), "hook_event_name": event, **fields}

    def tool_payload(self, tool, tool_input, event="PreToolUse", **fields):
        fields.setdefault("tool_use_id", f"toolu_{os.getpid()}_{next(_call_ids)}")
        return self.payload(event, tool_name=tool, tool_input=tool_input, **fields)

    def send(self, payload, event=None, host="claude", env=None):
        """Send a payload, or raw bytes, through the real launcher."""
        raw = isinstance(payload, bytes)
        event = event or ("PreToolUse" if raw else payload["hook_event_name"])
        done = subprocess.run(
            ["bash", self.repo.main / ".steward/hook", host, event],
            input=payload if raw else json.dumps(payload, ensure_ascii=False).encode(),
            cwd=self.root,
            capture_output=True,
            env=os.environ | (env or {}),
        )
        return Reply(done)

    def event(self, name, **fields):
        return self.send(self.payload(name, **fields))

    def tool(self, name, tool_input, **fields):
        return self.send(self.tool_payload(name, tool_input, **fields))

    def bash(self, command, **fields):
        return self.tool("Bash", {"command": command}, **fields)

    def write_tool(self, path, content="x\n", **fields):
        return self.tool("Write", {"file_path": str(self.root / path), "content": content}, **fields)

    def read_tool(self, path, **fields):
        return self.tool("Read", {"file_path": str(self.root / path)}, **fields)


def wait_for(condition, seconds=20):
    """Poll until `condition()` is true, and return what it gave."""
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"still not so after {seconds} s: {condition}"
        time.sleep(0.01)
    return result


def stop_engines(*folders):
    """Kill, by process id, every engine that was started for a repository below these folders."""
    for lock in (lock for folder in folders for lock in Path(folder).rglob("engine.lock")):
        if locks.is_held(lock):
            with contextlib.suppress(ProcessLookupError, ValueError):
                os.kill(int(lock.read_text()), signal.SIGKILL)
