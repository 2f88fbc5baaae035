"""Telling "no blocks" from "no hooks": the sessions that steward heard, beside those that a host has recorded."""

import re
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from ...core import clock, sessions
from ..install.hosts import Host
from .finding import Findings, fail, ok, warn
from .site import Site, lookup, settings_in

HEARD_SECONDS = 30 * 86400
# Older sessions are history. A younger one may not have sent its first event yet.
OLDEST_SECONDS, YOUNGEST_SECONDS = 86400, 10
_CAUSES = {
    "claude": "It may have been started with --bare, --safe-mode, --settings or --setting-sources, or before init.",
    "codex": "It may have been started before its hooks were approved in /hooks.",
    "gemini": "It may have been started with --skip-trust, in a subfolder, or before init.",
}
_UUID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")


def check(site: Site, host: Host) -> Findings:
    started = site.repo.state.is_dir()
    heard = (
        [each for each in sessions.recent(site.repo, HEARD_SECONDS) if each.host == host.name]
        if started
        else []
    )
    latest = None if site.user else _latest_recorded(site, host)
    if latest and not any(each.id.startswith(latest[1]) for each in heard):
        message = f"{host.title}'s latest session here ({clock.age(clock.stamp(latest[0]))} ago) never called the hooks."
        yield fail(
            "sessions", message, f"{_CAUSES.get(host.name, '')} Start it again. {host.by_hand}".strip()
        )
    elif heard:
        yield ok("sessions", f"The hooks were last called {clock.age(max(each.seen for each in heard))} ago.")
    else:
        yield warn(
            "sessions", f"No session of {host.title} has called the hooks yet.", host.by_hand or "Start one."
        )


def _latest_recorded(site: Site, host: Host) -> tuple[float, str] | None:
    """When the host last wrote to a transcript here since the hooks were installed, and how its session's id starts."""
    found: list[tuple[float, str]] = []
    now = time.time()
    with suppress(OSError):
        installed = max(path.stat().st_mtime for path in site.hook_files(host)[:1])
        for transcript, session in _transcripts(site, host):
            status = transcript.stat()
            if (
                max(installed, now - OLDEST_SECONDS) < status.st_mtime
                and _first_written(transcript) < now - YOUNGEST_SECONDS
            ):
                found.append((status.st_mtime, session))
    return max(found, default=None)


def _transcripts(site: Site, host: Host) -> Iterator[tuple[Path, str]]:
    roots = [str(each.root) for each in site.repo.worktrees()]
    if host.name in ("claude", "qoder"):
        for root in roots:
            folder = host.home() / "projects" / re.sub(r"[^A-Za-z0-9]", "-", root)
            yield from ((path, path.stem) for path in folder.glob("*.jsonl") if _UUID.fullmatch(path.stem))
    elif host.name == "gemini":
        known = settings_in(host.home() / "projects.json")
        for name in filter(None, (lookup(known, "projects", root) for root in roots)):
            chats = (host.home() / "tmp" / str(name) / "chats").glob("session-*.jsonl")
            yield from ((path, path.stem.rpartition("-")[2]) for path in chats)
    elif host.name == "codex":
        for path in (host.home() / "sessions" / time.strftime("%Y/%m/%d")).glob("rollout-*.jsonl"):
            head = _head(path)
            if any(f'"cwd":"{root}"' in head for root in roots) and '"subagent"' not in head:
                yield path, path.stem[-36:]


def _first_written(transcript: Path) -> float:
    with suppress(ValueError):
        if began := re.search(r'"(?:timestamp|startTime)":"([^"]+)"', _head(transcript)):
            return clock.epoch(began[1])
    return transcript.stat().st_mtime


def _head(path: Path) -> str:
    with open(path, "rb") as file:
        return file.read(4096).decode(errors="replace")
