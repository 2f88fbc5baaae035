import json
import os
import shutil
import subprocess

import pytest

from support.project import Project, wait_for
from support.runs import evidence, finding, outside_run


def test_a_recorded_run_is_listed_and_shown_as_given(project):
    run = outside_run(
        findings=[finding(message="两个测试失败 😀")],
        decision="action_required",
        next_run={"reason": "waiting", "after_minutes": 60},
    )
    run["run"] |= {"started_at": "2020-01-04T09:00:00Z", "as_of": "2020-01-04T09:01:00Z"}
    project.write({"my run.json": "\ufeff" + json.dumps(run, indent="\t").replace("\n", "\r\n")})
    assert project.json("runs", "record", "../my run.json", cwd="src") == run
    assert project.json("runs", "show", run["run"]["run_id"]) == run
    assert project.json("runs", "list") == project.json("runs", "due") == [run]
    assert "两个测试失败" in project.steward("runs", "show", "9f8e7d6").stdout


def test_racing_records_store_one_run(project):
    project.write({"run.json": json.dumps(outside_run())})
    command = [Project.BIN / "steward", "runs", "record", "run.json"]
    racers = [
        subprocess.Popen(command, cwd=project.root, stdout=subprocess.PIPE, text=True) for _ in range(4)
    ]
    assert sorted(racer.communicate()[0].split()[0] for racer in racers) == [
        "Kept",
        "Kept",
        "Kept",
        "Recorded",
    ]
    assert len(project.journal("run")) == 1


def test_a_refusal_names_the_field(project):
    done = project.steward(
        "runs", "record", "-", stdin=json.dumps(outside_run(evidence=[evidence(kind="dif")])), code=1
    )
    assert "stdin: evidence[0].kind" in done.stderr and "Did you mean 'diff'" in done.stderr


def test_a_local_review_is_blocked_edited_and_released(project):
    project.commit({".steward/config.yaml": "tests: {unit: 'echo one too many; exit 1'}\n"})
    done = project.steward("runs", "review", "--publish", code=1)
    assert "one too many" in done.stdout and "Condition 3" in done.stderr
    (request,) = project.json("release", "list")
    project.steward(
        "runs", "edit", request["id"], "--file", "-", stdin="Mine", env={"CLAUDECODE": "1"}, code=1
    )
    project.steward("runs", "edit", request["id"], "--file", "-", stdin="Shorter")
    project.steward("release", "approve", request["id"])
    (run,) = project.json("runs", "list")
    assert project.read(run["publication"]["url"]) == "Shorter"
    test = next(each["id"] for each in run["evidence"] if each["kind"] == "test_output")
    assert project.steward("runs", "show", "local/shop", "--evidence", test).stdout == "one too many\n"


def test_a_pull_request_needs_a_forge(project):
    assert "no remote on a forge" in project.steward("runs", "review", 1, code=1).stderr


def test_terminating_a_review_ends_its_test(project):
    project.commit(
        {".steward/config.yaml": "tests: {unit: 'echo $$ > pid.new; mv pid.new pid; exec sleep 60'}\n"}
    )
    review = subprocess.Popen([Project.BIN / "steward", "runs", "review"], cwd=project.root)
    wait_for((project.root / "pid").exists)
    review.terminate()
    assert review.wait() == 143
    with pytest.raises(ProcessLookupError):
        os.kill(int(project.read("pid")), 0)


@pytest.mark.skipif(not shutil.which("bwrap"), reason="bubblewrap is not on PATH")
def test_runs_made_inside_an_agents_mount_are_kept(project):
    project.commit(
        {".steward/config.yaml": "tests: {unit: 'echo fine'}\n", "run.json": json.dumps(outside_run())}
    )
    project.steward("init", "--host", "claude")
    project.steward("agent", "new", "order", "--writable", "src/")
    inside = "steward runs review && steward runs record run.json && steward metrics && steward runs list"
    project.steward("agent", "run", "order", "--", "sh", "-c", inside)
    recorded, reviewed = project.json("runs", "list")
    assert recorded == outside_run() and reviewed["scope"]["agent"] == "order"
    assert (
        project.steward("runs", "show", "steward-review", "--evidence", reviewed["evidence"][-1]["id"]).stdout
        == "fine\n"
    )
