"""A request: anything that waits for a person."""

from typing import Any, Literal

from msgspec import Struct

from .. import clock

Kind = Literal["call", "breach", "run", "conflict"]
# closed: settled with no answer, as when an agent restores a breached file.
Status = Literal["pending", "approved", "rejected", "revoked", "expired", "closed"]
Reach = Literal["once", "session", "path"]


class Objection(Struct, frozen=True):
    """What one rule has against a call."""

    rule: str
    reason: str  # what was blocked, and what to do instead
    paths: tuple[str, ...] = ()  # from the worktree root, or absolute outside it; a folder ends in /
    reading: bool = False  # the paths are read, not written
    remind: bool = False  # only tell the agent, and let the call go on
    observe: bool = False  # only journal it
    ask: bool = False  # with no console attended, the host's own prompt may decide
    mark: str = ""  # which of the rule's patterns matched


class Request(Struct, kw_only=True):
    id: str = ""
    kind: Kind
    key: str  # what makes it distinct: there is one pending request for each
    subject: str
    rule: str = ""
    reason: str = ""
    time: str = ""
    expires: str | None = None
    status: Status = "pending"

    worktree: str = ""
    host: str = ""
    session: str = ""
    agent: str = ""
    tool: str = ""
    prompt: str = ""
    objections: list[Objection] = []
    held_until: str | None = None

    # What the steward must see to judge it. Dropped once the request is answered or has expired.
    detail: str = ""
    syntax: Literal["diff", "bash", "markdown", "yaml", "json", "text"] = "text"
    masked: bool = False  # secrets in the subject or detail were hidden
    data: dict[str, Any] = {}  # belongs to the kind's handler

    scope: Reach | None = None
    added_paths: list[str] = []  # what scope `path` put in the write or read set
    used: bool = False  # the call that was approved has run
    note: str = ""
    answered_by: str = ""
    answered_at: str | None = None

    @property
    def is_held(self) -> bool:
        return self.status == "pending" and (self.held_until or "") > clock.now()

    @property
    def paths(self) -> list[str]:
        return list(dict.fromkeys(path for objection in self.objections for path in objection.paths))
