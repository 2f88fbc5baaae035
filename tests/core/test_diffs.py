import subprocess

from hypothesis import given, settings
from hypothesis import strategies as st

from steward.core import diffs

FILES = st.lists(st.sampled_from(["a\n", "b\n", "c\n", "\n", "中\n"]), max_size=30).map("".join)


@settings(max_examples=40)
@given(old=FILES, new=FILES)
def test_git_applies_the_diff(tmp_path, old, new):
    (tmp_path / "f").write_text(old)
    if diff := diffs.unified(old, new, "f"):
        subprocess.run(["git", "apply"], input=diff.encode(), cwd=tmp_path, check=True)
    assert (tmp_path / "f").read_text() == new


def test_a_huge_change_is_one_block():
    diff = diffs.unified("a\nb\n" * 20_000, "b\nc\n" * 20_000, "f")
    assert diff.count("@@ ") == 1
