import json
import shutil
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from steward.core.journal import prune, reader, segments, verify, writer


def fill(project, count=5):
    for number in range(count):
        writer.record(project.repo, "note", subject=f"n{number}")
    return segments.segments(project.repo.state)[-1]


def rewrite(segment, change):
    segment.write_bytes(b"".join(change(segment.read_bytes().splitlines(keepends=True))))


@pytest.mark.parametrize(
    ("change", "seq", "said"),
    [
        (lambda lines: [line.replace(b"n2", b"nX") for line in lines], 3, "record 3 was changed"),
        (
            lambda lines: [*lines[:2], lines[2][:-2] + b',"subject":"x"}\n', *lines[3:]],
            3,
            "record 3 was changed",
        ),
        (lambda lines: lines[:2] + lines[3:], 3, "record 3 was removed or moved"),
        (lambda lines: [lines[0], lines[2], lines[1], *lines[3:]], 2, "record 2 was removed or moved"),
        (lambda lines: [*lines[:2], b"junk\n", *lines[3:]], 3, "record 3 was damaged"),
        (lambda lines: [*lines[:4], b"junk\n"], 5, "record 5 was damaged"),
        (lambda lines: [*lines[:2], b'{"kind": "decision"}\n', *lines[2:]], 3, "this is no record"),
        (lambda lines: lines[1:], 1, "record 1 was removed"),
        (lambda lines: lines[:-1], 5, "cut off: record 5 is missing"),
        (lambda lines: [], 1, "records 1 to 5 are missing"),
    ],
)
def test_verify_names_the_first_damage_even_after_more_is_written(project, change, seq, said):
    rewrite(fill(project), change)
    result = project.json("log", "verify", code=1)
    assert result["seq"] == seq
    assert said in result["problem"]
    fill(project, 2)
    assert verify.verify(project.repo.state).seq == seq


def test_verify_sees_that_the_whole_folder_is_gone(project):
    shutil.rmtree(fill(project).parent)
    assert "records 1 to 5 are missing" in verify.verify(project.repo.state).problem


@pytest.mark.parametrize(("cut", "survivors"), [(1, 6), (40, 5)])
def test_a_torn_last_line_costs_at_most_that_line(project, cut, survivors):
    segment = fill(project)
    segment.write_bytes(segment.read_bytes()[:-cut])
    assert "torn" in project.steward("log", "verify").stderr
    writer.record(project.repo, "note", subject="after")
    assert json.loads(segment.read_bytes().splitlines()[-1])["subject"] == "after"
    result = verify.verify(project.repo.state)
    assert (result.ok, result.records) == (True, survivors)


def test_many_processes_write_one_chain(project):
    script = (
        "from steward.core import repo; from steward.core.journal import writer; writer.SEGMENT_BYTES = 20_000\n"
        "for n in range(200): writer.record(repo.require('.'), 'note', n=n)"
    )
    writers = [subprocess.Popen([sys.executable, "-c", script], cwd=project.root) for _ in range(5)]
    assert [each.wait() for each in writers] == [0] * 5
    result = verify.verify(project.repo.state)
    assert (result.ok, result.records, result.warnings) == (True, 1000, [])
    assert len(segments.segments(project.repo.state)) > 5


def test_secrets_are_masked_and_the_folder_is_private(project):
    writer.record(project.repo, "note", nested={"list": ["PASSWORD=hunter22"]})
    assert project.journal()[0]["nested"] == {"list": ["PASSWORD=[masked]"]}
    assert project.repo.state.stat().st_mode & 0o777 == 0o700


def test_pruning_leaves_a_chain_that_verifies(project):
    days = [f"2020-01-0{day}T12:00:00.000Z" for day in (1, 1, 2, 3)]
    writer.journal_of(project.repo).extend({"kind": "note", "time": time} for time in days)
    assert project.json("log", "prune", "--before", "2020-01-03")["records"] == 3
    assert [record["seq"] for record in project.journal()] == [4, 5]
    assert verify.verify(project.repo.state).ok
    prune.prune(project.repo, "2999")
    assert [record["kind"] for record in project.journal()] == ["prune", "prune"]
    assert verify.verify(project.repo.state).ok


def test_a_tail_follows_new_segments_and_a_new_journal(project, monkeypatch):
    monkeypatch.setattr(writer, "SEGMENT_BYTES", 300)
    fill(project, 2)
    tail = reader.Tail(project.repo.state)
    fill(project, 4)
    assert [record["seq"] for _, record in tail.read()] == [3, 4, 5, 6]
    assert list(tail.read()) == []
    for file in (*segments.segments(project.repo.state), project.repo.state / segments.HEAD):
        file.unlink()
    fill(project, 1)
    assert [record["seq"] for _, record in tail.read()] == [1]


@settings(max_examples=50)
@given(
    sizes=st.lists(st.sampled_from([0, 1, 50, 4095, 4096, 70_000]), max_size=8),
    torn=st.sampled_from([0, 9, 5000]),
)
def test_reading_backward_is_reading_forward_reversed(tmp_path, sizes, torn):
    (tmp_path / "journal").mkdir(exist_ok=True)
    content = b"".join(b"x" * size + b"\n" for size in sizes) + b"y" * torn
    (tmp_path / "journal/000000000001-2020-01-01.jsonl").write_bytes(content)
    forward = list(reader.lines_forward(tmp_path))
    assert [len(line) for _, line in forward] == sizes
    assert list(reader.lines_backward(tmp_path)) == forward[::-1]
    for index, (position, _) in enumerate(forward):
        assert list(reader.lines_backward(tmp_path, position)) == forward[:index][::-1]
