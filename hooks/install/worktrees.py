"""Making the hooks live in a linked worktree, with no change for git to show."""

from pathlib import Path

from ...core import context, git
from ...core.repo import Repo
from . import changes, layout
from .entries import hooks_part
from .hosts import Host
from .parts import Lines, Part

_IGNORE_NOTE = "# steward: a copy of the main checkout's hooks, for this worktree only."


def make_live(worktree: Repo) -> list[Path]:
    """Give a linked worktree the hooks of every host that the main checkout has. Returns the files written."""
    is_main = worktree.root == worktree.main
    planned = plan(worktree, [] if is_main else layout.installed_hosts(worktree.main))
    apply(worktree, planned)
    return [change.path for change in planned]


def plan(worktree: Repo, hosts: list[Host]) -> list[changes.Change]:
    planned: list[changes.Change] = []
    for host in hosts:
        name = host.local_settings or host.settings
        (change,) = changes.adding([hooks_part(worktree.root / name, host)])
        if change.action != "keep":
            planned.append(change)
            if not host.local_settings and not _is_tracked(worktree, change.path):
                planned += changes.adding([_ignoring(change.path)])
    return [change for change in planned if change.action != "keep"]


def apply(worktree: Repo, planned: list[changes.Change]) -> None:
    changes.apply(worktree, planned)
    for change in planned:
        if change.path.name.endswith(".local.json"):
            context.exclude_from_git(worktree, f"/{change.path.relative_to(worktree.root).as_posix()}")
        hide_if_tracked(worktree, change.path, hidden=True)


def parts_to_remove(worktree: Repo, host: Host) -> list[Part]:
    return [*layout.hook_parts(worktree.root, host), _ignoring(worktree.root / host.settings)]


def hide_if_tracked(worktree: Repo, path: Path, *, hidden: bool) -> None:
    if _is_tracked(worktree, path):
        git.run(
            worktree.root,
            "update-index",
            "--skip-worktree" if hidden else "--no-skip-worktree",
            "--",
            str(path),
        )


def _ignoring(hidden: Path) -> Part:
    """Hides one file, and itself, in one worktree. git's own exclude file is shared by all of them."""
    return Lines(hidden.with_name(".gitignore"), f"{_IGNORE_NOTE}\n/.gitignore\n/{hidden.name}\n")


def _is_tracked(worktree: Repo, path: Path) -> bool:
    return bool(git.ask(worktree.root, "ls-files", "--", str(path)))
