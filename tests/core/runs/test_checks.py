import hashlib
import re
from pathlib import Path

import pytest

from steward.core.errors import StewardError
from steward.core.runs import archive, bodies, checks, commands, tree
from support.project import wait_for


def execute(project, check=lambda tree, ledger: None):
    return checks.execute(tree.of_worktree(project.repo), "job", {"only": check})


def configured(project, command, more=""):
    project.commit({".steward/config.yaml": f"tests:\n  unit: {command!r}\n{more}"})
    project.git("checkout", "-qb", "work")


def refuse(tree, ledger):
    raise StewardError("The index is damaged.")


@pytest.mark.parametrize(
    ("check", "decision"),
    [
        (lambda _, ledger: ledger.find("warning", "odd", path="src/a"), "pass"),
        (lambda _, ledger: ledger.find("blocking", "wrong", path="src/a"), "action_required"),
        (lambda _, ledger: ledger.find("blocking", "wrong"), "pass"),
        (lambda _, ledger: ledger.find("blocking", "wrong", path="src/a", basis="derived"), "pass"),
        (lambda _, ledger: ledger.find("info", "perhaps", path="src/a", basis="unknown"), "incomplete"),
        (lambda _, ledger: ledger.observe("ci", "builds", status="not_run"), "incomplete"),
        (lambda _, ledger: ledger.observe("ci", "builds", status="not_run", required=False), "pass"),
        (refuse, "incomplete"),
    ],
)
def test_the_decision_follows_from_the_ledger(project, check, decision):
    run = execute(project, check)
    assert run.decision == decision
    assert run.limitations or decision != "incomplete"


def test_a_local_key_follows_its_inputs_and_outcome(project):
    first = execute(project).key
    assert re.fullmatch(rf"job:local/shop:main:{project.git('rev-parse', 'HEAD')[:7]}-\w{{8}}:full", first)
    assert execute(project).key == first
    assert execute(project, refuse).key == first.replace(":full", ".2:full")
    assert execute(project).key == first.replace(":full", ".3:full")
    keys = set()
    for content in ("one", "two", "one"):
        project.write({"新 file": content})
        keys.add(execute(project).key)
    assert len(keys) == 2 and len(archive.rows(project.repo)) == 5


def test_a_remote_names_the_project_without_its_password(project):
    project.git("remote", "add", "origin", "https://me:hunter22@git.example.com/acme/shop.git")
    assert execute(project).key.startswith("job:acme/shop:main:")


def test_a_plain_folder_has_runs_too(tmp_path):
    (tmp_path / "my wiki").mkdir()
    folder = tree.of_folder(tmp_path / "my wiki")
    run = checks.execute(folder, "job", {}, mode="daily")
    assert run.key.startswith("job:local/my_wiki:")
    assert checks.previous(folder, "job", "daily") == run


def test_commands_come_from_the_base(project):
    configured(project, "echo from the base; exit 3")
    project.commit({".steward/config.yaml": "tests: {unit: 'true'}\n"})
    run = execute(project, commands.all_tests)
    kept = bodies.output_of(project.repo, run.evidence[0])
    assert (run.decision, run.evidence[0].exit_code, kept) == ("action_required", 3, "from the base\n")
    assert run.evidence[0].output_sha256 == hashlib.sha256(kept.encode()).hexdigest()


def test_a_test_with_no_command_shuts_the_gate(project):
    run = execute(project, lambda tree, ledger: commands.run_test(tree, ledger, "contract-test"))
    assert (run.decision, run.evidence[0].kind, run.evidence[0].status) == (
        "action_required",
        "contract_test",
        "not_run",
    )


def test_a_timeout_kills_all_that_the_command_started(project):
    configured(project, "sleep 60 & echo $! > child; wait", "test_timeout_seconds: 1\n")
    run = execute(project, commands.all_tests)
    assert run.decision == "action_required" and "timed out" in run.findings[0].message
    status = Path(f"/proc/{project.read('child').strip()}/status")
    wait_for(lambda: not status.exists() or "zombie" in status.read_text())


def test_a_command_gets_no_forge_token_and_shows_no_secret(tmp_path, monkeypatch):
    for name in ("GITHUB_TOKEN", "GITLAB_TOKEN", "GITEA_TOKEN", "CI_JOB_TOKEN", "STEWARD_FORGE_TOKEN"):
        monkeypatch.setenv(name, f"forge-{name}")
    monkeypatch.setenv("CLONE_FROM", "https://ci:forge-CI_JOB_TOKEN@example.com/a/b")
    monkeypatch.setenv("APP_SECRET", "plain words here")
    finished = commands.run('env > seen; echo "said $APP_SECRET"', tmp_path, 30)
    assert "forge-" not in (tmp_path / "seen").read_text()
    assert finished == (0, "said [masked]\n")


def test_a_long_output_keeps_its_start_and_end(tmp_path):
    output = commands.run("seq 1000000", tmp_path, 30).output
    assert output.startswith("1\n2\n") and output.endswith("\n1000000\n") and "left out" in output
    assert len(output) < 2.1 * commands.KEPT_BYTES
