"""Everything that a rule may look at while it judges one event."""

from collections.abc import Callable, Hashable
from typing import Any

from ..core import context, paths, scope
from ..core.config import Config
from ..core.context import Context
from ..core.errors import StewardError
from ..core.releases.request import Objection
from ..core.repo import Repo
from ..core.scope import Scope
from .call import Call
from .effects import Effects
lazy from ..core import store
lazy from ..core.sessions import Session
lazy from .trail import Trail


class Scene:
    __slots__ = (
        "call",
        "config",
        "context",
        "context_error",
        "effects",
        "facts",
        "from_store",
        "released",
        "repo",
        "resident",
        "root",
        "session",
        "trail",
    )

    def __init__(
        self, call: Call, effects: Effects, repo: Repo, config: Config, session: Session | None = None
    ) -> None:
        self.call = call
        # The session's worktree, wherever `cd` has taken the agent since.
        self.repo = repo
        self.root = repo.root.as_posix()
        self.config = config
        # None where the host gave no session id, and when a call is only explained or replayed.
        self.session = session
        # Whether this process stays to see the events that follow.
        self.resident = False
        # The engine's copies of what is in the store: see `stored`.
        self.from_store: dict[Any, Any] | None = None
        # The session's latest calls, where they are known.
        self.trail: Trail | None = None
        # Objections that the steward lifted, or that the host's own prompt is about to.
        self.released: list[Objection] = []
        # What rules add to the event's journal record. It is stored as it is, so it holds no secret.
        self.facts: dict[str, object] = {}
        self.renew(effects)

    @classmethod
    def empty(cls, repo: Repo, config: Config) -> Scene:
        """A worktree's scene with no call in it yet."""
        return cls(Call(host="", event="Other", cwd=str(repo.root)), Effects(), repo, config)

    def renew(self, effects: Effects) -> None:
        """Look at the worktree's context as it is now."""
        # After a call these are the effects that were found before it.
        self.effects = effects
        self.context: Context | None = None
        self.context_error = ""
        try:
            self.context = context.load(self.repo)
        except StewardError as error:
            self.context_error = str(error)

    @property
    def agent(self) -> str:
        return (self.context and self.context.agent_id) or context.default_agent(self.repo)

    @property
    def scope(self) -> Scope | None:
        """The write and read set, or None while the context file is missing or broken."""
        return self.context and scope.of(self.repo, self.config, self.context)

    def stored[T](self, read: Callable[..., T], *arguments: Hashable) -> T:
        """`read(repo, *arguments)`, asked of the store again only after the journal has told of a change."""
        if self.from_store is None:
            return read(self.repo, *arguments)
        key = read, self.root, arguments
        if key not in self.from_store:
            store.settle(self.repo)
            self.from_store[key] = read(self.repo, *arguments)
        return self.from_store[key]

    def inside(self, path: str) -> str | None:
        """An effect's path from the worktree root, or None if it lies outside."""
        found = paths.relative(path, self.root)
        if found is None and paths.ignores_case(self.repo.root):
            return paths.relative(paths.fold(path), paths.fold(self.root))
        return found

    def shown(self, path: str) -> str:
        """An effect's path as messages and objections give it."""
        found = self.inside(path)
        return path if found is None else found or "."
