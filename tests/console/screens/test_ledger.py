from steward.core.runs import archive, publishing, review
from support.console import fixed_clock, open_console  # noqa: F401
from support.runs import evidence, finding, outside_run, record


def blocked(project):
    failing = {"findings": [finding(message="2 tests [bold]fail")], "decision": "action_required"}
    run = outside_run(evidence=[evidence(output="FAILED test_total\n")], **failing)
    return publishing.publish(project.repo, record(project, run).key)


async def test_the_ledger(project, fixed_clock, snapshot):  # noqa: F811
    record(project, outside_run("a" * 40, as_of="2027-01-03T09:00:00Z"))
    blocked(project)
    async with open_console(project, tab="ledger", size=(80, 24)) as console:
        assert console.picture() == snapshot


async def test_a_new_run_appears_and_its_evidence_opens(project):
    async with open_console(project, tab="ledger") as console:
        await console.sees("No runs yet")
        blocked(project)
        await console.sees("2 tests [bold]fail")
        await console.press("o", "enter")
        await console.sees("FAILED test_total")


async def test_a_draft_is_edited_and_released(project, monkeypatch):
    key = blocked(project).key
    async with open_console(project, tab="ledger") as console:
        monkeypatch.setattr(console.app, "edit", lambda path, line: path.write_text("In my words"))
        await console.press("e", "a", "y")
        await console.sees("published")
    assert project.read(archive.get(project.repo, key).publication.url) == "In my words"


async def test_a_draft_is_rejected(project):
    key = blocked(project).key
    async with open_console(project, tab="ledger") as console:
        await console.press("r", "enter", "a")
        assert "This run has no draft that waits." in console.toasts
    assert archive.get(project.repo, key).publication.status == "rejected"


async def test_a_review_is_rechecked(project):
    review.local(project.repo)
    project.write({"src/a": "changed\n"})
    async with open_console(project, tab="ledger") as console:
        await console.press("c")
        await console.sees("Runs · 2")
