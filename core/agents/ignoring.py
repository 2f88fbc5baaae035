"""Which paths git leaves out of a worktree. Answers are remembered, since asking starts git."""

import functools
import os
import re
from collections.abc import Collection

from .. import files, git
from ..repo import Repo


def ignored(repo: Repo, paths: Collection[str], commit: str | None = "HEAD") -> set[str]:
    """The files and folders that an ignore rule matches, unless `commit` has them all the same."""
    if not paths:
        return set()
    # Without the index, whose reading alone takes tens of milliseconds in a large repository.
    listed = b"\0".join(b"./" + os.fsencode(path) for path in paths)
    matched = git.call(repo.root, "check-ignore", "--no-index", "-z", "--stdin", stdin=listed).stdout
    found = [os.fsdecode(name)[2:] for name in matched.split(b"\0") if name]
    asked = [path for path in found if "\n" not in path]
    if not asked or not commit:
        return set(found)
    names = os.fsencode("".join(f"{commit}:{path}\n" for path in asked))
    answers = git.run(repo.root, "cat-file", "--batch-check=tracked", stdin=names).split("\n")
    return set(found) - {path for path, answer in zip(asked, answers, strict=True) if answer == "tracked"}


def is_ignored(repo: Repo, path: str) -> bool:
    parts = path.split("/")
    rule_files = [f"{repo.root}/{'/'.join(parts[:depth])}/.gitignore" for depth in range(len(parts))]
    rule_files.append(f"{repo.common_dir}/info/exclude")
    return _is_ignored(repo, path, tuple(map(files.fingerprint, rule_files)))


@functools.lru_cache(maxsize=2048)
def _is_ignored(repo: Repo, path: str, rules: object) -> bool:
    return bool(ignored(repo, [path]))


def status(repo: Repo, *options: str) -> list[tuple[str, str]]:
    """Each entry of `git status`, as its two letters and its path."""
    fixed = ("--porcelain", "-z", "--no-renames")
    return [(row[:2], row[3:]) for row in git.names(repo.root, "status", *fixed, *options)]


def ignored_on_disk(repo: Repo) -> list[str]:
    """The ignored files and folders that exist. A folder ends in /, and stands for all that is in it."""
    found = status(repo, "--untracked-files=all", "--ignored=matching")
    return [path for letters, path in found if letters == "!!"]


def overlooked(repo: Repo) -> list[str]:
    """Tracked files on disk that `git status` never looks at: assume-unchanged and skip-worktree."""
    listing = git.run(repo.root, "ls-files", "-z", "-v")
    flagged = re.findall(r"\0[a-zS] ([^\0]+)", f"\0{listing}")
    return [path for path in flagged if os.access(f"{repo.root}/{path}", os.F_OK, follow_symlinks=False)]
