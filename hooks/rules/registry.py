"""Which rules there are, and which of them a config turns on."""

import functools
import importlib
import pkgutil
from typing import cast, get_args

from ...core.config import Config, RuleName
from ..call import Event
from .rule import Rule


@functools.cache
def every_rule() -> list[Rule]:
    """In the order in which the config lists their names, which is the order of their reasons too."""
    package = importlib.import_module(__package__ or "")
    modules = (
        importlib.import_module(f".{found.name}", __package__)
        for found in pkgutil.iter_modules(package.__path__)
    )
    order = [*get_args(RuleName), None]
    rules: list[Rule] = [rule for module in modules for rule in getattr(module, "RULES", ())]
    return sorted(rules, key=lambda rule: order.index(rule.name))


class ActiveRules:
    """The rules that are not off, sorted by what they do, so that a call visits only those it needs."""

    def __init__(self, config: Config) -> None:
        named = [rule for rule in every_rule() if rule.name and config.mode(rule.name) != "off"]
        self.fail_closed = any(rule.safety for rule in named)
        rules = [rule for rule in every_rule() if rule in named or (rule.name is None and self.fail_closed)]
        self.observed = {rule for rule in named if rule.name and config.mode(rule.name) == "observe"}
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
