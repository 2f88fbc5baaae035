"""A branch beside its merge base: which files differ, and their content on either side."""

import contextlib
import functools
import os
import re
from pathlib import Path
from typing import Self

from .. import config as configs
from .. import files, git, git_objects
from ..errors import StewardError
from ..repo import CONFIG_FILE, Repo

CONTRACT_LIMIT = 128 * files.MIB
_BASE_VARIABLES = ("GITHUB_BASE_REF", "CI_MERGE_REQUEST_TARGET_BRANCH_NAME")


def base_name(repo: Repo, given: str | None = None) -> str | None:
    """The branch to compare with, if one can be found. A branch's own config cannot choose it."""
    if named := given or next(filter(None, map(os.environ.get, _BASE_VARIABLES)), None):
        return named
    local = configs.load(repo).base_branch
    try:
        default = _default_branch(repo)
    except StewardError:
        return local
    if git.blob(repo.root, default, CONFIG_FILE) is not None:
        return configs.at_commit(repo, default).base_branch or default
    return local if local and local != repo.branch() else default


def _default_branch(repo: Repo) -> str:
    default = git.base_ref(repo.root)
    # A clone of a working copy takes whatever was checked out there for the default branch.
    origin = git.ask(repo.root, "config", "remote.origin.url") or ""
    if origin and os.path.exists(repo.main / origin.removeprefix("file://") / ".git"):
        for name in ("main", "master", "trunk"):
            with contextlib.suppress(StewardError):
                return git.base_ref(repo.root, name)
    return default


def find_base(repo: Repo, given: str | None = None) -> tuple[str, str]:
    """The base's ref, and the commit at its tip."""
    ref = git.base_ref(repo.root, base_name(repo, given))
    return ref, git.commit_of(repo.root, ref) or ref


class Comparison:
    """The new side is the commit `head`, or with `in_worktree` the files at `root`, uncommitted work included."""

    def __init__(
        self, root: Path, base: str, head: str | None, *, in_worktree: bool, base_ref: str = ""
    ) -> None:
        self.root = root
        self.base = base
        self.base_ref = base_ref or base
        self.head = head or "HEAD"
        self.in_worktree = in_worktree
        self._objects = git_objects.Reader(root)
        self._contents: dict[tuple[str | None, str], bytes | None] = {}
        self.merge_base = git.ask(root, "merge-base", base, self.head) or self._no_merge_base()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self._objects.close()

    @functools.cached_property
    def changed(self) -> list[str]:
        """Every path that was added, changed or deleted. A rename is both of its paths."""
        found = git.names(self.root, "diff", "--name-only", "--no-renames", "-z", *self._range(), "--")
        return sorted({*found, *self._untracked})

    def old(self, path: str) -> bytes | None:
        return self.at(self.merge_base, path)

    def new(self, path: str) -> bytes | None:
        return self.at(None if self.in_worktree else self.head, path)

    def at_base(self, path: str) -> bytes | None:
        """From the tip of the base, where the rules that judge the branch come from."""
        return self.at(self.base, path)

    def at(self, commit: str | None, path: str) -> bytes | None:
        if (commit, path) not in self._contents:
            self._contents[commit, path] = self._blob(commit, path) if commit else self._file(path)
        return self._contents[commit, path]

    def blob_ids(self, paths: list[str]) -> dict[str, tuple[str, str]]:
        """The ids of each file's old and new content."""
        old = git_objects.ids(self.root, [f"{self.merge_base}:{path}" for path in paths])
        if self.in_worktree:
            new = git_objects.ids_in_worktree(self.root, paths)
        else:
            new = git_objects.ids(self.root, [f"{self.head}:{path}" for path in paths])
        return dict(zip(paths, zip(old, new, strict=True), strict=True))

    def all_paths(self, *suffixes: str) -> list[str]:
        """The files with these endings on either side."""
        known = git.names(self.root, "ls-tree", "-r", "--name-only", "-z", self.merge_base)
        return sorted({path for path in (*known, *self.changed) if path.endswith(suffixes)})

    def grep(self, options: list[str], pathspecs: list[str]) -> list[tuple[str, str]]:
        """The path and text of each matching line in tracked files on the new side. With -l the text is empty."""
        side = [] if self.in_worktree else [self.head]
        quiet = ("--no-color", "--no-line-number", "--no-column", "--no-recurse-submodules", "-z")
        found = git.call(self.root, "grep", *quiet, *options, *side, "--", *pathspecs).stdout
        text, prefix = found.decode(errors="surrogateescape"), "" if self.in_worktree else f"{self.head}:"
        lines = (line.partition("\0") for line in text.split("\0" if "-l" in options else "\n") if line)
        return [(path.removeprefix(prefix), line) for path, _, line in lines]

    def diff(self, paths: list[str]) -> str:
        """The unified diff of these files."""
        command = ("--literal-pathspecs", "diff", "--no-color", "--no-ext-diff", "--no-textconv")
        parts = [git.call(self.root, *command, "-M", *self._range(), "--", *paths).stdout] if paths else []
        for path in paths:
            if path in self._untracked:
                parts.append(git.call(self.root, *command, "--no-index", "--", os.devnull, path).stdout)
        return re.sub(r"(?m)^(?:new|deleted) file mode \d+\n", "", b"".join(parts).decode(errors="replace"))

    @functools.cached_property
    def _untracked(self) -> set[str]:
        return set(git.untracked(self.root)) if self.in_worktree else set()

    def _range(self) -> list[str]:
        return [self.merge_base] if self.in_worktree else [self.merge_base, self.head]

    def _blob(self, commit: str, path: str) -> bytes | None:
        return self._objects.read(f"{commit}:{path}", CONTRACT_LIMIT)

    def _file(self, path: str) -> bytes | None:
        file = self.root / path
        if os.path.islink(file):
            return os.fsencode(os.readlink(file))  # as git stores it
        return files.read_bytes(file, CONTRACT_LIMIT) if os.path.isfile(file) else None

    def _no_merge_base(self) -> str:
        problem = f"This branch and {self.base_ref} have no commit in common here."
        if git.ask(self.root, "rev-parse", "--is-shallow-repository") == "true":
            hint = (
                "The clone is shallow: run `git fetch --unshallow origin`, or check out with fetch-depth 0."
            )
            raise StewardError(problem, hint)
        raise StewardError(problem, "Give the branch that it started from with --base.")
