"""A run's key: `<producer>:<owner>/<repo>:<pr-number-or-queue>:<head-sha-or-snapshot>:<mode>`."""

import hashlib
import re
from typing import Any, NamedTuple

import msgspec

SHAPE = "<producer>:<owner>/<repo>:<pr-number-or-queue>:<head-sha-or-snapshot>:<mode>"
# Only the version may hold colons, as a snapshot's time does.
PATTERN = r"^([^:\s]+):([^:/]+(?:/[^:/]+)+):([^:\s]+):(\S+):([^:\s]+)$"
LENGTH_LIMIT = 1000


class Key(NamedTuple):
    producer: str
    project: str  # owner/repo; on GitLab the owner may have subgroups
    subject: str  # a pull request's number, `queue`, or a branch
    version: str
    mode: str

    def __str__(self) -> str:
        return ":".join(self)

    @property
    def scope(self) -> dict[str, Any]:
        owner, _, name = self.project.rpartition("/")
        return {"owner": owner, "repo": name}

    @property
    def commit(self) -> str:
        """The start of the head's SHA, or nothing if the version is a snapshot."""
        found = re.match(r"[0-9a-f]{7,64}(?![^-+._])", self.version.lower())
        return found[0] if found and self.subject != "queue" else ""


def parse(text: str) -> Key | None:
    found = len(text) <= LENGTH_LIMIT and text.isprintable() and re.fullmatch(PATTERN, text)
    return Key(*found.groups()) if found else None


def of(text: str) -> Key:
    """The parts of a key that is known to be well formed."""
    key = parse(text)
    assert key, text
    return key


def part(name: str) -> str:
    """A folder's or branch's name as it can stand in a key."""
    return "".join("_" if each in ": " or not each.isprintable() else each for each in name[:300]) or "_"


def digest(*inputs: object) -> str:
    return hashlib.sha256(msgspec.msgpack.encode(inputs, enc_hook=str, order="sorted")).hexdigest()[:8]


def same_commit(one: str, other: str) -> bool:
    """Whether two SHAs, either of which may be shortened, name one commit."""
    return bool(one and other) and (one.startswith(other) or other.startswith(one))
