"""steward's entries among the hooks in a host's settings."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from ..call import Event
from . import command
from .hosts import Host
from .parts import JsonPart, Part, Settings, WholeFile

# A tool call may be held for an answer. Codex allows no more than 3 s at the end of a session.
TIMEOUT_SECONDS: dict[Event, int] = {"PreToolUse": 600, "SessionEnd": 3}
USUAL_TIMEOUT_SECONDS = 30


class Entry(NamedTuple):
    """One declared hook, steward's or another's."""

    event: str  # the host's own name for it
    handler: Settings
    matcher: object
    place: tuple[int, int]  # of its group in the event's list, and of itself in the group

    @property
    def command(self) -> str:
        found = self.handler.get("command") or self.handler.get("bash")
        return found if isinstance(found, str) else ""

    @property
    def is_ours(self) -> bool:
        return command.is_ours(self.command)


def declared(settings: Settings) -> Iterator[Entry]:
    """Every hook in a settings file, whether its host nests them in groups or not."""
    hooks = settings.get("hooks")
    for event, groups in hooks.items() if isinstance(hooks, dict) else ():
        for group_index, group in enumerate(groups if isinstance(groups, list) else ()):
            for index, handler in enumerate(_handlers(group)):
                if isinstance(handler, dict):
                    yield Entry(event, handler, group.get("matcher"), (group_index, index))


class HookEntries(JsonPart):
    def __init__(self, path: Path, host: Host, *, user: bool = False) -> None:
        super().__init__(path, comments=host.comments)
        self.host = host
        self.user = user

    def handler(self, event: Event) -> Settings:
        return {
            "type": "command",
            **({"name": "steward"} if self.host.name == "gemini" else {}),  # shown instead of the command
            "command": command.line(self.host, event, user=self.user),
            "timeout": TIMEOUT_SECONDS.get(event, USUAL_TIMEOUT_SECONDS) * self.host.timeout_unit,
            **(self.host.fail_closed if event == "PreToolUse" else {}),
        }

    def add(self, settings: Settings) -> None:
        if self.host.versioned:
            settings.setdefault("version", 1)
        hooks = self.section(settings, "hooks", dict)
        _remove_from(hooks, [name for name in hooks if name not in self.host.events])
        for name, event in self.host.events.items():
            groups = self.section(hooks, name, list)
            # An old entry is replaced where it stands, since Codex trusts each hook by its place.
            ours = (index for index, group in enumerate(groups) if not _without_ours([group]))
            place = next(ours, len(groups))
            wanted = self.handler(event) if self.host.shape == "flat" else {"hooks": [self.handler(event)]}
            hooks[name] = [*_without_ours(groups[:place]), wanted, *_without_ours(groups[place:])]

    def remove(self, settings: Settings) -> None:
        if isinstance(hooks := settings.get("hooks"), dict) and hooks:
            _remove_from(hooks, list(hooks))
            if not hooks:
                del settings["hooks"]


def hooks_part(path: Path, host: Host, *, user: bool = False) -> Part:
    return (
        WholeFile(path, plugin(host, user=user))
        if host.shape == "plugin"
        else HookEntries(path, host, user=user)
    )


def plugin(host: Host, *, user: bool = False) -> str:
    _, *arguments = command.argv(host, "PreToolUse", user=user)
    source = Path(__file__).with_name("opencode.js").read_text("utf-8")
    source = source.replace("/* user */ false", json.dumps(user))
    return source.replace("/* arguments */ []", json.dumps(arguments, indent=2))


def _remove_from(hooks: Settings, events: list[str]) -> None:
    for event in events:
        if isinstance(hooks[event], list) and hooks[event]:
            hooks[event] = _without_ours(hooks[event])
            if not hooks[event]:
                del hooks[event]


def _without_ours(groups: list[Any]) -> list[Any]:
    kept = []
    for group in groups:
        handlers = _handlers(group)
        others = [
            each
            for each in handlers
            if not (isinstance(each, dict) and Entry("", each, None, (0, 0)).is_ours)
        ]
        if len(others) == len(handlers):
            kept.append(group)
        elif others:
            kept.append({**group, "hooks": others})
    return kept


def _handlers(group: object) -> list[Any]:
    if not isinstance(group, dict):
        return []
    return group["hooks"] if isinstance(group.get("hooks"), list) else [group]
