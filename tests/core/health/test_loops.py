import os
import shutil
import subprocess
from pathlib import Path

import pytest

from steward.core import files, yamlio
from steward.core.health import corpus, results, subject
from support.hub import Hub
from support.wiki import in_knowledge, page, places, run


def test_findings_are_compared_with_the_last_run(wiki):
    wiki.write(in_knowledge({"a.md": page("[a](one.md)\n[b](two.md)\n")}))
    assert wiki.json("health", "daily", code=1)["data"]["new"] == 2
    wiki.write(in_knowledge({"a.md": page("Moved down.\n\n[b](two.md)\n[c](three.md)\n")}))
    done = wiki.json("health", "daily", code=1)
    assert [each["change"] for each in done["findings"]] == ["unchanged", "new"]
    assert [done["data"][key] for key in ("new", "resolved", "unchanged")] == [1, 1, 1]
    resolved = Path(done["data"]["report"]).read_text().partition("## Resolved")[2]
    assert "one.md" in resolved and "two.md" not in resolved
    assert wiki.json("runs", "show", done["run"]["run_id"])["decision"] == "action_required"


def test_only_a_blocking_finding_fails(wiki):
    wiki.write(in_knowledge({"a.md": page("", updated="2020-01-01")}))
    assert "Not updated since 2020-01-01" in wiki.steward("health", "daily").stdout


def test_a_folder_outside_any_repository(project, tmp_path):
    (tmp_path / "notes").mkdir()
    (tmp_path / "notes/a.md").write_text("# A\n\n[b](b.md)\n")
    (tmp_path / "notes/gbk.md").write_bytes("退款".encode("gbk"))
    os.mkfifo(tmp_path / "notes/pipe.md")
    done = project.json("health", "daily", "--path", "notes", cwd="..", code=1)
    assert [(each["path"], each["line"]) for each in done["findings"]] == [
        ("a.md", 3),
        ("gbk.md", 1),
        ("pipe.md", 1),
    ]
    assert sorted(path.name for path in (tmp_path / "notes").iterdir()) == ["a.md", "gbk.md", "pipe.md"]
    assert "is not a folder" in project.steward("health", "weekly", "--path", "nowhere", code=1).stderr


def test_several_cores_and_a_damaged_cache_change_nothing(project):
    count = corpus.PARALLEL_FROM + 1
    project.write(
        in_knowledge({f"p{number}.md": page(f"[next](p{number + 1}.md)") for number in range(count)})
    )
    assert [each["path"] for each in project.json("health", "daily", code=1)["findings"]] == [
        f"docs/knowledge/p{count - 1}.md"
    ]
    for cached in project.repo.state.glob("health/*/*"):
        cached.write_bytes(b"\x93\xff")
    assert places(run(project)) == [("links", f"p{count - 1}.md", 4)]


def test_a_committed_report_is_the_last_run_of_every_checkout(tmp_path):
    hub = Hub.found(tmp_path)
    hub.commit({"wiki/a.md": page("[a](gone.md)")})
    run(hub, commit=True)
    hub.git("clone", "-q", str(hub.remote), str(tmp_path / "other"))
    other = Hub(tmp_path / "other")
    pages = subject.of_repository(other.repo)
    assert "gone.md" in results.report_path(pages, results.summary(pages, "daily")).read_text()
    assert [each.change for each in run(other).findings] == ["unchanged"]


@pytest.fixture
def crontab(tmp_path, monkeypatch):
    """The file behind a stand-in for the crontab command, so that the real one is left alone."""
    table, program = tmp_path / "crontab.txt", tmp_path / "bin/crontab"
    program.parent.mkdir()
    program.write_text(f'#!/bin/sh\nif [ "$1" = -l ]; then cat {table}; else cat > {table}; fi\n')
    program.chmod(0o755)
    monkeypatch.setenv("PATH", f"{program.parent}{os.pathsep}{os.environ['PATH']}")
    return table


def test_cron_lines_are_added_once_and_really_run(wiki, crontab):
    crontab.write_text("0 1 * * * backup\n")
    wiki.steward("health", "schedule")
    wiki.steward("health", "schedule", "--at", "7:05")
    theirs, daily, weekly = crontab.read_text().splitlines()
    assert (theirs, daily[:9], weekly[:9]) == ("0 1 * * * backup", "5 7 * * *", "5 7 * * 1")
    subprocess.run([shutil.which("sh"), "-c", daily[10:]], env={"HOME": os.environ["HOME"]}, check=True)
    assert [each["run"]["trigger"] for each in wiki.json("runs", "list")] == ["schedule"]
    wiki.steward("health", "schedule", "--remove")
    assert crontab.read_text() == "0 1 * * * backup\n"


def test_a_ci_schedule(wiki):
    wiki.steward("health", "schedule", "--ci", "github", "--at", "01:30")
    workflow = yamlio.parse(wiki.read(".github/workflows/steward-weekly.yml"), "workflow")
    assert workflow["on"]["schedule"] == [{"cron": "30 1 * * 1"}]
    assert workflow["permissions"] == {"contents": "read"}
    assert workflow["jobs"]["steward-weekly"]["steps"][-1]["run"] == "steward health weekly --scheduled"


def test_a_damaged_result_is_told_from_none_and_mended_by_a_run(wiki):
    pages = subject.of_repository(wiki.repo)
    assert not results.is_damaged(pages, "daily")
    files.write_atomic(pages.state / "daily.json", '{"version": 1, "lo')
    assert results.is_damaged(pages, "daily")
    run(wiki)
    assert not results.is_damaged(pages, "daily")
