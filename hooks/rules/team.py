"""Rule `team`: the rules that a team writes in its config, and the check of their examples."""

import functools
from collections.abc import Callable, Sequence

from msgspec import Struct
lazy import regex

from ...core import paths
from ...core.config import Config, TeamRule
from ...core.errors import StewardError
from ...core.releases.request import Objection
from ...core.repo import Repo
from ..call import Call
from ..effects import Write
from ..scene import Scene
from ..shell.analyser import analyse
from .rule import Rule
lazy from ..shell.spelling import commands_in

SEARCH_SECONDS = 1


class Team(Rule):
    name = "team"

    def judge(self, scene: Scene) -> Sequence[Objection]:
        if not scene.config.team_rules:
            return ()
        commands = functools.cache(lambda: commands_in(scene.call.command, scene.effects))
        return [
            Objection(
                "team",
                _reason(rule),
                remind=rule.action == "remind",
                observe=rule.mode == "observe",
                mark=rule.name,
            )
            for rule in scene.config.team_rules
            if rule.mode != "off" and _applies(rule, scene, commands)
        ]


def _reason(rule: TeamRule) -> str:
    owner = f", owner {rule.owner}" if rule.owner else ""
    why = f"; `steward knowledge get {rule.entry}` says why" if rule.entry else ""
    return f"{rule.message.strip()} (Team rule {rule.name}{owner}{why}.)"


def _applies(rule: TeamRule, scene: Scene, commands: Callable[[], list[str]]) -> bool:
    if (rule.path or rule.content) and not any(_writes(rule, scene, write) for write in scene.effects.writes):
        return False
    return not rule.command or any(_finds(rule, rule.command, line) for line in commands() if line)


def _writes(rule: TeamRule, scene: Scene, write: Write) -> bool:
    path = scene.inside(write.path)
    if path is None:
        return False
    if rule.path:
        wanted = _path_set(rule.path, paths.ignores_case(scene.repo.root))
        if not wanted.covers(path) and not (write.tree and wanted.reaches_into(path)):
            return False
    return not rule.content or bool(write.content and _finds_content(rule, write.content))


def _finds_content(rule: TeamRule, text: str) -> bool:
    return _finds(rule, f"(?m){rule.content}", text)


def _finds(rule: TeamRule, pattern: str, text: str) -> bool:
    # `re` has no time limit, and would stop every other call while it backtracks.
    try:
        return bool(regex.search(pattern, text, timeout=SEARCH_SECONDS, concurrent=True))
    except TimeoutError as error:
        problem = f"The regular expression of team rule {rule.name} took more than {SEARCH_SECONDS} s."
        raise StewardError(problem, "Simplify it: a repeat inside a repeat is the usual cause.") from error


@functools.lru_cache(maxsize=256)
def _path_set(pattern: str, fold_case: bool) -> paths.PathSet:
    # As in .gitignore, a glob with no folder in it means that name at any depth.
    anywhere = "*" in pattern and "/" not in pattern
    return paths.PathSet([f"**/{pattern}" if anywhere else pattern], fold_case=fold_case)


class ExampleResult(Struct):
    rule: str
    example: str
    should_match: bool
    matched: bool
    ok: bool


def check_examples(repo: Repo, config: Config) -> list[ExampleResult]:
    """Tries each team rule, whatever its mode, on its examples. No example is run."""
    results = []
    for rule in config.team_rules:
        for wanted, examples in ((True, rule.examples.match), (False, rule.examples.no_match)):
            for example in examples:
                matched = _matches_example(repo, config, rule, example)
                results.append(ExampleResult(rule.name, example, wanted, matched, matched == wanted))
    return results


def _matches_example(repo: Repo, config: Config, rule: TeamRule, example: str) -> bool:
    """An example is a command, unless the rule has none and it can be read as bare content or a bare path."""
    root = repo.root.as_posix()
    effects = analyse(example, root)
    writes_text = any(write.content for write in effects.writes)
    uses_files = writes_text if rule.content else effects.writes or effects.reads
    if rule.command or (rule.path and uses_files):
        scene = Scene(Call(host="", event="PreToolUse", cwd=root, command=example), effects, repo, config)
        return _applies(rule, scene, lambda: commands_in(example, effects))
    if rule.content:
        return _finds_content(rule, example)
    return _path_set(rule.path, paths.ignores_case(repo.root)).covers(paths.tidy(example))


RULES = [Team()]
