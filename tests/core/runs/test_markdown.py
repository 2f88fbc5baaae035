import html
import re

import pyromark
import pytest
from hypothesis import given
from hypothesis import strategies as st

from steward.core.runs import conditions, markdown

PIECES = [
    "@all",
    "/merge",
    "\n",
    "<b>",
    "[a](b)",
    "`",
    "`a b`",
    "*",
    "_",
    "__a__",
    "|",
    "#1",
    "&amp;",
    "\\",
    "~~",
    "http://x.y",
    "é",
    " ",
]


@given(st.lists(st.sampled_from(PIECES), min_size=1).map("".join))
def test_text_renders_as_it_reads_and_does_nothing(text):
    escaped = markdown.text(text)
    rendered = pyromark.html(f"said {escaped}.").strip().removeprefix("<p>said ").removesuffix(".</p>")
    rendered = re.sub("</?code>", "`", rendered)
    assert "<" not in rendered
    assert html.unescape(rendered).replace("\u200b", "") == " ".join(text.split())
    assert not re.search(r"@\w|#\d|://", html.unescape(rendered))
    assert not conditions.COMMAND.search(escaped)


@pytest.mark.parametrize("text", ["\x1b[31mred", "a\u202eb", "a\0b"])
def test_control_characters_are_dropped(text):
    assert markdown.text(text).isprintable() and "&#8203;" not in markdown.text(text)
