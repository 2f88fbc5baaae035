import time

from steward.core.runs import archive
from support.console import fixed_clock, open_console, use_editor  # noqa: F401
from support.wiki import in_knowledge, page, run


async def test_a_loop_is_run_and_its_finding_shown_and_resolved(project):
    project.write(in_knowledge({"a.md": page("# A\n\nSee [red]the rest[/red]: [b](b.md).\n")}))
    async with open_console(project, tab="health", size=(80, 24)) as console:
        await console.sees("No health loop has run yet")
        await console.press("n")
        await console.sees("1 finding, 1 new, 0 resolved")
        await console.sees("health ✗")
        await console.press("j", "j")
        await console.sees("See [red]the rest[/red]")
        project.write(in_knowledge({"b.md": page("# B\n")}))
        await console.press("n")
        await console.sees("✓ resolved")
        await console.press("o")
        await console.sees("Nothing blocks")
    assert [row.decision for row in archive.rows(project.repo)] == ["pass", "action_required"]


async def test_a_finding_opens_in_the_editor_at_its_line(project, monkeypatch, tmp_path):
    project.write(in_knowledge({"a.md": page("[b](b.md)\n")}))
    run(project)
    use_editor(monkeypatch, tmp_path, 'echo "opened at $1" > "$2"')
    async with open_console(project, tab="health") as console:
        await console.press("j", "j", "e")
    assert project.read("docs/knowledge/a.md") == "opened at +4\n"


async def test_an_overdue_loop_shows_from_any_tab(project, monkeypatch):
    with monkeypatch.context() as past:
        then = time.time() - 2 * 86400
        past.setattr(time, "time", lambda: then)
        run(project)
    async with open_console(project, size=(120, 30)) as console:
        await console.sees("daily health overdue")
        await console.press("6")
        await console.sees("◷ overdue")


async def test_a_damaged_result_is_shown_as_such_until_the_loop_runs_again(project):
    run(project)
    next(project.repo.state.glob("health/*/daily.json")).write_text("{")
    async with open_console(project, tab="health") as console:
        await console.sees("! damaged")
        await console.sees("health result damaged")
        await console.press("n")
        await console.sees("✓ pass")


async def test_snapshot(project, fixed_clock, snapshot):  # noqa: F811
    project.write(in_knowledge({"a.md": page("# A\n\nSee [b](b.md).\n"), "c.md": page("[d](d.md)\n")}))
    run(project)
    project.write(in_knowledge({"d.md": page("# 退款\n")}))
    fixed_clock(3600)
    run(project)
    async with open_console(project, tab="health", size=(80, 24)) as console:
        await console.press("j", "j")
        assert console.picture() == snapshot
