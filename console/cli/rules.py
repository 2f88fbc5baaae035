"""`steward rules`: which rules are on, and whether the team's own do what their examples say."""

import click

from ...core import config as configs
from . import output
lazy from ...hooks.rules import team

_SUMMARIES: dict[configs.RuleName, str] = {
    "self": "Agents leave steward, the hosts' hook settings and git's hooks alone.",
    "write-set": "Writes stay in the worktree's write set, and reads in its read set.",
    "worktree": "A worktree made by `agent new` has one writing session. The steward can pause any worktree.",
    "lease": "API descriptions, protobuf, GraphQL and past migrations have one writer at a time.",
    "destructive": "No force-push, --no-verify, merging or closing of pull requests, or wholesale loss of work.",
    "secrets": "Agents do not read private keys, credential stores or .env files.",
    "team": "The team's own rules, on commands, paths and written text.",
    "knowledge": "Agents read only entries within their clearance, and edit only the revision that they saw.",
    "briefing": "In a repository that joined a hub, a task is briefed before code is written.",
    "manifest": "Reminds an agent to draft an Impact Manifest when it changes an API or a schema.",
    "backflow": "Reminds an agent, at a branch's first `git push`, to send what it learned to the hub.",
    "batching": "Calls that could have gone together are sent together.",
}
_MODE_STYLES = {"enforce": "green", "observe": "yellow", "off": "dim"}


@click.group("rules")
def command() -> None:
    """List the rules, or run their examples."""


@command.command("list")
@output.common
def list_rules(as_json: bool) -> None:
    """Show every rule with its mode."""
    config = configs.load(output.current_repo())
    rows = [
        {"name": name, "kind": "built-in", "mode": config.mode(name), "summary": summary}
        for name, summary in _SUMMARIES.items()
    ]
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
