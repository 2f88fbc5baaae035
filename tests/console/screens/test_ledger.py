import re

from steward.core.runs import archive, publishing, review
from support.console import fixed_clock, open_console, use_editor  # noqa: F401
from support.project import Project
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


async def test_a_draft_is_edited_and_released(project, monkeypatch, tmp_path):
    use_editor(monkeypatch, tmp_path, 'printf "In my words" > "$1"')
    key = blocked(project).key
    async with open_console(project, tab="ledger") as console:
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
    assert len(archive.rows(project.repo)) == 2


async def test_the_runs_of_several_repositories_are_merged_by_time(project, tmp_path):
    other = Project.create(tmp_path / "other")
    for day, repository in enumerate((project, other, project), 1):
        record(repository, outside_run(number=day, as_of=f"2027-01-0{day}T09:00:00Z"))
    async with open_console(project, other, tab="ledger") as console:
        assert re.findall(r" (#\d) ", console.text()) == ["#3", "#2", "#1"]
