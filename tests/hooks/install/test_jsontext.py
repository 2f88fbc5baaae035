import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from steward.core.errors import StewardError
from steward.hooks.install import jsontext

TEXT = st.sampled_from(["a", "b", "//", "/* x", '"', "\\", ",]", "文"])
VALUES = st.recursive(
    st.none() | st.integers(2, 4) | TEXT,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(TEXT, inner, max_size=3),
    max_leaves=10,
)
OBJECTS = st.dictionaries(TEXT, VALUES, max_size=4)


@given(
    OBJECTS, OBJECTS, st.sampled_from([None, 1, "\t"]), st.sampled_from(["", " // note, }", " /* note, */"])
)
def test_a_rewritten_file_holds_the_new_value(old, new, indent, comment):
    text = json.dumps(old, indent=indent).replace("\n", f"{comment}\n")
    assert jsontext.parse(text, "f", comments=True) == old
    assert jsontext.parse(jsontext.rewrite(text, new), "f", comments=bool(comment)) == new
    assert jsontext.rewrite(text, old) == text


def test_what_did_not_change_keeps_its_layout_and_comments():
    text = '{\n\t// ours\n\t"a": [1,2,  3], /* x */\n\t"b": 1.50, // last\n}\n'
    added = jsontext.rewrite(text, {"a": [1, 2, 3], "b": 1.5, "c": [1]})
    assert added == '{\n\t// ours\n\t"a": [1,2,  3], /* x */\n\t"b": 1.50, // last\n\t"c": [\n\t\t1\n\t]\n}\n'
    assert jsontext.rewrite(added, {"a": [1, 2, 3], "b": 1.5}) == text.replace("50,", "50")


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ('{\n"a": 1,\n}', "not valid JSON"),
        ('{\n// note\n"a": 1}', "f:2"),
        ('{"a": 1, "a": 2}', "'a' appears twice"),
        ('{"a": NaN}', "NaN"),
        ("[]", "object"),
        ("[" * 100_000, "nested"),
    ],
    ids=range(6),
)
def test_what_a_host_could_not_read_is_refused(text, said):
    with pytest.raises(StewardError, match=said):
        jsontext.parse(text, "f")
