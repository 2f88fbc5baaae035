"""Commands that real agents sent. They are only ever parsed."""

import json
import re

from support.shell import objections, scoped

CHECKOUTS = re.compile(
    r"/testbed\b|(?:/Users/user|/home/user|~)/[\w./-]*?(?:\.worktrees/user/[\w.-]+|/cli\w*|/pi-mono)(?=[/\s\"';)]|$)"
)


def test_fewer_than_one_in_a_hundred_are_blocked_by_default(project, shared_data):
    scoped(project, ".")
    lines = (shared_data / "agents/agent-commands.jsonl").read_text("utf-8").splitlines()
    blocked = []
    for line in lines:
        command = CHECKOUTS.sub(str(project.root), json.loads(line)["command"])
        # Where a `cd` fails, what follows it would not be judged at all.
        for folder in re.findall(r"\bcd ([\w./-]+)", command):
            if (path := (project.root / folder).resolve()).is_relative_to(
                project.root
            ) and ".git" not in path.parts:
                path.mkdir(parents=True, exist_ok=True)
        if found := objections(project, command):
            blocked.append(f"{command[:300]!r}\n    {found[0].rule}: {found[0].reason[:200]}")
    print(len(blocked), *blocked, sep="\n")
    assert len(blocked) < len(lines) / 100
