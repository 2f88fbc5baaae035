"""`.agent-context.yaml`: a worktree's agent, and what it may write and read."""

import functools
import os
from collections.abc import Generator, Iterable
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Literal

import msgspec

from . import documents, files, paths, yamlio
from .documents import Document
from .errors import StewardError
from .repo import CONTEXT_FILE, Repo
lazy from . import git, locks, yaml_editing
lazy from .journal.writer import record

Clearance = Literal["public", "internal", "confidential", "secret"]
MEND = "A person can mend it with: steward agent scope --writable PATH"


class Context(Document, kw_only=True, dict=True):
    version: Literal[1] = 1
    base_commit: str | None = None
    agent_id: str = ""
    writable_paths: list[str]
    readable_paths: list[str] | None = None  # absent means everything
    clearance: Clearance = "internal"

    def __post_init__(self) -> None:
        for pattern in (*self.writable_paths, *(self.readable_paths or ())):
            if not pattern.strip() or ".." in paths.tidy(pattern).split("/") or pattern.startswith("~"):
                raise ValueError(f"{pattern!r} is not a path below the worktree root.")


def path_of(repo: Repo) -> Path:
    return repo.root / CONTEXT_FILE


def load(repo: Repo) -> Context:
    """The worktree's context as it is now. Treat it as read-only."""
    path = f"{repo.root}/{CONTEXT_FILE}"
    fingerprint = files.fingerprint(path)
    if fingerprint is None:
        raise StewardError(f"{path} is missing.", MEND)
    return _load(path, fingerprint)


def find(repo: Repo) -> Context | None:
    """Like `load`, but None where there is no file. A broken one is still an error."""
    return load(repo) if os.path.lexists(path_of(repo)) else None


def default_agent(repo: Repo) -> str:
    return "agent-1" if repo.root == repo.main else repo.root.name


def create(
    repo: Repo, writable: list[str], readable: list[str] | None = None, agent: str | None = None
) -> Context:
    """Give a worktree its context file, and see that git ignores it."""
    context = Context(
        base_commit=git.commit_of(repo.root, "HEAD"),
        agent_id=agent or default_agent(repo),
        writable_paths=writable,
        readable_paths=readable,
    )
    exclude_from_git(repo, f"/{CONTEXT_FILE}")
    save(repo, context)
    return context


def create_once(repo: Repo, writable: list[str]) -> None:
    """Give a new clone or worktree its context file. One that was deleted is not made again."""
    if not marker_of(repo).exists():
        with _locked(repo):
            if not os.path.lexists(path_of(repo)) and not marker_of(repo).exists():
                create(repo, writable)
            marker_of(repo).touch()


def update(repo: Repo, **changes: object) -> Context:
    """Change some fields, safely against another change at the same moment."""
    with editing(repo) as context:
        for name, value in changes.items():
            setattr(context, name, value)
    return context


@contextmanager
def editing(repo: Repo) -> Generator[Context]:
    """A private copy of the context, saved on leaving."""
    with _locked(repo):
        context = documents.load(path_of(repo), Context)
        yield context
        save(repo, context)


def save(repo: Repo, context: Context) -> None:
    fields = {name: value for name, value in msgspec.to_builtins(context).items() if value is not None}
    documents.convert(fields, Context)
    files.write_atomic(path_of(repo), _rewritten(path_of(repo), fields))
    marker_of(repo).touch()
    record(repo, "context", worktree=str(repo.root), agent=context.agent_id, writable=context.writable_paths)


def from_user(repo: Repo, typed: Iterable[str], cwd: Path | None = None) -> list[str]:
    """Paths as typed on a command line, as patterns from the worktree root.

    In a subfolder, a path that exists there means that one, and any other is taken from the root.
    """
    patterns: list[str] = []
    for text in typed:
        text = text.strip().replace("\\", "/")
        here = cwd and text and not os.path.isabs(text) and os.path.lexists(cwd / paths.literal_part(text))
        start = cwd if cwd and here and paths.relative(cwd.as_posix(), repo.root.as_posix()) else repo.root
        full = paths.resolve(os.path.expanduser(text), str(start))
        inside = paths.relative(full, repo.root.as_posix())
        if inside is None or not text:
            raise StewardError(f"{text!r} is not a path in {repo.root}.", "Give a path below that folder.")
        is_folder = text.endswith("/") or os.path.isdir(full)
        patterns.append((f"{inside}/" if is_folder else inside) if inside else ".")
    return list(dict.fromkeys(patterns))


def exclude_from_git(repo: Repo, pattern: str) -> None:
    """Have git ignore `pattern` in every worktree of this clone, with no file to commit."""
    exclude = repo.common_dir / "info" / "exclude"
    old = exclude.read_bytes() if exclude.exists() else b""
    if pattern.encode() not in old.splitlines():
        separator = b"\n" if old and not old.endswith(b"\n") else b""
        files.write_atomic(exclude, old + separator + pattern.encode() + b"\n")


def _rewritten(path: Path, fields: dict[str, object]) -> str:
    """The file's text with these fields, keeping a person's comments if it can be read."""
    try:
        old = documents.as_meant(files.read_text(path))
        before = msgspec.to_builtins(documents.parse(old, str(path), Context))
    except StewardError:
        old, before = "", {}
    if "#" not in old:
        return yamlio.dump(fields)

    def change(document: dict[str, object]) -> None:
        for name, value in before.items():
            if name not in fields:
                document.pop(name, None)
            elif fields[name] != value:
                document[name] = fields[name]

    return yaml_editing.edited(old, change)


def marker_of(repo: Repo) -> Path:
    # In the worktree's own git folder, which git removes with it.
    return repo.git_dir / "steward-context-made"


def _locked(repo: Repo) -> AbstractContextManager[None]:
    return locks.locked(repo.ensure_state() / "context.lock")


@functools.lru_cache(maxsize=256)
def _load(path: str, fingerprint: object) -> Context:
    try:
        return documents.load(Path(path), Context)
    except StewardError as error:
        raise StewardError(str(error), MEND) from error
