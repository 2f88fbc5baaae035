"""Which folders the mount makes writable and which read-only."""

import contextlib
import os
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from msgspec import Struct

from .. import context, git, paths
from ..repo import Repo
from ..scope import STAGING, Scope
from . import ignoring

# Of the files and folders beside a writable one, this many get a read-only mount of their own.
_MAX_NEIGHBOURS = 150
_MAX_SUBPROJECTS = 50
# The folders that a subproject's first build makes beside its project file.
_BUILT_BESIDE = {
    "package.json": ("node_modules", "dist", "build"),
    "pyproject.toml": (".venv", "dist", "build"),
    "Cargo.toml": ("target",),
    "pom.xml": ("target",),
    "build.gradle": ("build",),
    "build.gradle.kts": ("build",),
}
PLACEHOLDER = ".steward-mounted"
_SHARED_BY_WORKTREES = {"objects", "refs", "packed-refs", "reftable", "logs", "shallow", "lfs", "rr-cache"}
_BUILD_FILES = re.compile(r".*[*?\[].*|\.coverage|.+\.out")


class Plan(Struct):
    # Absolute paths, and whether each is writable. The deepest one above a file decides.
    binds: dict[str, bool] = {}
    # Where the mount lets through more than the write set does.
    hooks_only: list[str] = []
    # The paths that it was made for, as `patterns_of` gives them.
    patterns: list[str] = []
    # Folders that were made to be mounted on.
    made: list[str] = []

    def is_writable(self, path: str) -> bool:
        steps = (str(step) for step in (Path(path), *Path(path).parents))
        return next((self.binds[step] for step in steps if step in self.binds), True)

    def in_order(self) -> list[tuple[str, bool]]:
        return sorted(self.binds.items(), key=lambda bind: Path(bind[0]).parts)


def patterns_of(scope: Scope) -> list[str]:
    manifest = scope.manifest()
    return [*scope.writable.patterns, manifest] if manifest else list(scope.writable.patterns)


def make(scope: Scope, protected: Iterable[str], released: Sequence[str] = ()) -> Plan:
    """The plan for one worktree. Folders that must exist before they can be writable are made.

    `released` are paths that running calls need. Each is a file unless it ends in /.
    """
    repo, plan = scope.repo, Plan()
    plan.binds = {str(tree.root): False for tree in repo.worktrees()}
    # This covers the worktrees that are made later too. A folder of the user's choice may hold other things.
    if not scope.config.agents.folder and (home := scope.config.agents.folder_for(repo.main)).is_dir():
        plan.binds[str(home)] = False
    plan.patterns = [*patterns_of(scope), *released]
    _open_write_set(plan, scope, released)
    _hold_places(plan, scope)
    _open_build_folders(plan, scope)
    _open_git(plan, scope)
    plan.binds[str(repo.ensure_state())] = False
    _close_protected(plan, scope, sorted(protected))
    plan.hooks_only.append("everything outside the repository")
    if scope.readable is not None:
        plan.hooks_only.append("the read set")
    return plan


def _close_protected(plan: Plan, scope: Scope, protected: list[str]) -> None:
    # Those in the home folder stay open: a host rewrites its own files there.
    tops = (scope.repo.root, scope.repo.main, scope.repo.common_dir)
    exposed = [
        path for path in protected if any(map(Path(path).is_relative_to, tops)) and plan.is_writable(path)
    ]
    existing = [path for path in exposed if os.path.exists(path) and not os.path.islink(path)]
    plan.binds |= dict.fromkeys(existing, False)
    if any(not Path(path).is_relative_to(scope.repo.common_dir) for path in set(exposed) - set(existing)):
        plan.hooks_only.append("hook settings that do not exist yet")


def _open_write_set(plan: Plan, scope: Scope, released: Sequence[str]) -> None:
    root, allowed = scope.repo.root, paths.PathSet(plan.patterns)
    for name in set(released).intersection(scope.writable.patterns):
        with contextlib.suppress(OSError):  # an earlier plan took this file's name for a folder's
            (root / name).rmdir()
    partly: set[str] = set()
    for pattern in plan.patterns:
        folder = _folder_to_open(root, pattern, is_released=pattern in released)
        if folder is None:
            continue
        _make_folder(plan, root / folder)
        if (root / folder).is_dir():
            plan.binds[str(root / folder)] = True
            if not allowed.covers_tree(folder):
                partly.add(folder)
    for folder in sorted(partly):
        plan.hooks_only.append(f"other files in {f'{folder}/' if folder else 'the top folder'}")
        _close_neighbours(plan, root, folder, plan.patterns)


