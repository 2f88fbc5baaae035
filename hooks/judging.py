"""From a Call to its Effects, and from those to the rules' objections."""

import os
from collections.abc import Iterator
from typing import Any

from msgspec import Struct

from ..core import config as configs
from ..core import paths
from ..core.config import Config, McpTool
from ..core.releases.request import Objection
from ..core.repo import Repo
from .call import Call, Outcome
from .effects import Effects, Read, Write
from .rules import registry
from .rules.rule import Rule
from .scene import Scene
from .shell.analyser import analyse


class Opinions(Struct):
    """The rules' objections to one event, sorted by what follows from them."""

    unsafe: list[Objection] = []  # block the call and make a request
    wasteful: list[Objection] = []  # block the call, with no request
    reminders: list[Objection] = []
    observed: list[Objection] = []  # only journalled
    failures: list[str] = []  # of rules that fail open
    by_rule: list[tuple[Rule, list[Objection]]] = []

    @property
    def outcome(self) -> Outcome:
        return "deny" if self.unsafe or self.wasteful else "remind" if self.reminders else "pass"

    @property
    def deciding(self) -> list[Objection]:
        return self.unsafe or self.wasteful or self.reminders


def effects_of(call: Call, config: Config) -> Effects:
    cwd = call.cwd
    if call.action == "shell":
        effects = analyse(call.command, os.path.join(cwd, call.workdir) if call.workdir else cwd)
        effects.background = effects.background or call.background
        return effects
    if call.action == "unknown" and (mapped := config.mcp_tools.get(call.tool)):
        return _mapped_effects(call, mapped)
    effects = Effects(read_only=not call.changes and call.action != "unknown")
    for change in call.changes:
        path = _located(change.path, cwd, follow=not change.delete)
        if change.delete:
            effects.writes.append(Write(path, call.tool, "delete", tree=os.path.isdir(path)))
        else:
            effects.writes.append(
                Write(path, call.tool, "mkdir" if change.folder else "write", content=change.content)
            )
    for look in call.looks:
        path = _located(look.path, cwd)
        effects.reads.append(
            Read(path, call.tool, call.action == "search" and os.path.isdir(path), look.names_only)
        )
    if call.action == "unknown":
        effects.opaque.append(call.tool)
    return effects


def consult(scene: Scene, rules: list[Rule], method: str, opinions: Opinions | None = None) -> Opinions:
    """Call `method` of each rule. A safety rule's exception goes on up, so that the call is denied."""
    opinions = opinions or Opinions()
    for rule in rules:
        try:
            objections = getattr(rule, method)(scene)
        except Exception as error:
            if rule.safety and method != "notice":
                raise
            opinions.failures.append(f"Rule {rule.name or type(rule).__name__} failed: {error!r}")
            continue
        if objections:
            _sort(opinions, rule, list(objections), rule.name in registry.active(scene.config).observed)
    return opinions


def judge(scene: Scene) -> Opinions:
    rules = registry.active(scene.config)
    return consult(scene, rules.judging_reads if scene.effects.read_only else rules.judging, "judge")


def dry_run(repo: Repo, call: Call, config: Config | None = None) -> tuple[Effects, list[Objection]]:
    """What a call would touch, and what the enforced rules have against it. Nothing is recorded."""
    config = config or configs.load(repo)
    scene = Scene(call, effects_of(call, config), repo, config)
    opinions = judge(scene)
    return scene.effects, [*opinions.unsafe, *opinions.wasteful, *opinions.reminders]


def _sort(opinions: Opinions, rule: Rule, objections: list[Objection], observed: bool) -> None:
    binding = [] if observed else [objection for objection in objections if not objection.observe]
    opinions.observed += [objection for objection in objections if objection not in binding]
    opinions.by_rule.append((rule, binding))
    for objection in binding:
        blocking = opinions.unsafe if rule.safety else opinions.wasteful
        (opinions.reminders if objection.remind else blocking).append(objection)


def _located(path: str, cwd: str, *, follow: bool = True) -> str:
    return paths.resolve(os.path.expanduser(path) if path[:1] == "~" else path, cwd, follow=follow)


def _mapped_effects(call: Call, mapped: McpTool) -> Effects:
    effects = Effects(read_only=not mapped.writes)
    for path in _arguments(call.input, mapped.writes):
        path = _located(path, call.cwd)
        effects.writes.append(Write(path, call.tool, tree=os.path.isdir(path)))
    for path in _arguments(call.input, mapped.reads):
        effects.reads.append(Read(_located(path, call.cwd), call.tool))
    if mapped.writes and not effects.writes:
        effects.unresolved.append(f"{call.tool} with no {' or '.join(mapped.writes)}")
    return effects


def _arguments(value: Any, names: list[str], wanted: bool = False) -> Iterator[str]:
    """The text under the named keys, at any depth."""
    if isinstance(value, dict):
        for name, item in value.items():
            yield from _arguments(item, names, name in names)
    elif isinstance(value, list):
        for item in value:
            yield from _arguments(item, names, wanted)
    elif wanted and isinstance(value, str):
        yield value
