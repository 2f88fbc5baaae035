"""`steward explain`: what a shell command would touch, and what the rules would say. Nothing is run."""

import os
import re
import shlex
import sys
from typing import Any

import click

from ...core import paths
from ...core.masking import mask
from ...core.repo import Repo
from ...hooks.call import Call
from ...hooks.effects import Effects
from ...hooks.judging import dry_run
from . import output

_OPERATOR = re.compile(r"[0-9]?[<>|&;]+[0-9]?")
_VERDICT_STYLES = {"pass": "green", "remind": "yellow", "deny": "red"}
_MOST_ROWS = 200


@click.command("explain", context_settings={"allow_interspersed_args": False})
@click.argument("words", metavar="-- COMMAND", nargs=-1, required=True)
@output.common
def command(words: tuple[str, ...], as_json: bool) -> None:
    """Show what a shell command would read, write and run, and its verdict.

    Quote the command, so that your own shell leaves it alone, or give - to read it from standard input.
    It is not run, and nothing is recorded.

    \b
      steward explain -- 'cd src && sed -i s/a/b/ ../docs/*.md'
    """
    # After a command that is quoted as a whole, `--json` can only be meant for this one.
    if words[1:] == ("--json",) and " " in words[0]:
        words, as_json = words[:1], True
    repo, text = output.current_repo(), _command_line(words)
    call = Call(host="claude", event="PreToolUse", cwd=os.getcwd(), tool="Bash", action="shell", command=text)
    effects, objections = dry_run(repo, call)
    first = objections[0] if objections else None
    verdict = "pass" if first is None else "remind" if first.remind else "deny"
    found = _plain(repo, effects)
    if as_json:
        decision = {
            "verdict": verdict,
            "rule": first.rule if first else "",
            "reason": first.reason if first else "",
        }
        reasons = [{"rule": one.rule, "reason": one.reason, "paths": one.paths} for one in objections]
        output.print_json({"command": text, **decision, "objections": reasons, **found})
        return
    rows = _rows(found)
    output.table(("Effect", "On", "By"), rows[:_MOST_ROWS], empty="It touches no file and starts no program.")
    if len(rows) > _MOST_ROWS:
        output.say(f"…and {len(rows) - _MOST_ROWS} more; --json lists them all.", style="dim")
    output.say(f"\nVerdict: {verdict}", style=_VERDICT_STYLES[verdict])
    for objection in objections:
        output.say(f"  {objection.rule}: {objection.reason}")


def _command_line(words: tuple[str, ...]) -> str:
    if words == ("-",):
        return sys.stdin.buffer.read().decode("utf-8-sig", errors="surrogateescape")
    if len(words) == 1:
        return words[0]
    return " ".join(word if _OPERATOR.fullmatch(word) else shlex.quote(word) for word in words)


def _plain(repo: Repo, effects: Effects) -> dict[str, Any]:
    def shown(path: str) -> str:
        inside = paths.relative(path, repo.root.as_posix())
        return path if inside is None else inside or "."

    return {
        "writes": [
            {"path": shown(w.path), "change": w.change, "tree": w.tree, "by": w.by} for w in effects.writes
        ],
        "reads": [
            {"path": shown(r.path), "names_only": r.names_only, "tree": r.tree, "by": r.by}
            for r in effects.reads
        ],
        "runs": [
            {"program": run.program, "args": run.args, "cwd": run.cwd and shown(run.cwd)}
            for run in effects.runs
        ],
        "unresolved": effects.unresolved,
        "opaque": effects.opaque,
        "error": effects.error,
        "read_only": effects.read_only,
        "background": effects.background,
    }


def _rows(found: dict[str, Any]) -> list[tuple[output.Cell, str, str]]:
    def place(effect: dict[str, Any]) -> str:
        path = effect["path"]
        return f"{path}/" if effect["tree"] and not path.endswith("*") else path

    def line(run: dict[str, Any]) -> str:
        words = ["…" if word is None else shlex.quote(word) for word in run["args"]]
        return mask(" ".join([run["program"], *words]))[:200]

    rows: list[tuple[output.Cell, str, str]] = []
    if found["error"]:
        rows.append((("unparsed", "red"), found["error"], ""))
    rows += [(("unresolved", "red"), text, "") for text in found["unresolved"]]
    rows += [((write["change"], "yellow"), place(write), write["by"]) for write in found["writes"]]
    rows += [(("opaque", "yellow"), "checked after the call", name) for name in found["opaque"]]
    rows += [("list" if read["names_only"] else "read", place(read), read["by"]) for read in found["reads"]]
    rows += [("run", line(run), "") for run in found["runs"]]
    return rows