def _folder_to_open(root: Path, pattern: str, *, is_released: bool) -> str | None:
    whole = paths.tidy(pattern)
    literal = whole if is_released or (root / whole).exists() else paths.literal_part(pattern)
    path = root / literal
    if os.path.realpath(path) != os.path.normpath(path):
        return None  # through a link: the scope names its target too, if that is allowed
    if literal != whole or pattern.endswith("/") or not literal:
        return literal
    looks_like_a_file = is_released or path.exists() or "." in path.name or path.name[:1].isupper()
    return os.path.dirname(literal) if looks_like_a_file and not path.is_dir() else literal


def _hold_places(plan: Plan, scope: Scope) -> None:
    """`git stash -u` and `git clean` fail on a mounted folder, unless an ignored file makes them leave it."""
    folders = (STAGING, os.path.dirname(scope.manifest() or STAGING))
    for folder in {str(scope.repo.root / folder) for folder in folders}.intersection(plan.made):
        context.exclude_from_git(scope.repo, PLACEHOLDER)
        Path(folder, PLACEHOLDER).touch()


def _close_neighbours(plan: Plan, root: Path, folder: str, patterns: list[str]) -> None:
    """A file cannot be mounted alone, since saving by rename would fail. What lies beside it is closed instead."""
    allowed = paths.PathSet(patterns)
    depth = len(Path(folder).parts)
    # A glob with more steps to go may match inside any subfolder.
    descends = any(
        f"{folder}/".lstrip("/").startswith(f"{paths.literal_part(pattern)}/".lstrip("/"))
        and paths.tidy(pattern) != paths.literal_part(pattern)
        and ("**" in pattern or pattern.endswith("/") or paths.tidy(pattern).count("/") > depth)
        for pattern in patterns
    )
    with os.scandir(root / folder) as found:
        entries = sorted(found, key=lambda entry: (not entry.is_dir(), entry.name))
    closed = [
        entry.path
        for entry in entries
        if not entry.is_symlink()
        and not allowed.covers(f"{folder}/{entry.name}".lstrip("/"))
        and not (descends and entry.is_dir())
    ]
    for path in closed[:_MAX_NEIGHBOURS]:
        plan.binds.setdefault(path, False)


def _open_build_folders(plan: Plan, scope: Scope) -> None:
    repo = scope.repo
    expected = [f"{name}/" for name in scope.config.build_output if not _BUILD_FILES.fullmatch(name)]
    closed = [
        path for path in expected + _of_subprojects(repo) if not plan.is_writable(str(repo.root / path))
    ]
    for path in sorted(ignoring.ignored(repo, closed)):
        if os.path.basename(path[:-1]) in scope.config.build_output:
            _make_folder(plan, repo.root / path)
    expected += closed
    found = {path.rstrip("/") for path in (*ignoring.ignored_on_disk(repo), *expected) if path.endswith("/")}
    for path in sorted(found - {STAGING.rstrip("/")}):
        folder = repo.root / path
        is_closed = str(folder) in plan.binds or not plan.is_writable(str(folder))
        if is_closed and folder.is_dir() and not folder.is_symlink() and scope.is_build_output(path):
            plan.binds[str(folder)] = True


def _of_subprojects(repo: Repo) -> list[str]:
    found = git.names(repo.root, "ls-files", "-z", "--", *(f"*/{name}" for name in _BUILT_BESIDE))
    projects = (path.rpartition("/") for path in found[:_MAX_SUBPROJECTS])
    return [f"{folder}/{built}/" for folder, _, name in projects for built in _BUILT_BESIDE[name]]


def _open_git(plan: Plan, scope: Scope) -> None:
    """git's top folder must take new files: no ref is deleted without a lock there, and a commit deletes one."""
    repo = scope.repo
    (repo.common_dir / "hooks").mkdir(exist_ok=True)
    for entry in repo.common_dir.iterdir():
        # The rest is the main checkout's own, such as its HEAD and index.
        is_foreign = entry.name == "worktrees" or (
            repo.git_dir != repo.common_dir and entry.name not in _SHARED_BY_WORKTREES
        )
        if is_foreign and entry.suffix != ".lock" and not entry.is_symlink():
            plan.binds[str(entry)] = False
    plan.binds |= {str(repo.common_dir): True, str(repo.git_dir): True}


def _make_folder(plan: Plan, folder: Path) -> None:
    missing = [str(step) for step in (folder, *folder.parents) if not os.path.lexists(step)]
    with contextlib.suppress(FileExistsError, NotADirectoryError):
        folder.mkdir(parents=True, exist_ok=True)
        plan.made += missing
