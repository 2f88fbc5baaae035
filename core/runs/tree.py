"""The files that checks look at, and what they are compared with."""

import hashlib
import os
from pathlib import Path

from msgspec import Struct

from .. import config as configs
from .. import git
from .. import repo as repos
from ..config import Config
from ..errors import StewardError
from ..repo import Repo
from . import keys, remote


class Approval(Struct, frozen=True):
    """A reviewer's standing verdict on the forge, given for the tree's head."""

    user: str
    approved: bool  # otherwise changes were requested
    time: str
    evidence: str = ""  # its id in the ledger


class Tree(Struct, kw_only=True):
    root: Path
    repo: Repo  # where the run is stored; for a folder outside git, the user's own state
    config: Config  # the base's where there is a base, so that a branch cannot loosen what judges it
    project: str  # owner/repo, or local/<folder>
    branch: str | None = None
    head: str | None = None
    base_ref: str | None = None
    base: str | None = None  # the commit at the tip of the base
    uncommitted: str = ""  # a digest of what differs from the head; empty in a clean tree
    folder: str = ""  # set when the subject is a folder rather than a branch
    may_run: bool = True  # False for a pull request whose code nobody asked to run
    approvals: list[Approval] | None = None  # None where no forge was asked

    @property
    def scope(self) -> str:
        """What evidence gathered here holds for."""
        if not self.head:
            return f"folder:{self.root.name}"
        return f"head:{self.head[:12]}{'+uncommitted' if self.uncommitted else ''}"


def of_worktree(repo: Repo, base: str | None = None, *, needs_base: bool = True) -> Tree:
    """A worktree as it is now. Without `needs_base` a missing base is no error, and `base` stays None."""
    local = configs.load(repo)
    try:
        base_ref = git.base_ref(repo.root, base or local.base_branch)
    except StewardError:
        if needs_base or base:
            raise
        base_ref = None
    base_commit = git.commit_of(repo.root, base_ref) if base_ref else None
    return Tree(
        root=repo.root,
        repo=repo,
        config=configs.at_commit(repo, base_commit) if base_commit else local,
        project=_project(repo, local),
        branch=repo.branch(),
        head=git.commit_of(repo.root, "HEAD"),
        base_ref=base_ref,
        base=base_commit,
        uncommitted=_uncommitted(repo.root),
    )


def of_folder(folder: Path, home: Repo | None = None) -> Tree:
    """Any folder, with no base and no look at its content. The run is kept in `home`, else its repository."""
    folder = folder.resolve()
    around = repos.find(folder)
    repo = home or around
    config = configs.load(repo) if repo else configs.DEFAULTS
    return Tree(
        root=folder,
        repo=repo or repos.for_user(),
        config=config,
        project=_project(around, config) if around else f"local/{keys.part(folder.name)}",
        branch=around.branch() if around else None,
        head=git.commit_of(folder, "HEAD") if around else None,
        folder=os.fsencode(folder).decode(errors="replace"),
        may_run=False,
    )


def _project(repo: Repo, config: Config) -> str:
    found = remote.find(repo.root, config.runs.remote)
    return keys.part(found.path if found else f"local/{repo.main.name}")


def _uncommitted(root: Path) -> str:
    paths = sorted(git.uncommitted(root))
    return keys.digest([(os.fsencode(path), _content(root / path)) for path in paths]) if paths else ""


def _content(path: Path) -> bytes:
    try:
        if path.is_symlink():
            return os.fsencode(os.readlink(path))
        if path.is_file():
            with open(path, "rb") as file:
                return hashlib.file_digest(file, "sha256").digest()
    except OSError:
        return b"unreadable"
    return b""
