"""Rule `self`: whatever its write set, an agent may not change or switch off what guards it."""

import functools
import os
import re
import time
from collections.abc import Sequence
from pathlib import Path

from ...core import paths
from ...core.releases.request import Objection
from ...core.repo import CONTEXT_FILE, Repo
from ...core.scope import MANIFESTS
from ...core.text import listed
from ..effects import Write
from ..hosts.protected import SETTINGS_FILES
from ..scene import Scene
from .rule import Rule
from .self_commands import forbidden_commands

_IN_WORKTREE = (".steward", CONTEXT_FILE)
_IN_GIT_FOLDER = (
    "steward",
    "hooks",
    "config",
    "config.worktree",
    "commondir",
    "gitdir",
    "steward-context-made",
)
_IN_HOME = ("~/.steward", "~/.gitconfig", "~/.config/git/config")
_SETTINGS_ANYWHERE = tuple(f"/{name}" for name in SETTINGS_FILES if name.endswith((".json", ".toml")))
_HOOKS_PATH = re.compile(rb'^\s*hookspath\s*=\s*"?([^"\r\n]+)', re.IGNORECASE | re.MULTILINE)
_CACHE_SECONDS = 10


class SelfProtection(Rule):
    name = "self"
    writes_only = True

    def judge(self, scene: Scene) -> Sequence[Objection]:
        objections: list[Objection] = []
        if scene.effects.writes:
            guarded = protected(scene.repo)
            touched = [
                scene.shown(write.path) for write in scene.effects.writes if guarded.is_touched_by(write)
            ]
            if touched:
                reason = (
                    f"Agents may not change {listed(touched)}: it is part of what guards this repository."
                )
                objections.append(Objection("self", reason, tuple(dict.fromkeys(touched))))
        if scene.effects.runs and (commands := forbidden_commands(scene)):
            objections.append(
                Objection("self", f"Agents may not {listed(commands)}: that is for the steward.")
            )
        return objections


class Protected:
    """The files that guard a clone, as absolute paths."""

    def __init__(self, repo: Repo) -> None:
        self._spell = paths.fold if paths.ignores_case(repo.root) else str
        roots = {repo.root, repo.main}
        names = [*_IN_WORKTREE, *_IN_HOME, *SETTINGS_FILES, *_hooks_paths(repo)]
        files = {root / os.path.expanduser(name) for root in roots for name in names}
        files |= {folder / name for folder in (repo.common_dir, repo.git_dir) for name in _IN_GIT_FOLDER}
        files |= {root / ".git" for root in roots if (root / ".git").is_file()}
        installed = Path(__file__).parents[2]
        if not any(installed.is_relative_to(root) for root in roots) or installed.name == "steward":
            files |= {installed / part for part in ("console", "core", "hooks")}
        # A settings file may be a link, which both its own name and its target stand for.
        self.paths = {
            paths.resolve(str(file), "/", follow=follow) for file in files for follow in (True, False)
        }
        self._below: dict[str, list[str]] = {}
        for path in self.paths:
            folder = path
            while folder := folder.rpartition("/")[0]:
                self._below.setdefault(folder, []).append(path)
        self._prefixes = tuple(f"{self._spell(path)}/" for path in self.paths)
        self._roots = tuple(self._spell(f"{root.as_posix()}/") for root in roots)
        self._manifests = tuple(self._spell(f"{root.as_posix()}/{MANIFESTS}/") for root in roots)
        self._broad = {*(root.as_posix() for root in roots), Path.home().as_posix()}

    def covers(self, path: str) -> bool:
        path = self._spell(path)
        is_review = path.endswith(".review.yaml") and path.startswith(self._manifests)
        # A host that is started in a subfolder reads that folder's settings.
        is_settings = path.endswith(_SETTINGS_ANYWHERE) and path.startswith(self._roots)
        is_context = path.endswith(f"/{CONTEXT_FILE}") and os.path.lexists(f"{os.path.dirname(path)}/.git")
        return is_review or is_settings or is_context or f"{path}/".startswith(self._prefixes)

    def is_touched_by(self, write: Write) -> bool:
        if self.covers(write.path):
            return write.change != "mkdir"
        if not write.tree and write.change != "delete":
            # A link in the place of a folder such as .claude would bring its own settings.
            return write.change == "write" and write.path not in self._broad and write.path in self._below
        if write.change == "write":
            # A formatter given `.` may write anywhere; the check after the call sees whether it did.
            is_broad = any(paths.relative(root, write.path) is not None for root in self._broad)
            return not is_broad and any(os.path.dirname(path) == write.path for path in self.paths)
        return any(map(os.path.lexists, self._below.get(write.path, ()))) or self._holds_review(write.path)

    def _holds_review(self, folder: str) -> bool:
        prefix = self._spell(f"{folder}/")
        places = (
            max(prefix, top, key=len)
            for top in self._manifests
            if top.startswith(prefix) or prefix.startswith(top)
        )
        return any(next(Path(place).rglob("*.review.yaml"), None) for place in places)


def protected(repo: Repo) -> Protected:
    return _protected(repo, time.monotonic() // _CACHE_SECONDS)


@functools.lru_cache(maxsize=64)
def _protected(repo: Repo, period: float) -> Protected:
    return Protected(repo)


def _hooks_paths(repo: Repo) -> list[str]:
    try:
        settings = (repo.common_dir / "config").read_bytes()
    except OSError:
        return []
    found = [os.fsdecode(path).strip() for path in _HOOKS_PATH.findall(settings)]
    # husky keeps the hooks that people write one folder above the ones that git runs.
    return [path.removesuffix("/_") for path in found if paths.tidy(path) and path != os.devnull]


RULES = [SelfProtection()]
