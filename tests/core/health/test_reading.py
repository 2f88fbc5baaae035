from hypothesis import given
from hypothesis import strategies as st

from steward.core.health.reading import page
from steward.core.knowledge.entry import Entry

PIECES = [
    *(
        "---\n",
        "\n",
        "# ",
        "## Fields\n",
        "- ",
        "```\n",
        "|",
        "| Field | Type |\n|---|---|\n",
        "| 中文 | en |\n-|-\n",
    ),
    *(
        "[[",
        "]]",
        "[a](",
        ")",
        "#",
        "%0A",
        "退款",
        "（Refund）",
        "A.b: int",
        "**",
        ": ",
        "14 days",
        "ADR-1",
        "\\",
    ),
    *("fields: [{name: a, type: b}, c]\n", "sources: [a, {b: c}]\n", "updated: x\n", "en: [a]\n", "Status: "),
]


@given(
    st.sampled_from(["a.md", "glossary.md", "glossary/a.md", "decisions/1.md", "entities/a#b.md"]),
    st.lists(st.sampled_from(PIECES), max_size=14).map("".join),
)
def test_whatever_is_read_lies_on_a_line_of_the_page(name, text):
    read = page.read(Entry(name, text), (0, 0, 0))
    facts = [*read.links(), *read.terms, *read.glosses, *read.fields, *read.sources, *read.cited_decisions]
    facts += read.decision.figures if read.decision else []
    assert all(1 <= fact.line <= text.count("\n") + 1 for fact in facts)
    assert set(read.needs.split("\n")) - {""} == {link.need for link in read.links()}
