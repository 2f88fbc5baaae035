"""Where a branch is to be found: in a worktree, as a local branch, or on a remote."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from .. import git, memos
from ..errors import StewardError
from ..repo import Repo
from . import naming

# The memo of a local branch that steward made only to hold a review of a remote one.
REVIEW_TIP = "manifest-review-tip"


class Place(NamedTuple):
    """Where the newest version of a branch is."""

    branch: str
    head: str
    worktree: Repo | None = None
    remote: str = ""  # set when it is a remote's version


class History:
    """The commits of all branches that the base lacks, to compare many branches without asking git each time."""

    def __init__(self, repo: Repo, base: str) -> None:
        lines = git.run(repo.root, "rev-list", "--parents", "--branches", "--remotes", "--not", base, "--")
        self._root, self._base = repo.root, base
        self.parents = {commit: parents for commit, *parents in map(str.split, lines.splitlines())}

    def is_ancestor(self, ancestor: str, commit: str) -> bool:
        """One that the base has counts as an ancestor: it holds nothing to review."""
        return ancestor not in self.parents or ancestor in self._ancestors(commit)

    def merge_base(self, commit: str) -> str:
        forks = [one for one in self._ancestors(commit) if one not in self.parents]
        return (
            forks[0] if len(forks) == 1 else git.ask(self._root, "merge-base", self._base, commit) or commit
        )

    def _ancestors(self, commit: str) -> set[str]:
        """Down to the first commits that the base has."""
        seen, pending = {commit}, [commit]
        for one in pending:
            pending += [parent for parent in self.parents.get(one, ()) if parent not in seen]
            seen.update(self.parents.get(one, ()))
        return seen


def heads(repo: Repo) -> dict[str, str]:
    """The commit of each local and remote branch, by its full ref."""
    listed = git.run(
        repo.root, "for-each-ref", "--format=%(refname) %(objectname)", "refs/heads", "refs/remotes"
    )
    return dict(line.split(" ") for line in listed.split("\n") if line)


def locate(repo: Repo, name: str | None) -> Place:
    """A branch by its name, by `remote/name`, or the one that is checked out."""
    if not (name := name or repo.branch()):
        raise StewardError("HEAD is detached.", "Name the branch.")
    known = heads(repo)
    refs = {ref: head for ref, head in known.items() if naming.short(ref) == name}
    if refs:
        worktree = next((one for one in repo.worktrees() if one.branch() == name), None)
        return newest(repo, name, refs, worktree, partial(git.is_ancestor, repo.root))
    if (ref := f"refs/remotes/{name}") in known and (branch := naming.short(ref)):
        return Place(branch, known[ref], remote=name.partition("/")[0])
    raise StewardError(
        f"There is no branch {name!r} here.", "Fetch it; `steward manifest list` shows those with a manifest."
    )


def newest(
    repo: Repo,
    branch: str,
    refs: dict[str, str],
    worktree: Repo | None,
    is_ancestor: Callable[[str, str], bool],
) -> Place:
    """The local branch, unless a remote's is ahead of it and nobody has it checked out."""
    local = refs.get(f"refs/heads/{branch}")
    remotes = sorted(
        (ref for ref in refs if ref.startswith("refs/remotes/")), key=lambda ref: "/origin/" not in ref
    )
    if local and (worktree or not remotes or refs[remotes[0]] == local):
        return Place(branch, local, worktree)
    theirs = Place(branch, refs[remotes[0]], remote=remotes[0].split("/")[2])
    if not local or is_ancestor(local, theirs.head):
        return theirs
    only_a_review = repo.state.exists() and memos.get(repo, REVIEW_TIP, branch) == local
    return theirs if only_a_review and not is_ancestor(theirs.head, local) else Place(branch, local)
