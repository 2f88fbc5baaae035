import pytest
from hypothesis import given
from hypothesis import strategies as st

from steward.core import yamlio
from steward.core.errors import StewardError

TEXT = st.text(st.characters(exclude_categories=("Cs",)), max_size=12)
DATA = st.recursive(
    st.none()
    | st.booleans()
    | st.integers(-(10**9), 10**9)
    | TEXT
    | st.sampled_from(["no", "1e3", "0x1", "1.10", "09"]),
    lambda inner: (
        st.lists(inner, max_size=4) | st.dictionaries(TEXT.filter(lambda key: key != "<<"), inner, max_size=4)
    ),
)


@given(DATA)
def test_what_is_dumped_reads_back_the_same(data):
    assert yamlio.parse(yamlio.dump({"data": data}), "f") == {"data": data}


def test_traps_stay_text():
    found = yamlio.parse("a: no\non: 2027-01-04\n200: 010\nb: 1:30\nc: 1.5\nd: true", "f")
    assert found == {"a": "no", "on": "2027-01-04", "200": "010", "b": "1:30", "c": 1.5, "d": True}


def test_merge_keys_and_aliases():
    assert yamlio.parse("a: &x {b: 1, c: 2}\nd: {<<: *x, c: 3}", "f")["d"] == {"b": 1, "c": 3}


BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}, *a{n}]\n" for n in range(40))


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("a: 1\nb: 2\na: 3", "f:3: the key 'a' is given twice"),
        (BOMB, "aliases expand"),
        ("[" * 100_000, "deeper than the limit of 100"),
        ("a: &a [*a]", "names no anchor"),
        ("a:\n\t- b", "Indent with spaces"),
        ("a: [b\nc: d", "f:1: not valid YAML.*Close the bracket"),
        ("a: 1\nb: [\n", "f:2: .*Close the bracket"),
        ('a: "b\nc: d\ne: f', "f:1: .*Close the quote"),
        ("a: 1\nb:2\nc: 3", "f:2: .*a colon and a space"),
        ("a: 1\nb：2\nc: 3", "f:2: .*full-width colon"),
        ("a:\n  b: 1\n c: 2", "f:3: .*indentation"),
        ('a: "src\\order"', "f:1: .*single quotes"),
        ("a: POST /x: y", "f:1: .*Quote text that holds a colon"),
        ("a: 1\n---\nb: 2", "2 YAML documents"),
        ("a: \0", "control character"),
        ("paths:\n  - *.md", "Quote"),
    ],
    ids=range(16),
)
def test_refusals_name_the_cause(text, said):
    with pytest.raises(StewardError, match=said):
        yamlio.parse(text, "f")
