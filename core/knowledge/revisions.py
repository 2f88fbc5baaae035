"""An entry's revision is its file's git blob hash. A change must start from the latest one."""

import os
from pathlib import Path

from .. import config, git
from ..errors import RevisionConflict, StewardError
from ..repo import Repo
from .filenames import KNOWLEDGE_FOLDER
from .hub import layout

FETCH_SECONDS = 10
_REREAD = "Read the entry again, and make your change to that text."


def of(path: Path, data: bytes) -> str:
    """The hash that git gives this content at this path, with its line-ending rules and hash function."""
    return git.run(path.parent, "hash-object", "--stdin", f"--path={path.name}", stdin=data)


def of_knowledge(repo: Repo) -> str | None:
    """What the knowledge base stands at: the hub's commit, else the last commit to the repository's own entries."""
    if (wiki := layout.wiki(repo)) and (head := git.commit_of(wiki, "HEAD")):
        return head
    return git.ask(repo.root, "log", "-1", "--format=%H", "--", KNOWLEDGE_FOLDER) or None


def changed_here(repo: Repo, path: str, current: str) -> RevisionConflict:
    """The conflict for a file in the worktree that is no longer what its reader saw."""
    committed = _blob(repo, "HEAD", path) == current
    by = f"commit {_last_commit(repo, 'HEAD', path)}" if committed else "an edit that is not committed yet"
    return RevisionConflict(f"{path} was changed by {by}. Its current revision is {current}.", _REREAD)


def changed_on_base(repo: Repo, path: str, current: str, *, fetch: bool = False) -> RevisionConflict | None:
    """The conflict, if the base branch has a version of the file that this branch has never had."""
    try:
        branch = git.base_ref(repo.root, config.load(repo).base_branch).removeprefix("origin/")
    except StewardError:
        return None
    if fetch:
        _fetch(repo, branch)
    for base in (branch, f"origin/{branch}"):
        fork = git.ask(repo.root, "merge-base", "--end-of-options", "HEAD", base)
        theirs = fork and _blob(repo, base, path)
        if not fork or theirs in (current, _blob(repo, fork, path)):
            continue
        # After a squash merge the base holds a version of our own.
        if theirs and git.ask(repo.root, "log", "-1", f"--find-object={theirs}", f"{fork}..HEAD"):
            continue
        now = f"Its current revision is {theirs}." if theirs else "It is deleted there."
        return RevisionConflict(
            f"{path} was changed on {base} by commit {_last_commit(repo, base, path)}. {now}",
            f"Rebase on {base}. {_REREAD}",
        )
    return None


def tracked_path(repo: Repo, file: Path) -> str:
    """The name that git has for a page, which may be reached through a link."""
    return Path(os.path.relpath(file.resolve(), repo.root)).as_posix()


def _fetch(repo: Repo, branch: str) -> None:
    if git.commit_of(repo.root, f"refs/remotes/origin/{branch}"):
        try:
            refspec = f"+refs/heads/{branch}:refs/remotes/origin/{branch}"
            git.call(repo.root, "fetch", "--quiet", "--no-tags", "origin", refspec, timeout=FETCH_SECONDS)
        except git.GitError:
            return  # offline, the last fetch is the best that is known


def _blob(repo: Repo, ref: str, path: str) -> str | None:
    return git.ask(repo.root, "rev-parse", "--verify", "--quiet", "--end-of-options", f"{ref}:{path}")


def _last_commit(repo: Repo, ref: str, path: str) -> str:
    # Not its subject, which may speak of entries above the reader's clearance.
    return git.run(repo.root, "log", "-1", "--format=%H (%an, %as)", ref, "--", f":(literal){path}")
