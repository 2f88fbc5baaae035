"""`steward rules`: which rules are on, and whether the team's own do what their examples say."""

import itertools

import click

from ...core import config as configs
from ...hooks.rules import registry, team
from ...hooks.rules.rule import Rule
from . import output

_MODE_STYLES = {"enforce": "green", "observe": "yellow", "off": "dim"}


@click.group("rules")
def command() -> None:
    """List the rules, or run their examples."""


@command.command("list")
@output.common
def list_rules(as_json: bool) -> None:
    """Show every rule with its mode."""
    config = configs.load(output.current_repo())
    rows = []
    for _, parts in itertools.groupby(registry.every_rule(), key=lambda rule: rule.name):
        # A rule may come in parts. The one that judges calls says best what it is for.
        main = min(parts, key=lambda rule: type(rule).judge is Rule.judge)
        if main.name:
            rows.append(
                {
                    "name": main.name,
                    "kind": "built-in",
                    "mode": config.mode(main.name),
                    "summary": main.summary,
                }
            )
    for rule in config.team_rules:
        # The weaker of the rule's own mode and that of `team` applies.
        mode = max(rule.mode, config.mode("team"), key=list(_MODE_STYLES).index)
        details = {"action": rule.action, "owner": rule.owner, "entry": rule.entry}
        rows.append({"name": rule.name, "kind": "team", "mode": mode, "summary": rule.message} | details)
    if as_json:
        output.print_json(rows)
        return
    cells = [
        (row["name"], row["kind"], (row["mode"], _MODE_STYLES[row["mode"]]), row["summary"]) for row in rows
    ]
    output.table(("Rule", "Kind", "Mode", "What it says"), cells)


@command.command("check")
@output.common
def check(as_json: bool) -> None:
    """Try each team rule on its examples. Exits 1 if one does not do what they say."""
    repo = output.current_repo()
    config = configs.load(repo)
    results = team.check_examples(repo, config)
    failed = [result for result in results if not result.ok]
    untested = [rule.name for rule in config.team_rules if not rule.examples.match]
    if as_json:
        output.print_json({"ok": not failed, "examples": results, "untested": untested})
    else:
        problems = {True: "should match, but does not", False: "matches, but should not"}
        rows = [(result.rule, result.example, (problems[result.should_match], "red")) for result in failed]
        output.table(("Rule", "Example", "Problem"), rows)
        if config.team_rules:
            output.say(
                f"{len(results) - len(failed)} of {len(results)} examples hold.",
                style="red" if failed else "green",
            )
        else:
            output.say(f"There are no team rules. Add them under team_rules in {configs.path_of(repo)}.")
    for name in untested:
        output.warn(f"Team rule {name} has no example that it must match.")
    if failed:
        raise SystemExit(1)
