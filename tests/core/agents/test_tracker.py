"""Whatever happens to a worktree, the watcher and git's scan both report exactly what differs on disk."""

import contextlib
import shutil
import sys
import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from steward.core.agents import pictures, tracker, versions
from support.project import Project

START = {".gitignore": "skip/\n", "a/a": "1", "a/b/a": "1", "b": "1"}
paths = st.lists(st.sampled_from(["a", "b", "c", "skip"]), min_size=1, max_size=3).map("/".join)
steps = st.tuples(st.sampled_from(["write", "write", "remove", "move", "link", "chmod"]), paths, paths)


def carry_out(root, step):
    action, path, other = step[0], root / step[1], root / step[2]
    with contextlib.suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        if action == "write":
            path.write_text(step[2])
        elif action == "remove":
            shutil.rmtree(path) if path.is_dir() else path.unlink()
        elif action == "move":
            path.rename(other)
        elif action == "link":
            path.symlink_to("/nowhere/at/all")
        elif path.is_file():
            path.chmod(0o755)


def on_disk(root):
    found = (path for path in root.rglob("*") if path.is_symlink() or path.is_file())
    seen = (path for path in found if {".git", "skip"}.isdisjoint(path.relative_to(root).parts[:-1]))
    return {
        str(path.relative_to(root)): path.is_symlink() or (path.read_text(), path.stat().st_mode)
        for path in seen
    }


@pytest.mark.skipif(sys.platform != "linux", reason="the watcher needs inotify")
@settings(max_examples=25)
@given(st.lists(st.lists(steps, max_size=6), min_size=1, max_size=3))
def test_pictures_differ_exactly_where_the_disk_does(calls):
    with tempfile.TemporaryDirectory() as folder:
        project = Project.create(Path(folder), START)
        repo = project.repo
        with contextlib.closing(tracker.Tracker(repo)) as watching:
            cameras = (watching.picture, lambda: pictures.scan(repo, {}))
            for call in calls:
                before, earlier = on_disk(repo.root), [take() for take in cameras]
                for step in call:
                    carry_out(repo.root, step)
                after = on_disk(repo.root)
                expected = {
                    path for path in before.keys() | after.keys() if before.get(path) != after.get(path)
                }
                for old, take in zip(earlier, cameras, strict=True):
                    changes = pictures.changes(repo, old, take())
                    assert {change.path for change in changes} == expected
                    assert len(versions.still_differing(repo, changes)) == len(expected)
