"""Where things are in a hub and in a service. Light enough for the hook path."""

import os
import re
from pathlib import Path

from ... import clock, config, files
from ...errors import StewardError
from ...repo import Repo
from ...scope import STAGING
from .settings import HubSettings

WIKI = "wiki"
SIGNALS = "signals"
OUTPUTS = "outputs"
INGEST = f"{SIGNALS}/auto-ingest"
STAGED_SUFFIX = ".pending.yaml"


def is_hub(root: Path) -> bool:
    return os.path.isdir(root / WIKI) and os.path.isdir(root / SIGNALS)


def joined(repo: Repo) -> bool:
    return bool(config.load(repo).hub.url)


def membership(repo: Repo) -> HubSettings:
    settings = config.load(repo).hub
    if not settings.url and is_hub(repo.root):
        hint = "Run this in a service. Here, `steward hub digest` pulls and pushes."
        raise StewardError(f"{repo.root} is the hub itself.", hint)
    if not (settings.url and settings.service):
        raise StewardError(f"{repo.main} has joined no hub.", "Run `steward hub join HUB --service NAME`.")
    return settings


def folder(repo: Repo) -> Path:
    """What a service keeps about its hub, shared by all its worktrees."""
    return repo.state / "hub"


def clone(repo: Repo) -> Path:
    """steward's own clone of the hub. It is missing until the first pull."""
    return folder(repo) / "clone"


def wiki(repo: Repo) -> Path | None:
    """The hub's pages as this repository has them: its own, its clone's, or none."""
    if is_hub(repo.root):
        return repo.root / WIKI
    found = clone(repo) / WIKI
    return found if joined(repo) and os.path.isdir(found) else None


def lacks_clone(repo: Repo) -> bool:
    """True in a teammate's new clone of a service, until its first pull."""
    return joined(repo) and wiki(repo) is None


def pulled_at(repo: Repo) -> str | None:
    """When the clone last caught up with the hub."""
    found = files.fingerprint(folder(repo) / "pulled")
    return found and clock.stamp(found[2] / 1e9)


def signal_path(service: str, change: str) -> str:
    return f"{INGEST}/{service}/{change}.yaml"


def ack_path(service: str, change: str) -> str:
    return f"{INGEST}/{service}/.ack/{change}.done"


def hold_path(service: str, change: str) -> str:
    return f"{INGEST}/{service}/.held/{change}.held"


def signal_named(path: str) -> tuple[str, str] | None:
    """The service and the change, if `path` is where a signal belongs."""
    found = re.fullmatch(rf"{INGEST}/([^/.][^/]*)/([^/.][^/]*)\.yaml", path)
    return (found[1], found[2]) if found else None


def git_lock(repo: Repo) -> Path:
    """Held by whoever moves the hub's branch: in the service's clone, or in a checkout of the hub."""
    return folder(repo) / "git.lock"


def mirrors(repo: Repo) -> Path:
    return folder(repo) / "staged"


def staged_files(root: Path) -> list[Path]:
    return sorted((root / STAGING).glob(f"*{STAGED_SUFFIX}"))
