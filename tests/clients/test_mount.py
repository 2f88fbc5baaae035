"""Real Claude Code inside `steward agent run`."""

from contextlib import closing

from steward.core.releases import answers, attendance, inbox
from support.agents import needs_mount
from support.clients import session
from support.project import Project, wait_for


@needs_mount
def test_claude_works_commits_and_is_released_inside_the_mount(project):
    project.commit({"gen.sh": "echo generated > docs/a\n"})
    project.steward("init", "--host", "claude")
    order = Project(project.json("agent", "new", "order", "--writable", "src/")["path"])
    steps = [
        {"tool": "write", "path": "src/new.py", "content": "one\n"},
        {"tool": "shell", "command": "chmod +x src/new.py; make -f /dev/stdin <<< 'all: ; sh gen.sh'"},
        {"tool": "write", "path": "docs/released.md", "content": "released\n"},
        {"tool": "shell", "command": "git add -A && git commit -qm Work && steward agent check"},
    ]
    wrapper = [Project.BIN / "steward", "agent", "run", "order", "--"]
    with (
        closing(attendance.Presence(project.repo)),
        session.start("claude", order.root, steps, wrapper=wrapper) as claude,
    ):
        (held,) = wait_for(lambda: inbox.pending(project.repo), seconds=120)
        assert held.subject == "docs/released.md"
        answers.approve(project.repo, held.id)
        claude.wait()
    assert "Read-only file system" in claude.calls[1].result and order.read("docs/a") == "a\n"
    assert order.git("show", "--format=%s", "--name-only").split() == [
        "Work",
        "docs/released.md",
        "src/new.py",
    ]
    assert "all in the write set" in claude.calls[3].result
    assert [each["verdict"] for each in project.journal("decision")] == ["pass", "pass", "released", "pass"]
