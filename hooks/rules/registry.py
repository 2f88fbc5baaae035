"""Which rules there are, and which of them a config turns on."""

import importlib
from collections.abc import Iterable
from functools import cached_property
from typing import cast, get_args

from ...core.config import Config, RuleName
from ..call import Event
from .rule import Rule

# The modules that make up each rule, in the order of their reasons. Those of a rule that is off are not imported.
MODULES: dict[RuleName | None, tuple[str, ...]] = {
    "self": ("self_protection",),
    "write-set": ("write_set",),
    "worktree": ("worktree",),
    "lease": ("lease",),
    "destructive": ("destructive",),
    "secrets": ("secrets",),
    "team": ("team",),
    "knowledge": ("knowledge", "knowledge_context", "knowledge_lock"),
    "briefing": ("briefing",),
    "manifest": ("manifest",),
    "backflow": ("backflow",),
    "batching": ("batching",),
    None: ("breach", "mounted", "snapshots", "worktree"),
}
# Those that may object to a call that only reads. To judge one, no other is imported.
JUDGING_READS: tuple[RuleName, ...] = ("write-set", "secrets", "team", "knowledge", "batching")


def parts_of(names: Iterable[RuleName | None]) -> list[Rule]:
    return [
        rule
        for name in names
        for module in MODULES[name]
        for rule in importlib.import_module(f".{module}", __package__).RULES
        if rule.name == name
    ]


class ActiveRules:
    """The rules that are not off, sorted by what they do, so that a call visits only those it needs."""

    def __init__(self, config: Config) -> None:
        self._names: list[RuleName] = [name for name in MODULES if name and config.mode(name) != "off"]
        self.observed = {name for name in self._names if config.mode(name) == "observe"}

    @cached_property
    def fail_closed(self) -> bool:
        return any(rule.safety for rule in parts_of(self._names))

    @cached_property
    def judging(self) -> list[Rule]:
        return [rule for rule in self._rules if type(rule).judge is not Rule.judge]

    @cached_property
    def judging_reads(self) -> list[Rule]:
        rules = parts_of(name for name in self._names if name in JUDGING_READS)
        return [rule for rule in rules if type(rule).judge is not Rule.judge and not rule.writes_only]

    @cached_property
    def admitting(self) -> dict[bool, list[Rule]]:
        """By whether the call only reads."""
        rules = [rule for rule in self._rules if type(rule).admit is not Rule.admit]
        return {False: rules, True: [rule for rule in rules if not rule.writes_only]}

    @cached_property
    def noticing(self) -> dict[Event, list[Rule]]:
        return {event: [rule for rule in self._rules if event in rule.events] for event in get_args(Event)}

    @cached_property
    def _rules(self) -> list[Rule]:
        return parts_of([*self._names, None] if self.fail_closed else self._names)


def active(config: Config) -> ActiveRules:
    # Kept on the config itself, which is replaced when its file changes.
    kept = cast(dict[str, ActiveRules], vars(config))
    return kept.get("active_rules") or kept.setdefault("active_rules", ActiveRules(config))
