import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from steward.console.app import history, sieve
from steward.console.app.history import Search
from steward.core.journal import reader, writer
from steward.core.repo import Repo

RECORD = {
    "kind": "decision",
    "agent": "order",
    "verdict": "deny",
    "rule": "write-set",
    "subject": 'echo "É\\x" 订单',
}


@pytest.mark.parametrize(
    ("typed", "found"),
    [
        ("", True),
        ("ORDER echo", True),
        ("order !echo", False),
        ("rule:write", True),
        ("rule:set", False),
        ("!verdict:pass", True),
        ("rule:", True),
        ("é\\x 订单", True),
        ('"x  y"', False),
        ("subject", False),
        ("kind:result", False),
        ("!", True),
    ],
)
def test_what_a_search_means(typed, found):
    assert Search(typed).matches(RECORD) == found


def test_a_result_is_shown_only_when_its_kind_is_asked_for():
    result = RECORD | {"kind": "result"}
    assert not Search("echo").matches(result)
    assert Search("kind:result echo").matches(result)


@settings(max_examples=150)
@given(
    subjects=st.lists(st.text('aAbÉéİK订"\\\n\u2028\u212a :', max_size=8) | st.just("b" * 900), max_size=25),
    typed=st.sampled_from(["", "!", "agent:"]).flatmap(
        lambda lead: st.text('abéİik订"\\ ', max_size=3).map(lead.__add__)
    ),
    limit=st.integers(1, 5),
    backward=st.booleans(),
)
def test_paging_by_raw_bytes_finds_what_reading_every_record_finds(subjects, typed, limit, backward):
    with tempfile.TemporaryDirectory() as name, pytest.MonkeyPatch.context() as patch:
        patch.setattr(history, "BLOCK_BYTES", 500)
        patch.setattr(sieve, "MISSES_ALLOWED", 1)
        patch.setattr(writer, "SEGMENT_BYTES", 2000)
        repo, search = Repo(*[Path(name)] * 5), Search(typed)
        writer.Journal(repo.state).extend(
            {"kind": "decision", "subject": each, "agent": each} for each in subjects
        )
        ends = {repo: reader.end(repo.state)}
        page, found = history.Page([], ends if backward else {repo: reader.BEGINNING}, "", False), []
        while not page.finished:
            page = history.page(
                search, page.cursors, None if backward else ends, limit, seconds=0 if limit == 1 else 9
            )
            found += [entry.record for entry in page.entries]
        expected = list(filter(search.matches, reader.records(repo.state)))
    assert found == (expected[::-1] if backward else expected)
