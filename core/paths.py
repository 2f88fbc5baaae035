"""Resolving paths as the system would, and sets of folders, files and globs."""

import functools
import os
import re
import sys
import unicodedata
from collections.abc import Iterable
from pathlib import Path

lazy from wcmatch import glob

_MAGIC = re.compile(r"[*?\[{]")
# These mean the agent's descriptors, and would resolve to ours.
_OWN_DESCRIPTORS = ("/dev/std", "/dev/fd/", "/proc/self/fd/")
_LONGEST_PATH = 4096
_HAS_FD_LINKS = sys.platform == "linux" and os.path.isdir("/proc/self/fd")


def resolve(path: str, cwd: str, *, follow: bool = True) -> str:
    """The absolute path with `..` and links resolved; with `follow` off, not a link at its very end."""
    if sys.platform == "win32":
        return os.path.realpath(os.path.join(cwd, path)).replace(os.sep, "/")
    joined = path if path[:1] == "/" else f"{cwd.rstrip('/')}/{path}"
    if joined.startswith(_OWN_DESCRIPTORS) and ".." not in joined:
        return os.path.normpath(joined)
    if follow:
        return _real(joined)
    folder, _, name = joined.rpartition("/")
    return _real(joined) if name in ("", ".", "..") else f"{_real(folder or '/').rstrip('/')}/{name}"


def _real(path: str) -> str:
    """What `realpath` gives. It asks about each part; the kernel resolves all that exists in one step."""
    existing, missing = path, ""
    while _HAS_FD_LINKS and existing[:1] == "/" and len(path) < _LONGEST_PATH:
        # `access` raises no exception, which would cost more than the system call.
        if os.access(existing, os.F_OK):
            try:
                fd = os.open(existing, os.O_PATH)
            except OSError:
                break
            try:
                return os.readlink(f"/proc/self/fd/{fd}").rstrip("/") + missing or "/"
            finally:
                os.close(fd)
        folder, _, name = existing.rpartition("/")
        if name in ("", ".", "..") or os.access(existing, os.F_OK, follow_symlinks=False):
            break
        existing, missing = folder or "/", f"/{name}{missing}"
    return os.path.realpath(path)


def relative(path: str, root: str) -> str | None:
    """`path` from `root`, "" for the root itself, or None if it lies outside. Both are resolved."""
    if path.startswith(root) and path[len(root) : len(root) + 1] in ("", "/"):
        return path[len(root) + 1 :]
    return path[1:] if root == "/" == path[:1] else None


@functools.lru_cache(maxsize=256)
def ignores_case(root: Path) -> bool:
    """Whether the file system of a worktree takes `A` and `a` for one name."""
    return os.path.lexists(root / ".GIT")


def fold(path: str) -> str:
    """One spelling for all the names that a case-insensitive file system takes for the same."""
    return unicodedata.normalize("NFC", path).casefold()


def tidy(pattern: str) -> str:
    """A path or glob as a person typed it, in the one form that PathSet compares. The root is ""."""
    parts = [part for part in pattern.strip().replace("\\", "/").split("/") if part not in ("", ".")]
    return "/".join(parts)


def literal_part(pattern: str) -> str:
    """The folder or file that a pattern names before its first wildcard."""
    parts = tidy(pattern).split("/")
    return "/".join(parts[: next((i for i, part in enumerate(parts) if _MAGIC.search(part)), len(parts))])


class PathSet:
    """Folders, files and globs, from one root. `*` stops at a slash and `**` does not.

    A plain path covers all below it. A glob does so only when it ends in `/` or `/**`.
    """

    def __init__(self, patterns: Iterable[str], *, fold_case: bool = False) -> None:
        self.patterns = tuple(patterns)
        self._fold_case = fold_case
        trees: list[str] = []
        tree_globs: list[str] = []
        file_globs: list[str] = []
        for written in self.patterns:
            pattern = tidy(fold(written) if fold_case else written)
            stem = "" if pattern in ("**", "**/*") else re.sub(r"/\*\*(/\*)?\Z", "", pattern)
            # Taken literally too: `app/[id]/` is a real folder in many projects.
            trees.append(stem)
            if _MAGIC.search(stem):
                is_tree = stem != pattern or written.rstrip().endswith(("/", "\\"))
                (tree_globs if is_tree else file_globs).append(stem)
        self.everything = "" in trees
        self._trees = tuple(f"{tree}/" for tree in trees)
        self._tree_globs, self._file_globs = tree_globs, file_globs

    @functools.cached_property
    def _tree_glob(self) -> re.Pattern[str] | None:
        return _compile([*self._tree_globs, *(f"{glob}/**" for glob in self._tree_globs)])

    @functools.cached_property
    def _file_glob(self) -> re.Pattern[str] | None:
        return _compile(self._file_globs)

    def covers(self, path: str) -> bool:
        if self.covers_tree(path):
            return True
        return bool(self._file_glob and self._file_glob.match(fold(path) if self._fold_case else path))

    def covers_tree(self, path: str) -> bool:
        """Whether `path` and everything that could lie below it are in the set."""
        if self._fold_case:
            path = fold(path)
        if self.everything or f"{path}/".startswith(self._trees):
            return True
        return bool(self._tree_glob and self._tree_glob.match(path))

    def reaches_into(self, folder: str) -> bool:
        """Whether a pattern starts below `folder`, which is then a parent that the set needs."""
        prefix = f"{fold(folder) if self._fold_case else folder}/" if folder else ""
        return any(tree.startswith(prefix) for tree in self._trees)


def _compile(globs: list[str]) -> re.Pattern[str] | None:
    if not globs:
        return None
    expressions, _ = glob.translate(globs, flags=glob.GLOBSTAR | glob.DOTGLOB | glob.BRACE | glob.FORCEUNIX)
    return re.compile("|".join(f"(?:{expression})" for expression in expressions))
