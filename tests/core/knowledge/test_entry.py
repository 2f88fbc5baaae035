import pytest
from hypothesis import given
from hypothesis import strategies as st

from steward.core import yamlio
from steward.core.knowledge import entry, markdown, routing_map
from steward.core.knowledge.entry import Entry
from steward.core.knowledge.markdown import Heading, Link

PAGE = """\
---
id: refund
title: 退款 Refund
updated: 2027-01-02
sources:
  - src/a.py
  - src/b.py#B
---
# Refund `v2`
See [order](order.md#total), ![flow](flow.png) and [[Order#Total|it]].

```md
[not](a-link.md)
# not a heading
```
<!-- <a href="gone.md"> -->
<div>
<a id="old" href="x.md?a&amp;b">x</a>
</div>

## Refund v2
"""


def test_front_matter_and_outline():
    page = Entry("a/refund.md", PAGE)
    assert (page.id, page.title, page.kind, page.classification) == (
        "refund",
        "退款 Refund",
        "note",
        "internal",
    )
    assert page.field("updated") == "2027-01-02"
    assert page.line_of("sources", 1) == 7
    assert page.outline.headings == [Heading(1, "Refund v2", 9), Heading(2, "Refund v2", 21)]
    assert page.outline.links == [
        Link("link", "order.md#total", 10),
        Link("image", "flow.png", 10),
        Link("wiki", "Order#Total", 10),
        Link("link", "x.md?a&b", 18),
    ]
    assert page.outline.code_blocks == [(12, 15)]
    assert page.outline.anchors() == {"refund-v2", "refund-v2-1", "old"}


def test_plain_markdown_is_an_entry():
    page = Entry("ops/deploy.md", "Deploying\n===\ntext")
    assert (page.id, page.title, page.classification, page.problem) == (
        "ops/deploy",
        "Deploying",
        "internal",
        None,
    )


def test_a_bom_and_crlf_change_nothing():
    saved = entry.parse("a.md", b"\xef\xbb\xbf" + PAGE.replace("\n", "\r\n").encode())
    assert (saved.meta, saved.outline) == (Entry("a.md", PAGE).meta, Entry("a.md", PAGE).outline)


@pytest.mark.parametrize(
    ("text", "classification"),
    [
        ("---\nclassification: Public\n---\n", "public"),
        ("# Plan\n\n---\nclassification: secret\n---\n", "secret"),
        ("# Plan\n\n**Classification:** Confidential\n", "confidential"),
        ("  ---\n  classification: secret\n  ---\n", "secret"),
        ("—\nclassification: secret\n—\n", "secret"),
        ("```markdown\n---\nclassification: secret\n---\n```\n", "secret"),
        ("# Goods\n\nClassification: by weight.\n\n---\n", "internal"),
        ("\n\n--- \nclassification: confidential\n...\n", "confidential"),
        ("---\nclassification: top-secret\n---\n", "secret"),
        ("---\nclassification: [public]\n---\n", "secret"),
        ("---\nclassification: 机密\n---\n", "secret"),
        ("---\nclasification: confidential\n---\n", "confidential"),
        ("---\nClassification: secret\n---\n", "secret"),
        ("---\nclassification：secret\n---\n", "secret"),
        ("---\nmeta:\n  classification: secret\n---\n", "secret"),
        ("---\nclassification: secret\nclassification: public\n---\n", "secret"),
        ("---\ntitle: a: b\nclassification: public\n---\n", "internal"),
        ("---\ntitle: [\nclassification: confidential\n---\n", "confidential"),
        ("---\nclassification: secret\n# never closed\n", "secret"),
        ("classification: secret\n---\n# No opening fence\n", "secret"),
        ("<!-- note -->\n---\nclassification: secret\n---\n", "secret"),
        ('+++\nclassification = "secret"\n+++\n', "secret"),
        ("# How to\n```yaml\nclassification: secret\n```\n", "internal"),
        ("---\ntitle: Classification of orders\nclassifier: bayes\n---\n", "internal"),
    ],
)
def test_a_page_is_never_less_classified_than_it_might_be(text, classification):
    assert Entry("a.md", text).classification == classification


def test_another_encoding_is_secret_and_says_so():
    page = entry.parse("a.md", "---\ntitle: 退款\n---\n".encode("gbk"))
    assert page.classification == "secret"
    assert "UTF-8" in page.problem.message


@given(st.text("-\n :#[]`|<>ab中\t'", max_size=60))
def test_damage_to_front_matter_never_lowers_a_classification(noise):
    page = Entry("a.md", f"---\nclassification: secret\n{noise}\n---\n{noise}")
    assert page.classification == "secret"
    assert page.title
    assert all(1 <= link.line <= page.text.count("\n") + 1 for link in page.outline.links)


@pytest.mark.parametrize(
    ("heading", "anchor"),
    [
        ("What's new?", "whats-new"),
        ("退款（v2）规则", "退款v2规则"),
        ("a_b & Ünï", "a_b--ünï"),
        ("🎉 Done", "-done"),
    ],
)
def test_anchors_as_github_spells_them(heading, anchor):
    assert markdown.slug(heading) == anchor


def test_the_routing_map_omits_what_is_above_internal(tmp_path):
    (tmp_path / "refund.md").write_text(PAGE, "utf-8")
    (tmp_path / "keys.md").write_text("---\nclassification: confidential\n---\n# Keys\n")
    assert routing_map.write(tmp_path)
    assert not routing_map.write(tmp_path)
    routes = yamlio.parse((tmp_path / "_index.yaml").read_text("utf-8"), "map")["entries"]
    assert [route["id"] for route in routes] == ["refund"]


def test_broken_front_matter_keeps_its_id_and_title():
    broken = Entry("a.md", "---\nid: 'adr-12'\ntitle: ADR 12: Postgres\nowner: @data\n---\nText\n")
    assert (broken.id, broken.title, broken.problem.line) == ("adr-12", "ADR 12: Postgres", 3)
