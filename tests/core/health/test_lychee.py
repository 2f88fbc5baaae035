"""On a documentation tree that npm ships, the broken links are the ones that lychee finds."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest


def test_broken_links_agree_with_lychee(project, tmp_path):
    if not (shutil.which("lychee") and shutil.which("npm")):
        pytest.skip("needs lychee and npm")
    shipped = Path(shutil.which("npm")).resolve().parents[1] / "docs/content"
    if not shipped.is_dir():
        pytest.skip("this npm came without its documentation")
    docs = shutil.copytree(shipped, tmp_path / "docs")
    command = ["lychee", "--offline", "--include-fragments", "--format=json", f"--root-dir={docs}", "."]
    errors = json.loads(subprocess.run(command, cwd=docs, capture_output=True).stdout)["error_map"]
    theirs = {
        (name.removeprefix("./"), each["span"]["line"]) for name, found in errors.items() for each in found
    }
    findings = project.json("health", "daily", "--path", docs, code=1)["findings"]
    assert {(each["path"], each["line"]) for each in findings if each["check"] == "links"} == theirs
