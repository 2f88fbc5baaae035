"""Which rules there are, and which of them a config turns on."""

import importlib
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


def every_rule() -> list[Rule]:
    return [rule for name in MODULES for rule in _parts_of(name)]


def _parts_of(name: RuleName | None) -> list[Rule]:
    modules = (importlib.import_module(f".{module}", __package__) for module in MODULES[name])
    return [rule for module in modules for rule in module.RULES if rule.name == name]


class ActiveRules:
    """The rules that are not off, sorted by what they do, so that a call visits only those it needs."""

    def __init__(self, config: Config) -> None:
        rules = [rule for name in MODULES if name and config.mode(name) != "off" for rule in _parts_of(name)]
        self.fail_closed = any(rule.safety for rule in rules)
        if self.fail_closed:
            rules += _parts_of(None)
        self.observed = {rule for rule in rules if rule.name and config.mode(rule.name) == "observe"}
        judging = [rule for rule in rules if type(rule).judge is not Rule.judge]
        admitting = [rule for rule in rules if type(rule).admit is not Rule.admit]
        # Each by whether the call only reads.
        self.judging = {False: judging, True: [rule for rule in judging if not rule.writes_only]}
        self.admitting = {False: admitting, True: [rule for rule in admitting if not rule.writes_only]}
        self.noticing = {event: [rule for rule in rules if event in rule.events] for event in get_args(Event)}


def active(config: Config) -> ActiveRules:
    # Kept on the config itself, which is replaced when its file changes.
    kept = cast(dict[str, ActiveRules], vars(config))
    return kept.get("active_rules") or kept.setdefault("active_rules", ActiveRules(config))
