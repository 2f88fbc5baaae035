"""Whether a host has been told to trust the project and its hooks."""

import hashlib
import json
import os
import re
from collections.abc import Callable
from pathlib import Path

from ..install.entries import Entry
from ..install.hosts import GEMINI_SUBFOLDERS, Host
from ..install.layout import has_hooks
from . import declared
from .finding import Findings, fail, ok, warn
from .site import Site, lookup, settings_in


def check(site: Site, host: Host) -> Findings:
    if host.name in _CHECKS:
        yield from _CHECKS[host.name](site, host)


def codex_hash(entry: Entry) -> str:
    """What Codex stores when a person approves a hook, and compares before each run."""
    handler = {
        "type": "command",
        "command": entry.command,
        "timeout": entry.handler.get("timeout"),
        "async": False,
    }
    identity = json.dumps(
        {"event_name": _snake(entry.event), "hooks": [handler]},
        sort_keys=True,
        separators=(",", ":"),
        ensure_ascii=False,
    )
    return f"sha256:{hashlib.sha256(identity.encode()).hexdigest()}"


def codex_key(path: Path, entry: Entry) -> str:
    return f"{path}:{_snake(entry.event)}:{entry.place[0]}:{entry.place[1]}"


def _codex(site: Site, host: Host) -> Findings:
    own = host.home() / "config.toml"
    if not own.exists():
        yield warn("trust", "Codex has not been told to trust this project or its hooks.", host.by_hand)
        return
    settings = settings_in(own)
    trusted = site.user or lookup(settings, "projects", str(site.repo.main), "trust_level") == "trusted"
    if not trusted:
        yield fail("trust", "Codex does not trust this project, so it skips its hooks.", host.by_hand)
    path = site.hook_files(host)[0]
    problems: dict[str, list[str]] = {}
    for entry in (each for each in declared.entries_in(path, host) if each.is_ours):
        state = lookup(settings, "hooks", "state", codex_key(path, entry))
        if lookup(state, "enabled") is False:
            problems.setdefault("are disabled", []).append(entry.event)
        elif not (approved := lookup(state, "trusted_hash")):
            problems.setdefault("are not trusted yet", []).append(entry.event)
        elif approved != codex_hash(entry):
            problems.setdefault("have changed since they were trusted", []).append(entry.event)
    for problem, events in problems.items():
        message = f"Codex skips hooks that {problem}: {', '.join(events)}."
        yield fail("trust", message, "Start Codex here, and approve and enable them in /hooks.")
    if trusted and not problems:
        yield ok("trust", "Codex trusts the project and the hooks.")


def _claude(site: Site, host: Host) -> Findings:
    own = Path(os.environ.get(host.home_variable) or Path.home()) / ".claude.json"
    if not site.user and own.exists():
        projects = settings_in(own).get("projects")
        if not any(lookup(projects, folder, "hasTrustDialogAccepted") for folder in _folders(site)):
            yield warn(
                "trust",
                "Claude Code does not trust this folder yet, and runs no hook until it does.",
                host.by_hand,
            )


def _qoder(site: Site, host: Host) -> Findings:
    layers = [settings_in(path) for path in host.user_files() if path.exists()]
    if (
        site.user
        or not layers
        or any(lookup(each, "security", "folderTrust", "enabled") is False for each in layers)
    ):
        return
    listed = [
        lookup(each, "permissions", key)
        for each in layers
        for key in ("trustDirectories", "additionalDirectories")
    ]
    if not _is_listed(site, *listed):
        yield warn(
            "trust", "Qoder's CLI does not trust this folder, so it skips the project's hooks.", host.by_hand
        )


def _gemini(site: Site, host: Host) -> Findings:
    if site.user:
        return
    if not any(map(has_hooks, host.user_files())):
        yield warn(
            "subfolders", "Gemini loads a project's hooks only when it starts in the root.", GEMINI_SUBFOLDERS
        )
    unchecked = lookup(settings_in(host.user_files()[0]), "security", "folderTrust", "enabled") is False
    if unchecked or os.environ.get("GEMINI_CLI_TRUST_WORKSPACE") == "true" or not host.home().exists():
        return
    rules = {
        str(Path(folder).parent if level == "TRUST_PARENT" else Path(folder)): level
        for folder, level in settings_in(host.home() / "trustedFolders.json").items()
    }
    nearest = next((rules[folder] for folder in _folders(site) if folder in rules), None)
    if nearest in (None, "DO_NOT_TRUST"):
        message = "Gemini does not trust this folder, so it skips the project's hooks, as it does under --skip-trust."
        yield (fail if nearest else warn)("trust", message, "Trust it with /permissions in Gemini.")


def _copilot(site: Site, host: Host) -> Findings:
    layers = [settings_in(host.home() / name) for name in ("config.json", "settings.json")]
    listed = [each.get(key) for each in layers for key in ("trustedFolders", "trusted_folders")]
    if not site.user and any(layers) and not _is_listed(site, *listed):
        yield warn(
            "trust", "Copilot CLI does not trust this folder, so it skips the project's hooks.", host.by_hand
        )


def _is_listed(site: Site, *lists: object) -> bool:
    named = {
        os.path.realpath(os.path.expanduser(str(folder)))
        for each in lists
        if isinstance(each, list)
        for folder in each
    }
    return not named.isdisjoint(_folders(site))


def _folders(site: Site) -> list[str]:
    """The project's folder and those above it, nearest first."""
    return [str(folder) for folder in (site.repo.main, *site.repo.main.parents)]


def _snake(event: str) -> str:
    return re.sub(r"(?<=.)([A-Z])", r"_\1", event).lower()


_CHECKS: dict[str, Callable[[Site, Host], Findings]] = {
    "claude": _claude,
    "qoder": _qoder,
    "codex": _codex,
    "gemini": _gemini,
    "copilot": _copilot,
}
