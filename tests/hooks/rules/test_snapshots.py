import os
import zlib

import pytest

from steward.core.agents import snapshots
from steward.core.journal.writer import journal_of
from steward.hooks.engine import control
from support.agents import Call, make, run, write


def last_diff(project):
    assert project.journal("alert") == []
    return snapshots.diff_of(project.repo, project.journal("decision")[-1])


def kept(project):
    return sorted(
        zlib.decompress(path.read_bytes()) for path in (project.repo.state / "snapshots").glob("*/*")
    )


@pytest.mark.parametrize("resident", ["1", "0"])
def test_a_calls_diff_leaves_out_what_a_person_did_before_it(guarded, monkeypatch, resident):
    monkeypatch.setenv("STEWARD_RESIDENT", resident)
    write(guarded, "src/a", "one\n")
    guarded.write({"src/a": "one\nby hand\n"})
    run(guarded, "sed -i s/one/two/ src/a")
    assert last_diff(guarded) == "--- a/src/a\n+++ b/src/a\n@@ -1,2 +1,2 @@\n-one\n+two\n by hand\n"
    last = snapshots.history(guarded.repo)[-1]
    assert (last.agent, snapshots.content(guarded.repo, last.after)) == ("agent-1", b"two\nby hand\n")


def test_opaque_and_folder_wide_commands_have_diffs_too(guarded):
    make(guarded, "echo made > src/new")
    assert "+made" in last_diff(guarded)
    run(guarded, "cp -r docs src/copy")
    assert "+++ b/src/copy/a" in last_diff(guarded)


def test_after_a_restart_the_last_known_version_stands_in(guarded):
    call = Call(guarded, "Write", {"file_path": "src/a", "content": "new\n"})
    control.stop(guarded.repo)
    guarded.write({"src/a": "new\n"})
    call.end()
    assert "-a\n+new" in last_diff(guarded)


def test_content_is_kept_once_and_never_if_ignored_secret_or_large(guarded):
    guarded.commit({".gitignore": "*.log\n"})
    for path, content in {
        "1": "same",
        "2": "same",
        "x.log": "log",
        ".env": "A=1",
        "big": "x" * 2**21,
    }.items():
        write(guarded, f"src/{path}", content)
    write(guarded, "src/c", f"key = ghp_{'a' * 36}")
    assert kept(guarded) == [b"key = [masked]", b"same"]


def test_the_oldest_go_first_past_the_cap(guarded):
    guarded.write({".steward/config.yaml": "agents: {snapshot_total_mib: 0.02}\n"})
    contents = [os.urandom(6000).hex() for _ in range(6)]
    for number, content in enumerate(contents):
        write(guarded, f"src/{number}", content)
    assert contents[-1].encode() in kept(guarded) and contents[0].encode() not in kept(guarded)
    assert sum(path.stat().st_size for path in (guarded.repo.state / "snapshots").glob("*/*")) <= 0.02 * 2**20


def test_pruning_drops_snapshots_but_not_what_a_revert_needs(guarded):
    write(guarded, "src/a", "old work\n")
    guarded.write({"docs/a": "mine\n"})
    make(guarded, "echo x > docs/a")
    journal_of(guarded.repo).extend([{"kind": "alert", "time": "2999-06-01T00:00:00.000Z"}])  # a new segment
    guarded.steward("log", "prune", "--before", "2999-01-01")
    assert b"old work\n" not in kept(guarded) and snapshots.history(guarded.repo) == []
    guarded.steward("release", "reject", guarded.json("release", "list")[0]["id"])
    assert guarded.read("docs/a") == "mine\n"
