"""Where a worktree, its main checkout and steward's state are. Found without starting git."""

import functools
import os
from pathlib import Path

from msgspec import Struct

from .errors import StewardError
lazy from . import git

CONFIG_FILE = ".steward/config.yaml"
LAUNCHER_FILE = ".steward/hook"
CONTEXT_FILE = ".agent-context.yaml"


class Repo(Struct, frozen=True, cache_hash=True):
    """One worktree of a clone. Every path is absolute, with links resolved."""

    root: Path
    main: Path  # the main checkout, whose config and launcher all worktrees use
    git_dir: Path  # this worktree's own: HEAD, index
    common_dir: Path  # shared by all worktrees: refs, objects, config
    state: Path

    def ensure_state(self) -> Path:
        """The state folder, made private if it is new."""
        # Only the home folder's stand-in may lack its parent: a repository that is gone must stay gone.
        self.state.mkdir(mode=0o700, parents=self.common_dir.name == ".steward", exist_ok=True)
        return self.state

    def branch(self) -> str | None:
        """The branch that is checked out, or None when HEAD is detached."""
        head = _first_line(self.git_dir / "HEAD")
        if head == "ref: refs/heads/.invalid":  # the reftable format keeps HEAD elsewhere
            return git.ask(self.root, "symbolic-ref", "--quiet", "--short", "HEAD")
        return head.removeprefix("ref: refs/heads/") if head.startswith("ref: refs/heads/") else None

    def worktrees(self) -> list[Repo]:
        """Every worktree of the clone that still exists, the main checkout first."""
        roots = [self.main]
        for link in sorted((self.common_dir / "worktrees").glob("*/gitdir")):
            roots.append((link.parent / _first_line(link)).resolve().parent)
        found = (at(root) for root in dict.fromkeys(roots))
        return [repo for repo in found if repo and repo.common_dir == self.common_dir]


def at(root: Path) -> Repo | None:
    """The worktree whose top folder is exactly `root`."""
    git_dir = root / ".git"
    if os.path.isfile(git_dir):
        git_dir = root / _first_line(git_dir).removeprefix("gitdir: ")
    if not os.path.isfile(git_dir / "HEAD"):
        return None
    git_dir = git_dir.resolve()
    common_dir = (git_dir / _first_line(git_dir / "commondir")).resolve()
    main = root if common_dir == git_dir else _main_checkout(common_dir) or root
    return _interned(Repo(root, main, git_dir, common_dir, common_dir / "steward"))


def find(start: Path | str) -> Repo | None:
    """The worktree that holds `start`, if any."""
    folder = Path(os.path.realpath(start))
    return next(filter(None, map(at, (folder, *folder.parents))), None)


def require(start: Path | str) -> Repo:
    if repo := find(start):
        return repo
    raise StewardError(f"{os.path.abspath(start)} is not in a git repository.", "Go to one, or give -C DIR.")


def for_user() -> Repo:
    """The home folder standing in for a repository, for hooks that `init --user` installs."""
    home = Path.home().resolve()
    folder = home / ".steward"
    return Repo(home, home, folder, folder, folder / "state")


def _main_checkout(common_dir: Path) -> Path | None:
    """A bare clone has none of its own, so the checkout that steward was first used in stands in."""
    if common_dir.name == ".git":
        return common_dir.parent
    noted = _first_line(common_dir / "steward" / "main")
    main = (common_dir / noted).resolve()
    return main if noted and (main / ".git").exists() else None


@functools.lru_cache(maxsize=256)
def _interned(repo: Repo) -> Repo:
    """One object for each worktree, which the many caches that it keys then find without comparing paths."""
    return repo


def _first_line(path: Path) -> str:
    try:
        return os.fsdecode(path.read_bytes()).partition("\n")[0].strip()
    except OSError:
        return ""
