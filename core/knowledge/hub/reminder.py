"""Reminding an agent, once a branch, to give back what it learned. Light enough for the hook path."""

from collections.abc import Iterable

from ... import config, memos
from ...repo import Repo
from . import layout
lazy from . import background, staging

TEXT = (
    "This branch changes code, and the hub has not heard what you learned. Describe new or changed entities, "
    "modules, decisions and terms in YAML (the steward-dev skill has the template), and send it with "
    "`steward hub push CHANGE --file FILE`. If there is nothing to share, go on."
)
_TOPIC = "backflow-reminded"
_PROSE = (".md", ".markdown", ".mdx", ".txt", ".rst", ".adoc")


def at_finish(repo: Repo, changed_paths: Iterable[str]) -> str:
    rescue(repo)
    return take(repo, changed_paths)


def is_due(repo: Repo) -> bool:
    settings = config.load(repo)
    return (
        bool(settings.hub.url)
        and settings.mode("backflow") != "off"
        and not memos.get(repo, _TOPIC, _key(repo))
    )


def take(repo: Repo, changed_paths: Iterable[str]) -> str:
    """The reminder, if this branch changed code and has had neither it nor backflow of its own."""
    owed = is_due(repo) and any(map(is_code, changed_paths))
    return TEXT if owed and memos.first_time(repo, _TOPIC, _key(repo)) else ""


def settle(repo: Repo) -> None:
    """The branch has given backflow."""
    memos.first_time(repo, _TOPIC, _key(repo))


def rescue(repo: Repo) -> None:
    """Mirror what a sandboxed agent staged, so that it outlives the worktree, and start sending it."""
    if layout.joined(repo) and layout.staged_files(repo.root):
        staging.gather(repo)
        background.start(repo)


def is_code(path: str) -> bool:
    return not (path.startswith((".", "docs/")) or path.lower().endswith(_PROSE))


def _key(repo: Repo) -> str:
    return repo.branch() or str(repo.root)
