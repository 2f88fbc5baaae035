import json
import subprocess

import pytest

from support.project import Project
from support.shell import objections, scoped
from support.shell_inputs import FIXTURES


@pytest.mark.parametrize("file", ["cases.jsonl", "more-cases.jsonl"])
def test_the_write_set_rule_agrees_with_what_really_changed(tmp_path, monkeypatch, file):
    (tmp_path / "temp").mkdir()
    monkeypatch.setenv("TMPDIR", str(tmp_path / "temp"))
    subprocess.run(["sh", FIXTURES / "fixture.sh", tmp_path / "shop"], check=True)
    project = scoped(Project(tmp_path / "shop"), "src/order/", "docs/order/")
    cases = [json.loads(line) for line in (FIXTURES / file).read_text("utf-8").splitlines()]
    verdicts = [(case, objections(project, case["command"], "write-set")) for case in cases]
    assert [
        (case["command"], found) for case, found in verdicts if bool(found) != (case["expect"] == "deny")
    ] == []
