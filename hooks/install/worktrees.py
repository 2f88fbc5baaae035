"""Making the hooks live in a linked worktree, with no change for git to show."""

from pathlib import Path

from ...core import context, git
from ...core.repo import Repo
from . import changes, layout
from .entries import hooks_part
from .hosts import Host
from .parts import Part

_IGNORE_NOTE = "# steward: a copy of the main checkout's hooks, for this worktree only."


class IgnoreFile(Part):
    """Hides one file, and itself, in one worktree. git's own exclude file is shared by all of them."""

    def __init__(self, hidden: Path) -> None:
        super().__init__(hidden.with_name(".gitignore"))
        self.lines = f"{_IGNORE_NOTE}\n/.gitignore\n/{hidden.name}\n"

    def added(self, text: str) -> str:
        return text if self.lines in text else self.lines + text

    def removed(self, text: str) -> str:
        return text.replace(self.lines, "")


def make_live(worktree: Repo) -> list[Path]:
    """Give a linked worktree the hooks of every host that the main checkout has. Returns the files written."""
    planned = plan(worktree, layout.installed_hosts(worktree.main))
    apply(worktree, planned)
    return [change.path for change in planned]


def plan(worktree: Repo, hosts: list[Host]) -> list[changes.Change]:
    planned: list[changes.Change] = []
    for host in hosts if worktree.root != worktree.main else ():
        name = host.local_settings or host.settings
        (change,) = changes.adding([hooks_part(worktree.root / name, host)])
        if change.action != "keep":
            planned.append(change)
            if not host.local_settings and not _is_tracked(worktree, change.path):
                planned += changes.adding([IgnoreFile(change.path)])
    return [change for change in planned if change.action != "keep"]


def apply(worktree: Repo, planned: list[changes.Change]) -> None:
    changes.apply(worktree, planned)
    for change in planned:
        if change.path.name.endswith(".local.json"):
            context.exclude_from_git(worktree, f"/{change.path.relative_to(worktree.root).as_posix()}")
        hide_if_tracked(worktree, change.path, hidden=True)


def parts_to_remove(worktree: Repo, host: Host) -> list[Part]:
    return [*layout.hook_parts(worktree.root, host), IgnoreFile(worktree.root / host.settings)]


def hide_if_tracked(worktree: Repo, path: Path, *, hidden: bool) -> None:
    if _is_tracked(worktree, path):
        git.run(
            worktree.root,
            "update-index",
            "--skip-worktree" if hidden else "--no-skip-worktree",
            "--",
            str(path),
        )


def _is_tracked(worktree: Repo, path: Path) -> bool:
    return bool(git.ask(worktree.root, "ls-files", "--", str(path)))
