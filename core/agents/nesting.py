"""Submodules and other repositories that lie inside a worktree."""

from collections.abc import Iterable

from msgspec import structs

from .. import git
from .. import repo as repos
from ..repo import Repo


def at(repo: Repo, folder: str) -> Repo | None:
    """The repository in this folder, under the outer one's config and state. Another worktree is none."""
    inner = repos.at(repo.root / folder)
    if inner is None or inner.common_dir == repo.common_dir or inner.root.is_symlink():
        return None
    return structs.replace(inner, main=repo.main, state=repo.state)


def folders(repo: Repo, untracked: Iterable[str]) -> list[str]:
    """The submodules that are checked out, and the repositories among the `untracked` folders."""
    found = set(untracked)
    if (repo.root / ".gitmodules").is_file():
        staged = git.names(repo.root, "ls-files", "-z", "--stage")
        found |= {row.partition("\t")[2] for row in staged if row.startswith("160000 ")}
    return sorted(folder for folder in found if at(repo, folder))


def is_submodule(repo: Repo, inner: Repo) -> bool:
    return inner.git_dir.is_relative_to(repo.common_dir)
