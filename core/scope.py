"""What an agent may write and read. The hooks, the after-call check and the mount all ask here."""

import fnmatch
import os
import re
import time
from pathlib import Path

from . import paths
from .config import Config
from .context import Context, path_of
from .paths import PathSet
from .repo import Repo
lazy from . import git

STAGING = ".wiki-context/staging/"
MANIFESTS = "docs/impact"
_IGNORED_CACHE_SECONDS = 5


class Scope:
    """One worktree's write and read set. Paths are relative to its root, unless a method says otherwise."""

    def __init__(self, repo: Repo, config: Config, context: Context) -> None:
        self.repo, self.config, self.context = repo, config, context
        self.writable = self._path_set([*context.writable_paths, STAGING])
        limited = context.readable_paths
        self.readable = None if limited is None else self._path_set([*limited, *self.writable.patterns])
        self._outside = PathSet(_expanded(config.outside_writable), fold_case=paths.ignores_case(repo.root))
        self._build_name = re.compile("|".join(map(fnmatch.translate, config.build_output)) or "(?!)")
        self._ignored: dict[str, tuple[float, bool]] = {}

    def manifest(self) -> str | None:
        """The branch's own manifest, which is always writable."""
        branch = self.repo.branch()
        return f"{MANIFESTS}/{branch}.yaml" if branch else None

    def may_write(self, path: str, *, tree: bool = False) -> bool:
        """Whether the file, or with `tree` the folder and all that could be in it, may change."""
        if self.writable.covers_tree(path) if tree else self.writable.covers(path):
            return True
        return (path.startswith(MANIFESTS) and path == self.manifest()) or self.is_build_output(path)

    def may_make_folder(self, path: str) -> bool:
        on_the_way = self.writable.reaches_into(path) or (self.manifest() or "").startswith(f"{path}/")
        return on_the_way or self.may_write(path)

    def may_read(self, path: str, *, tree: bool = False) -> bool:
        if self.readable is None:
            return True
        covered = self.readable.covers_tree(path) if tree else self.readable.covers(path)
        return covered or self.may_write(path, tree=tree)

    def may_write_outside(self, absolute: str) -> bool:
        return self._outside.covers(absolute.lstrip("/"))

    def is_build_output(self, path: str) -> bool:
        """Whether the path is, or lies in, a cache or build folder that git ignores."""
        parts = path.split("/")
        named = (index for index, part in enumerate(parts) if self._build_name.match(part))
        return any(self._is_ignored("/".join(parts[: index + 1])) for index in named)

    def _is_ignored(self, path: str) -> bool:
        asked, ignored = self._ignored.get(path, (-_IGNORED_CACHE_SECONDS, False))
        if not ignored or time.monotonic() - asked >= _IGNORED_CACHE_SECONDS:
            # `build/` in .gitignore matches only a folder, and this one may not exist yet.
            spelled = path if os.path.lexists(self.repo.root / path) else f"{path}/"
            ignored = git.ask(self.repo.root, "check-ignore", "--", f"./{spelled}", timeout=5) is not None
            if len(self._ignored) > 4096:
                self._ignored.clear()
            self._ignored[path] = time.monotonic(), ignored
        return ignored

    def _path_set(self, patterns: list[str]) -> PathSet:
        spellings = [spelling for pattern in patterns for spelling in self._spellings(pattern)]
        return PathSet(spellings, fold_case=paths.ignores_case(self.repo.root))

    def _spellings(self, pattern: str) -> list[str]:
        """The pattern, and where it leads if it is absolute or goes through a link that a person saw."""
        root = self.repo.root.as_posix()
        if (
            os.path.isabs(pattern)
            and (inside := paths.relative(paths.resolve(pattern, root), root)) is not None
        ):
            return [inside or "."]
        literal = paths.literal_part(pattern)
        target = paths.relative(paths.resolve(literal, root), root)
        if not target or target == literal or not self._links_predate_context(literal):
            return [pattern]
        return [pattern, target + paths.tidy(pattern).removeprefix(literal) + "/" * pattern.endswith("/")]

    def _links_predate_context(self, literal: str) -> bool:
        # A link made later is the agent's own, and must not widen its write set.
        steps = [self.repo.root / part for part in (Path(literal), *Path(literal).parents)]
        try:
            given = path_of(self.repo).stat().st_ctime_ns
        except OSError:
            return False
        return all(step.lstat().st_ctime_ns <= given for step in steps if step.is_symlink())


_scopes: dict[Repo, Scope] = {}


def of(repo: Repo, config: Config, context: Context) -> Scope:
    """The scope for these settings, built again only when one of them has changed."""
    scope = _scopes.get(repo)
    if scope is None or scope.config is not config or scope.context is not context:
        scope = _scopes[repo] = Scope(repo, config, context)
    return scope


def _expanded(patterns: tuple[str, ...]) -> list[str]:
    expanded = (os.path.expandvars(os.path.expanduser(pattern)) for pattern in patterns)
    # An unset or empty variable must not come to mean the root of the file system.
    usable = (pattern for pattern in expanded if os.path.isabs(pattern) and pattern.strip("/"))
    return [paths.resolve(pattern, "/") + "/" * pattern.endswith("/") for pattern in usable]
