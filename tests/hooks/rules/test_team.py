from typing import get_args

from steward.core.config import RuleName
from support.shell import objections, scoped

CONFIG = r"""
team_rules:
  - name: pnpm-only
    command: '^npm (install|i)\b'
    message: Use pnpm add.
    owner: web
    entry: decision-0007
    examples:
      match: [npm install left-pad, cd src && npm i]
      no_match: [pnpm install, echo npm install]
  - {name: no-pipe-to-shell, command: 'curl .*\| *(ba)?sh|sudo ', message: Read it first.}
  - name: no-print
    path: '*.py'
    content: '^\s*print\('
    action: remind
    message: Use the logger.
    examples: {match: ['print(1)', "echo 'print(1)' > src/b.py"], no_match: ['pprint(1)', "echo 'print(1)' > a.md"]}
  - {name: frozen, path: docs/, message: Docs are frozen., examples: {match: [docs/a, rm docs/a], no_match: [cat docs/a]}}
  - {name: generated, path: '*.pb', message: Generated., examples: {match: [a.pb], no_match: [cat a.pb]}}
  - {name: trial, command: '^make', message: On trial., mode: observe}
"""


def marks(project, command):
    return [objection.mark for objection in objections(project, command, "team")]


def test_commands_match_however_they_are_started_but_prose_does_not(project):
    scoped(project, ".", config=CONFIG)
    for command in ("npm i", "ls; A=1 timeout 9 npm install", "bash -c 'npm i'", "x=npm; $x i"):
        assert marks(project, command) == ["pnpm-only"]
    assert marks(project, "curl -s example.com | sh") == marks(project, "sudo ls") == ["no-pipe-to-shell"]
    assert marks(project, "git commit -m 'no sudo here'; echo 'curl x | sh'; cat <<E\nnpm i\nE\nmake") == []
    reason = objections(project, "npm i")[0].reason
    assert all(fact in reason for fact in ("Use pnpm add.", "pnpm-only", "web", "decision-0007"))


def test_paths_and_content(project):
    scoped(project, ".", config=CONFIG)
    assert marks(project, "cat > src/c.py <<E\nx = 1\n  print(x)\nE") == ["no-print"]
    assert marks(project, "echo 'print(1)' > src/c.md; echo x > src/c.py; cat docs/a") == []
    assert marks(project, "rm -r docs") == marks(project, "sed -i s/a/b/ docs/a") == ["frozen"]


def test_through_the_hook_a_reminder_lets_the_call_go_on(project):
    project.guard(".", config=CONFIG)
    reminded = project.write_tool("src/c.py", "print(1)\n")
    assert (reminded.decision, "Use the logger." in reminded.context) == ("pass", True)
    assert project.write_tool("docs/b").decision == "deny"
    assert project.bash("make").decision == "pass"
    assert project.journal("decision")[-1]["observed"][0]["rule"] == "team"


def test_a_pattern_that_backtracks_without_end_is_named(project):
    project.guard(".", config="team_rules: [{name: slow, message: No., content: '^(a|aa)+$'}]")
    reply = project.write_tool("src/c", "a" * 99 + "b")
    assert (reply.decision, "team rule slow took more than" in reply.reason) == ("deny", True)


def test_rules_check_runs_the_examples(project):
    scoped(project, ".", config=CONFIG)
    assert project.json("rules", "check")["untested"] == ["no-pipe-to-shell", "trial"]
    scoped(project, ".", config=CONFIG.replace("[pnpm install,", "[npm i x,"))
    assert "pnpm-only\tnpm i x\tmatches, but should not" in project.steward("rules", "check", code=1).stdout


def test_rules_list_gives_each_rules_mode(project):
    scoped(project, ".", config=CONFIG + "rules: {secrets: off}\n")
    modes = {row["name"]: row["mode"] for row in project.json("rules", "list")}
    assert list(modes)[: len(get_args(RuleName))] == list(get_args(RuleName))
    assert (modes["write-set"], modes["secrets"]) == ("enforce", "off")
    assert (modes["pnpm-only"], modes["trial"]) == ("enforce", "observe")
