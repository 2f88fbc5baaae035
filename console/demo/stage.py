"""The demo's shop and its scripted agents, as each part of the demo gets them."""

import itertools
import json
import os
import subprocess
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ...core import git, repo
from ...core.repo import LAUNCHER_FILE, Repo

_call_numbers = itertools.count()


def write(root: Path, files: Mapping[str, str]) -> None:
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(content, "utf-8")


def commit(root: Path, files: Mapping[str, str], message: str) -> None:
    """Write these files and commit them, and nothing else."""
    write(root, files)
    git.run(root, "add", "--", *files)
    git.run(root, "commit", "--quiet", "--message", message, "--", *files)


@dataclass
class Actor:
    """Plays Claude Code: each tool call goes through the real hooks, and is carried out if they let it."""

    name: str
    repo: Repo

    def start(self, prompt: str) -> None:
        self.event("SessionStart", source="startup")
        self.event("UserPromptSubmit", prompt=prompt)

    def read(self, path: str) -> bool:
        return self._call("Read", {"file_path": str(self.repo.root / path)})

    def write(self, path: str, content: str) -> bool:
        return self._call(
            "Write", {"file_path": str(self.repo.root / path), "content": content}, {path: content}
        )

    def edit(self, path: str, old: str, new: str) -> bool:
        edited = (self.repo.root / path).read_text("utf-8").replace(old, new, 1)
        tool_input = {"file_path": str(self.repo.root / path), "old_string": old, "new_string": new}
        return self._call("Edit", tool_input, {path: edited})

    def bash(self, command: str, changes: Mapping[str, str] | None = None) -> bool:
        """The command is judged but never run. `changes` are the files that it would have written."""
        return self._call("Bash", {"command": command}, changes)

    def event(self, name: str, **fields: Any) -> dict[str, Any]:
        payload = {"session_id": f"demo-{self.name}", "cwd": str(self.repo.root), "hook_event_name": name}
        done = subprocess.run(
            ["bash", self.repo.main / LAUNCHER_FILE, "claude", name],
            input=json.dumps(payload | fields).encode(),
            cwd=self.repo.root,
            capture_output=True,
        )
        reply = json.loads(done.stdout or "{}").get("hookSpecificOutput", {})
        return {"permissionDecision": "deny"} if done.returncode else reply

    def _call(self, tool: str, tool_input: dict[str, str], changes: Mapping[str, str] | None = None) -> bool:
        call_id = f"toolu_demo_{os.getpid()}_{next(_call_numbers)}"
        call = {"tool_name": tool, "tool_input": tool_input, "tool_use_id": call_id}
        if self.event("PreToolUse", **call).get("permissionDecision") in ("deny", "ask"):
            return False
        write(self.repo.root, changes or {})
        self.event("PostToolUse", **call, tool_response={})
        return True


@dataclass
class Stage:
    folder: Path  # everything that the demo makes lies below this

    @property
    def shop(self) -> Repo:
        """The main checkout, on `main`."""
        return repo.require(self.folder / "shop")

    def actor(self, name: str) -> Actor:
        """`order`, `billing` or `docs`, each in a worktree and on a branch of its own."""
        return Actor(name, next(each for each in self.shop.worktrees()[1:] if each.root.name.endswith(name)))
