"""Rule `write-set`: an agent writes only its own paths, and reads only what it is given."""

import functools
import itertools
import os
import time
from collections.abc import Sequence

from ...core import files, paths
from ...core.releases.request import Objection
from ...core.repo import CONTEXT_FILE, Repo
from ...core.scope import Scope
from ...core.text import listed
from ..effects import Write
from ..scene import Scene
from .rule import Rule
lazy from . import breach

_FILES_WALKED = 5000
_WORKTREES_CACHE_SECONDS = 5


class WriteSet(Rule):
    name = "write-set"

    def judge(self, scene: Scene) -> Sequence[Objection]:
        effects, scope = scene.effects, scene.scope
        if scope is None:
            return _without_context(scene)
        objections = _judge_writes(scene, scope) if effects.writes else []
        if (effects.unresolved or effects.error) and not scope.writable.everything:
            if effects.error:
                problem = f"This command cannot be parsed ({effects.error}), so what it writes is unknown."
            else:
                problem = f"What {listed(effects.unresolved)} writes to cannot be worked out before it runs."
            advice = f"Spell out its paths, inside your write set ({_own(scope)})."
            objections.append(Objection("write-set", f"{problem} {advice}"))
        if scope.readable is not None:
            objections += _judge_reads(scene, scope)
        return objections


def _judge_writes(scene: Scene, scope: Scope) -> list[Objection]:
    inside: list[str] = []
    foreign: list[str] = []
    outside: list[str] = []
    others = other_worktrees(scene.repo)
    for write in scene.effects.writes:
        path, folder = scene.inside(write.path), "/" if write.tree else ""
        if others and _in_other_worktree(scene, write, others):
            foreign.append(write.path + folder)
        elif path is not None:
            if not _may_write(scope, path, write) and not _restores_breach(scene, write):
                inside.append((path or ".") + folder)
        elif not scope.may_write_outside(write.path) or _removes(write, scene.root):
            outside.append(write.path + folder)
    objections: list[Objection] = []
    if inside:
        reason = (
            f"{_are(inside)} outside {scene.agent}'s write set ({_own(scope)}). Keep your change inside it."
        )
        objections.append(Objection("write-set", reason, _unique(inside)))
    if foreign:
        reason = f"{_are(foreign)} in another worktree. Work in your own, {scene.root}."
        objections.append(Objection("write-set", reason, _unique(foreign)))
    if outside:
        reason = f"{_are(outside)} outside the repository. Use the worktree or a temp folder."
        objections.append(Objection("write-set", reason, _unique(outside), ask=True))
    return objections


def _may_write(scope: Scope, path: str, write: Write) -> bool:
    if write.change == "mkdir":
        return scope.may_make_folder(path)
    if scope.may_write(path, tree=write.tree):
        return True
    if not write.tree or write.change == "write":
        return False
    # Nothing new can appear, so a folder whose present files are all writable may go.
    walked = (f"{top}/{name}" for top, _, names in os.walk(write.path) for name in names)
    found = [path + name[len(write.path) :] for name in itertools.islice(walked, _FILES_WALKED)]
    return 0 < len(found) < _FILES_WALKED and all(scope.may_write(name.lstrip("/")) for name in found)


def _restores_breach(scene: Scene, write: Write) -> bool:
    if not scene.session:
        return False
    return breach.restores(scene, write)


def _judge_reads(scene: Scene, scope: Scope) -> list[Objection]:
    closed = [
        (path or ".") + "/" * read.tree
        for read in scene.effects.reads
        if not read.names_only
        and (path := scene.inside(read.path)) not in (None, CONTEXT_FILE)
        and not scope.may_read(path, tree=read.tree or os.path.isdir(read.path))
    ]
    if not closed:
        return []
    allowed = listed([*(scope.context.readable_paths or ()), *scope.context.writable_paths], most=8)
    reason = f"{_are(closed)} outside {scene.agent}'s read set ({allowed}). Read or search only there."
    return [Objection("write-set", reason, _unique(closed), reading=True)]


def _without_context(scene: Scene) -> list[Objection]:
    effects = scene.effects
    written = [write for write in effects.writes if not write.path.startswith(("/dev/", "/proc/self/fd/"))]
    if written or effects.unresolved or effects.error:
        return [
            Objection(
                "write-set", f"Nothing may be written, because there is no write set: {scene.context_error}"
            )
        ]
    return []


def other_worktrees(repo: Repo) -> tuple[str, ...]:
    # Moving a worktree leaves this folder as it was, so time renews the list as well.
    changed = files.fingerprint(f"{repo.common_dir}/worktrees")
    return _other_worktrees(repo, changed, time.monotonic() // _WORKTREES_CACHE_SECONDS) if changed else ()


@functools.lru_cache(maxsize=64)
def _other_worktrees(repo: Repo, changed: object, period: float) -> tuple[str, ...]:
    return tuple(other.root.as_posix() for other in repo.worktrees() if other.root != repo.root)


def _in_other_worktree(scene: Scene, write: Write, others: tuple[str, ...]) -> bool:
    is_ours = scene.inside(write.path) is not None
    for other in others:
        # One worktree may lie in another, and the innermost owns the file.
        holds = paths.relative(write.path, other) is not None and not (
            is_ours and len(other) < len(scene.root)
        )
        if holds or _removes(write, other):
            return True
    return False


def _removes(write: Write, root: str) -> bool:
    return write.change == "delete" and paths.relative(root, write.path) is not None


def _own(scope: Scope) -> str:
    return listed(scope.context.writable_paths, most=8) or "empty"


def _are(names: list[str]) -> str:
    return f"{listed(names)} {'is' if len(set(names)) == 1 else 'are'}"


def _unique(names: list[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(names))


RULES = [WriteSet()]
