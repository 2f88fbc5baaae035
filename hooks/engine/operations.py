"""The little that the engine does besides judging: report on itself, and record for an agent's commands."""

import os

import msgspec

from ...core.errors import StewardError
from ...core.journal.writer import record
from . import payloads
from .dispatch import Engine

# Records of these kinds decide things, so only steward's own processes outside a mount write them.
_RESERVED_KINDS = (
    "decision",
    "result",
    "event",
    "request",
    "session",
    "context",
    "notice",
    "prune",
    "review",
)
_RESERVED_FIELDS = ("v", "seq", "time", "prev", "hash")


def perform(engine: Engine, operation: str, payload: bytes) -> str:
    if operation == "status":
        return _encoded({"pid": os.getpid(), "started": engine.started, "calls": engine.calls})
    if operation != "record":
        raise StewardError(f"The engine has no operation {operation!r}.")
    fields = payloads.parse(payload)
    kind = fields.pop("kind", None)
    if not isinstance(kind, str) or kind in _RESERVED_KINDS:
        raise StewardError(f"A record of kind {kind!r} cannot be made from inside `steward agent run`.")
    kept = {name: value for name, value in fields.items() if name not in _RESERVED_FIELDS}
    return _encoded(record(engine.repo, kind, **kept | {"relayed": True}))


def _encoded(value: object) -> str:
    return msgspec.json.encode(value).decode()
