"""A rule that matters has four pieces: its explanation, a machine rule, examples both ways, and an owner."""

import re
import shlex
from collections.abc import Iterator
from pathlib import Path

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


def faults(root: Path, configs: list[Config], path: str, page: Entry, owners: Codeowners) -> Iterator[Fault]:
    name = page.field("machine_rule")
    team_rule = next((rule for each in configs for rule in each.team_rules if _is_for(rule, page)), None)
    if name and not team_rule and not any(_command(each, name) for each in configs):
        message = (
            f"machine_rule: {CONFIG_FILE} has no command{_named(page, name)} under knowledge.rule_commands."
        )
        yield Fault(page.line_of("machine_rule"), message)
    for side in ("good", "bad"):
        for place, example in enumerate(examples(page, side)):
            if ".." in example.split("/") or not example or not (root / example).exists():
                message = f"The {side} example{_named(page, example)} is not in the repository."
                yield Fault(page.line_of("examples", side, place), message)
    if page.field("category").lower() in HIGH_VALUE:
        for piece in _missing(page, team_rule, bool(owners.owners(path))):
            yield Fault(page.line_of("category"), f"A high-value entry needs {piece}.")
    elif not (name or team_rule or page.kind in _DESCRIPTIONS or page.problem or _states_its_limits(page)):
        yield Fault(1, "It has no machine rule, so it should state its scope and a counter-example.", False)


def examples(page: Entry, side: str) -> list[str]:
    both = page.meta.get("examples")
    given = both.get(side) if isinstance(both, dict) else None
    return [
        paths.tidy(each) for each in (given if isinstance(given, list) else [given]) if isinstance(each, str)
    ]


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
        for side in ("good", "bad"):
            for place, example in enumerate(examples(page, side)):
                if ".." not in example.split("/") and (tree.root / example).exists():
                    _try(tree, ledger, command, (path, page), (side, place, example))


def _try(
    tree: Tree, ledger: Ledger, command: str, entry: tuple[str, Entry], case: tuple[str, int, str]
) -> None:
    (path, page), (side, place, example) = entry, case
    argument = shlex.quote(f"./{example}" if example.startswith("-") else example)
    line = re.sub(
        r"""(["']?)\{file\}\1""",
        lambda _: argument,
        command if "{file}" in command else f"{command} {{file}}",
    )
    code, output = commands.run(line, tree.root, tree.config.test_timeout_seconds)
    # A command that is missing, killed or out of time has not caught a bad example.
    ran = code is not None and code >= 0 and code not in _CANNOT_RUN
    outcome = "could not be checked" if not ran else "passed" if code == 0 else "failed"
    summary = f"The {side} example{_named(page, example)} {outcome}."
    as_it_should = ran and (code == 0) == (side == "good")
    shown = {"exit_code": code, "output": output or "\n"} if page.quotable and not as_it_should else {}
    ref = line if page.quotable else f"the machine rule of {path}"
    evidence = ledger.observe("test_output", ref, summary, **shown)
    if not as_it_should:
        hint = (
            f"The machine rule must {'pass' if side == 'good' else 'fail'} it. Mend the rule or the example."
        )
        ledger.find(
            "blocking", summary, [evidence], path=path, line=page.line_of("examples", side, place), hint=hint
        )


def _missing(page: Entry, team_rule: TeamRule | None, is_owned: bool) -> Iterator[str]:
    if not any(line.strip() and not line.startswith("#") for line in page.prose.split("\n")):
        yield "an explanation below its front matter"
    if not (page.field("machine_rule") or team_rule):
        yield "a machine rule: name a command of the config under `machine_rule`"
    if not (examples(page, "good") or (team_rule and team_rule.examples.no_match)):
        yield "a passing example under `examples.good`"
    if not (examples(page, "bad") or (team_rule and team_rule.examples.match)):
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


def _named(page: Entry, name: str) -> str:
    return f" {name}" if page.quotable else ""
