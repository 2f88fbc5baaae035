"""A rule that matters has four pieces: its explanation, a machine rule, examples both ways, and an owner."""

import re
import shlex
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from .. import paths
from ..config import Config, TeamRule
from ..impact.owners import Codeowners
from ..repo import CONFIG_FILE
from ..runs import commands
from ..runs.ledger import Ledger
from ..runs.tree import Tree
from .entry import Entry
from .front_matter import HIGH_VALUE, Fault

# These say what a thing is. There is nothing in them for a machine to enforce.
_DESCRIPTIONS = ("entity", "module", "term")
_SCOPE = re.compile(r"^[^\w\n]*(?:scope|applies to|适用范围|范围|适用场景)[* \t]*(?:[:：]|$)", re.I | re.M)
_COUNTER_EXAMPLE = re.compile(r"^[^\w\n]*(?:counter[- ]?examples?|反例)[* \t]*(?:[:：]|$)", re.I | re.M)
_CANNOT_RUN = (126, 127)


class Example(NamedTuple):
    side: str  # good or bad
    path: str
    line: int

    def is_in(self, root: Path) -> bool:
        return bool(self.path) and ".." not in self.path.split("/") and (root / self.path).exists()


def faults(root: Path, configs: list[Config], path: str, page: Entry, owners: Codeowners) -> Iterator[Fault]:
    name = page.field("machine_rule")
    team_rule = next((rule for each in configs for rule in each.team_rules if _is_for(rule, page)), None)
    if name and not team_rule and not any(_command(each, name) for each in configs):
        message = (
            f"machine_rule: {CONFIG_FILE} has no command{_named(page, name)} under knowledge.rule_commands."
        )
        yield Fault(page.line_of("machine_rule"), message)
    for example in _examples(page):
        if not example.is_in(root):
            yield Fault(example.line, f"{_described(page, example)} is not in the repository.")
    if page.field("category").lower() in HIGH_VALUE:
        for piece in _missing(page, team_rule, bool(owners.owners(path))):
            yield Fault(page.line_of("category"), f"A high-value entry needs {piece}.")
    elif not (name or team_rule or page.kind in _DESCRIPTIONS or page.problem or _states_its_limits(page)):
        yield Fault(1, "It has no machine rule, so it should state its scope and a counter-example.", False)


def cover(tree: Tree, ledger: Ledger, path: str, page: Entry) -> None:
    """Run the entry's machine rule on each of its examples."""
    name = page.field("machine_rule")
    command = _command(tree.config, name)
    if not command and any(_is_for(rule, page) for rule in tree.config.team_rules):
        ledger.limit(f"{path}: its machine rule is a team rule, whose examples `steward rules check` runs.")
    elif name and not (command and tree.may_run):
        why = (
            "It is run only with --run-tests."
            if command
            else f"The config on {tree.base_ref} gives it no command."
        )
        ledger.observe("test_output", f"the machine rule of {path}", why, status="not_run")
    elif command:
        for example in _examples(page):
            if example.is_in(tree.root):
                _try(tree, ledger, command, path, page, example)


def _examples(page: Entry) -> Iterator[Example]:
    both = page.meta.get("examples")
    for side in ("good", "bad"):
        given = both.get(side) if isinstance(both, dict) else None
        for place, each in enumerate(given if isinstance(given, list) else [given]):
            if isinstance(each, str):
                yield Example(side, paths.tidy(each), page.line_of("examples", side, place))


def _try(tree: Tree, ledger: Ledger, command: str, path: str, page: Entry, example: Example) -> None:
    argument = shlex.quote(f"./{example.path}" if example.path.startswith("-") else example.path)
    line = re.sub(
        r"""(["']?)\{file\}\1""",
        lambda _: argument,
        command if "{file}" in command else f"{command} {{file}}",
    )
    code, output = commands.run(line, tree.root, tree.config.test_timeout_seconds)
    # A command that is missing, killed or out of time has not caught a bad example.
    ran = code is not None and code >= 0 and code not in _CANNOT_RUN
    outcome = "could not be checked" if not ran else "passed" if code == 0 else "failed"
    summary = f"{_described(page, example)} {outcome}."
    as_it_should = ran and (code == 0) == (example.side == "good")
    shown = {"exit_code": code, "output": output or "\n"} if page.quotable and not as_it_should else {}
    ref = line if page.quotable else f"the machine rule of {path}"
    evidence = ledger.observe("test_output", ref, summary, **shown)
    if not as_it_should:
        must = "pass" if example.side == "good" else "fail"
        hint = f"The machine rule must {must} it. Mend the rule or the example."
        ledger.find("blocking", summary, [evidence], path=path, line=example.line, hint=hint)


def _missing(page: Entry, team_rule: TeamRule | None, is_owned: bool) -> Iterator[str]:
    if not any(line.strip() and not line.startswith("#") for line in page.prose.split("\n")):
        yield "an explanation below its front matter"
    if not (page.field("machine_rule") or team_rule):
        yield "a machine rule: name a command of the config under `machine_rule`"
    sides = {example.side for example in _examples(page)}
    if not ("good" in sides or (team_rule and team_rule.examples.no_match)):
        yield "a passing example under `examples.good`"
    if not ("bad" in sides or (team_rule and team_rule.examples.match)):
        yield "a failing example under `examples.bad`"
    if not is_owned:
        yield "an owner for its file in CODEOWNERS"


def _states_its_limits(page: Entry) -> bool:
    scope = page.meta.get("scope") or _SCOPE.search(page.body)
    return bool(scope and (page.meta.get("counter_example") or _COUNTER_EXAMPLE.search(page.body)))


def _command(settings: Config, name: str) -> str:
    return (settings.knowledge.rule_commands.get(name) or settings.tests.get(name, "")).strip()


def _is_for(rule: TeamRule, page: Entry) -> bool:
    name = page.field("machine_rule")
    return rule.name == name if name else rule.entry == page.id


def _described(page: Entry, example: Example) -> str:
    return f"The {example.side} example{_named(page, example.path)}"


def _named(page: Entry, name: str) -> str:
    return f" {name}" if page.quotable else ""
