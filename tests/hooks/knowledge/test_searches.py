import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from steward.hooks.knowledge.searches import could_match

PIECES = [
    *"abx .|()[]?*+^$",
    "ab",
    "(x)?",
    "(a|x)*",
    r"\|",
    r"\(",
    r"\)",
    r"\?",
    r"\w",
    r"\b",
    r"\.",
    "{0,1}",
    r"\{0\}",
    "[^a]",
    "[ax]",
]


@settings(max_examples=400)
@given(st.lists(st.sampled_from(PIECES), max_size=6).map("".join), st.sampled_from(["-G", "-E", "-F"]))
def test_it_never_rules_out_what_grep_finds(pattern, dialect):
    text = "ab a.b (b)\n"
    found = subprocess.run(["grep", dialect, "-e", pattern], input=text.encode(), capture_output=True).stdout
    assert not found or could_match(pattern, text, fixed=dialect == "-F")


@pytest.mark.parametrize(
    "pattern", ["total", r"def\s+total", "TODO|FIXME", r"class \w+\(Base\)", "import.*os", "库存"]
)
def test_it_rules_out_everyday_patterns(pattern):
    assert not could_match(pattern, "the plan is to buy it")
