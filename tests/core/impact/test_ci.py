import subprocess

import pytest
import yaml

from steward.core.impact import ci

OURS = {"local": ci.JOB_FILES["gitlab"]}


@pytest.mark.parametrize("forge", ["github", "gitlab"])
def test_the_jobs_run_every_check(tmp_path, forge):
    (tmp_path / ci.GITLAB_MAIN).write_text("stages: [verify, ship]\n")
    text = ci.jobs(tmp_path, forge, "trunk")
    jobs = yaml.safe_load(text)
    assert (
        jobs["steward-gate"]["stage"] == "verify"
        if forge == "gitlab"
        else jobs[True]["push"] == {"branches": ["trunk"]}
    )
    for command in (
        "manifest check",
        "doctor --ci",
        "knowledge check --rule-coverage",
        "runs review",
        "manifest archive",
    ):
        assert f"steward {command}" in text


def test_nothing_is_installed_without_a_source():
    done = subprocess.run(["sh", "-c", ci.INSTALL[0]], capture_output=True, text=True)
    assert (done.returncode, "STEWARD_SOURCE" in done.stdout) == (1, True)


@pytest.mark.parametrize(
    ("text", "others"),
    [
        ("", []),
        ("job: {script: [a]}  # kept", []),
        ("include:\njob: {script: [a]}\n", []),
        ("include: a.yml  # kept\njob: {script: [a]}\n", ["a.yml"]),
        ("include: [a.yml]\n", ["a.yml"]),
        ("include:\n  # kept\n  - a.yml\n", ["a.yml"]),
        ("include:\n- project: p\n  file: f\n", [{"project": "p", "file": "f"}]),
        (
            "include:\n  # kept\n  project: p\n  file: f\n\njob: {script: [a]}\n",
            [{"project": "p", "file": "f"}],
        ),
    ],
)
def test_an_existing_pipeline_gains_only_an_include(text, others):
    added = ci.with_include(text, OURS["local"])
    assert yaml.safe_load(added) == (yaml.safe_load(text) or {}) | {"include": [OURS, *others]}
    assert added.count("# kept") == text.count("# kept")
    assert ci.with_include(added, OURS["local"]) == added
    assert (yaml.safe_load(ci.without_include(added, OURS["local"]) or "{}").get("include") or []) == others
