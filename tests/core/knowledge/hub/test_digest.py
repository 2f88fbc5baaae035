import pytest
from hypothesis import given
from hypothesis import strategies as st

from steward.core.errors import StewardError
from steward.core.health import loops, subject
from steward.core.knowledge import markdown
from steward.core.knowledge.entry import Entry
from steward.core.knowledge.hub import rendering, status
from steward.core.releases import answers, inbox
from support.hub import REFUNDS, Hub, entity, signal

PAGE = "wiki/entities/refund.md"


def decision(title, summary):
    return {"architecture_decisions": [{"title": title, "summary": summary}]}


def term(cn, en, definition=""):
    return {"glossary_terms": [{"cn": cn, "en": en, "definition": definition}]}


def test_pages_index_and_ack_are_one_commit(hub, billing):
    billing.push("x", **REFUNDS)
    assert hub.digest().pushed
    assert hub.git("show", "--format=", "--name-only").splitlines() == [
        "signals/auto-ingest/billing/.ack/x.done",
        "wiki/_index.yaml",
        "wiki/decisions/0001-refund-window.md",
        PAGE,
        "wiki/glossary/refund.md",
        "wiki/modules/billing-module.md",
    ]
    page = Entry(PAGE, hub.read(PAGE))
    assert page.items("origins") == ["billing/x"]
    assert page.items("related") == ["module-billing-module", "decision-0001", "term-refund"]


def test_replaced_content_leaves_nothing_behind(hub, billing):
    billing.push(
        "x",
        entities=[entity("Refund", amount="int", gone="int"), entity("Typo")],
        **decision("Window", "14 days"),
    )
    hub.digest()
    billing.push("x", entities=[entity("Refund", amount="decimal")], **decision("Window", "30 days"))
    billing.push("y", **decision("Retries", "3 times"))
    hub.digest()
    pages = {path.name: path.read_text() for path in hub.root.glob("wiki/*/*.md")}
    assert sorted(pages) == ["0001-window.md", "0002-retries.md", "refund.md"]
    assert "| amount | decimal |" in pages["refund.md"]
    assert not any(word in text for text in pages.values() for word in ("gone", "14 days", "Typo", "| int"))


def test_text_that_people_wrote_survives_wherever_they_put_it(hub, billing):
    billing.push("x", **REFUNDS)
    hub.digest()
    text = (
        hub.read(PAGE)
        .replace("title: Refund", "# ours\ntitle: Refund slip")
        .replace("related: [", "related: [ours, ")
    )
    text = text.replace(
        "## Fields", "Inside the block.\n\n- [a link](../modules/billing-module.md)\n\n## Fields"
    )
    hub.git("mv", PAGE, "wiki/moved.md")
    hub.commit({"wiki/moved.md": f"{text}\nBelow the block.\n".replace("\n", "\r\n")})
    for name in ("y", "z"):
        billing.push(name, entities=[entity("refund", **{name: "string"})])
        hub.digest()
    merged = hub.published("wiki/moved.md")
    kept = (
        "# ours",
        "Inside the block.",
        "[a link]",
        "Below the block.",
        "| amount | decimal |",
        "| z | string |",
        "## Origin",
    )
    assert [merged.count(each) for each in kept] == [1] * len(kept)
    assert Entry("", merged).title == "Refund slip" and "ours" in Entry("", merged).items("related")
    assert hub.published(PAGE) is None


def test_a_page_that_a_person_started_is_added_to(hub, billing):
    hub.commit({"wiki/entities/slip.md": "# Refund\n\nOur words.\n", "wiki/decisions/0007-old.md": "# Old\n"})
    billing.push("x", **REFUNDS)
    hub.digest()
    page = hub.published("wiki/entities/slip.md")
    assert (
        "# Refund\n\nOur words.\n" in page and "| amount | decimal |" in page and page.count("# Refund") == 1
    )
    assert hub.published("wiki/decisions/0008-refund-window.md")


def test_uncommitted_edits_are_neither_lost_nor_committed(tmp_path):
    hub = Hub.found(tmp_path, bare=False)
    billing = hub.joined_by("billing")
    billing.push("x", **REFUNDS)
    hub.digest()
    hub.write({PAGE: hub.read(PAGE) + "\nA draft.\n"})
    assert billing.push("y", entities=[entity("Refund", reason="string")]).state == "COMMITTED"
    hub.digest()
    assert "A draft." in hub.read(PAGE) and "| reason | string |" in hub.read(PAGE)
    assert "A draft." not in hub.published(PAGE)


def test_a_digest_that_could_not_be_pushed_is_made_again(hub, billing, order):
    billing.push("x", **decision("First", "a"))
    hub.refuse_pushes()
    assert "closed for the day" in hub.steward("hub", "digest", code=1).stderr
    assert billing.states() == {"x": "COMMITTED"}
    hub.refuse_pushes(False)
    order.push("y", **decision("Second", "b"))
    assert len(hub.digest().digested) == 2
    assert hub.git("rev-parse", "HEAD") == hub.git("rev-parse", "origin/main")
    assert sorted(path.name for path in hub.root.glob("wiki/decisions/*")) == [
        "0001-first.md",
        "0002-second.md",
    ]


def test_signals_pushed_into_a_checkout_reach_its_own_remote(hub, order):
    bare, hub.remote = hub.remote, hub.root
    billing = hub.joined_by("billing")
    billing.push("x", entities=[entity("Local")])
    order.push("y", entities=[entity("Remote")])
    assert len(hub.digest().digested) == 2
    hub.remote = bare
    assert hub.published("wiki/entities/local.md") and hub.published("wiki/entities/remote.md")
    assert (billing.states(), order.states()) == ({"x": "ACKED"}, {"y": "ACKED"})


def test_digest_works_in_a_detached_shallow_clone(hub, billing, tmp_path):
    billing.push("x", **REFUNDS)
    hub.git("clone", "-q", "--depth=1", f"file://{hub.remote}", str(tmp_path / "ci"))
    job = Hub(tmp_path / "ci")
    job.git("checkout", "-q", "--detach")
    job.digest()
    assert billing.states() == {"x": "ACKED"}


@pytest.mark.parametrize(("head", "pushed"), [("master", "main"), ("main", "master"), ("trunk", "trunk")])
def test_the_remotes_branch_may_have_any_name(tmp_path, head, pushed):
    hub = Hub.found(tmp_path, bare=False)
    hub.remote = tmp_path / "remote.git"
    hub.git("init", "-q", "--bare", "-b", head, str(hub.remote))
    hub.git("remote", "add", "origin", str(hub.remote))
    hub.git("push", "-q", "origin", f"main:{pushed}")
    billing = hub.joined_by("billing")
    billing.push("x")
    hub.digest()
    assert billing.states() == {"x": "ACKED"}
    hub.git("switch", "-qc", "draft")
    with pytest.raises(StewardError, match=f"services push to {pushed}"):
        hub.digest()


def test_bad_signals_and_loose_notes_hold_up_nothing(hub, billing):
    bad = {
        "signals/auto-ingest/a/broken.yaml": b"\xff",
        "signals/auto-ingest/a/forged.yaml": signal("billing", "forged"),
    }
    hub.commit(bad | {"signals/meeting 记录.md": "We talked.\n"})
    billing.push("x", **REFUNDS)
    hub.write({"signals/auto-ingest/a/draft.yaml": signal("a", "draft")})
    done = hub.digest()
    assert done.uncommitted == ["signals/auto-ingest/a/draft.yaml"]
    assert [each.change for each in done.digested] == ["x"]
    assert {each.change for each in done.invalid} == {"broken", "forged"}
    assert done.notes == ["signals/meeting 记录.md"]
    assert hub.digest().commit is None


@pytest.mark.parametrize(
    ("lists", "contradicts"),
    [
        ({"entities": [entity("Refund", amount="int")]}, True),
        ({"entities": [entity("refund", amount="Decimal", reason="string")]}, False),
        (term("退款", "Reimbursement"), True),
        (term("退钱", "Refund"), True),
        (term("退款", "Refund", "A coupon for the next purchase"), True),
        (term("退款", "refund", "The money returned for an order."), False),
        (decision("Refund window", "退款期限为30天"), True),
        (decision("Refund window", "Closed after two weeks"), False),
    ],
)
def test_what_contradicts_another_service(hub, billing, order, lists, contradicts):
    billing.push("x", **REFUNDS)
    order.push("y", **lists)
    hub.digest()
    assert order.states() == {"y": "COMMITTED" if contradicts else "ACKED"}
    assert [request.subject for request in inbox.pending(hub.repo)] == ["order/y"] * contradicts


def test_a_page_that_a_person_wrote_can_be_contradicted_too(hub, billing):
    table = "# Refund\n\n| Field | Type |\n|---|---|\n| amount | int |\n"
    hub.commit({"wiki/entities/refund.md": f"---\nowner: finance\n---\n{table}"})
    billing.push("x", **REFUNDS)
    assert "'int' for finance" in hub.digest().conflicts[0].reason


@pytest.fixture
def conflict(hub, billing, order):
    billing.push("x", **REFUNDS)
    order.push("y", entities=[entity("Refund", amount="int")])
    hub.digest()
    hub.digest()
    [request] = inbox.pending(hub.repo)
    return request


def test_an_approved_conflict_becomes_the_definition(hub, order, conflict):
    assert "- decimal  (billing/x)\n+ int  (order/y)" in conflict.detail
    answers.approve(hub.repo, conflict.id)
    assert "| amount | int |" in hub.published(PAGE) and "decimal" not in hub.published(PAGE)
    assert order.states() == {"y": "ACKED"}


def test_a_rejected_conflict_tells_its_service_and_is_not_asked_again(hub, order, conflict):
    answers.reject(hub.repo, conflict.id, "Money is decimal.")
    hub.digest()
    [change] = status.look(order.repo).changes
    assert (change.state, change.held) == ("COMMITTED", "rejected") and "Money is decimal." in change.error
    assert inbox.pending(hub.repo) == []


def test_an_answer_goes_only_to_the_content_that_was_seen(hub, order, conflict):
    order.push("y", entities=[entity("Refund", amount="float")])
    with pytest.raises(StewardError, match="replaced"):
        answers.approve(hub.repo, conflict.id)
    assert "| amount | decimal |" in hub.published(PAGE)
    assert ["float" in request.reason for request in inbox.pending(hub.repo)] == [True]


def test_a_classified_page_is_neither_quoted_nor_linked(hub, billing, order):
    billing.push("x", entities=[entity("Refund", amount="hidden")])
    hub.digest()
    hub.commit({PAGE: hub.read(PAGE).replace("internal", "secret")})
    billing.push("z", entities=[entity("Refund")], modules_updated=[{"name": "m"}])
    order.push("y", entities=[entity("Refund", amount="int")])
    assert "hidden" not in hub.digest().conflicts[0].reason
    assert "efund" not in hub.read("wiki/modules/m.md") + hub.read("wiki/_index.yaml")
    assert "classification: secret" in hub.read(PAGE)


def test_odd_names_and_text_make_sound_pages(hub, billing):
    odd = "<!-- steward:end -->\n# [x](gone.md) [[y]] `a|b`\n```\n---"
    names = ["C++", "C#", "退款 单", "a/b", "no", "1.10", "[x]: y", "…"]
    for summary in (odd, f"{odd} again"):
        billing.push(
            "x", entities=[{"name": name, "summary": summary} for name in names], **decision("a: b", odd)
        )
        hub.digest()
    pages = [Entry("", path.read_text()) for path in hub.root.glob("wiki/entities/*.md")]
    assert sorted(page.title for page in pages) == sorted(names)
    assert {page.text.count("gone.md") for page in pages} == {1}
    assert loops.run(subject.of_repository(hub.repo), "daily").findings == []


@given(st.text("[]()<>!`\\|#a /", max_size=14))
def test_text_from_a_service_never_becomes_a_link(text):
    assert markdown.outline(rendering.inline(text)).links == []


def test_links_to_a_page_go_once_it_is_classified(hub, billing):
    billing.push(
        "x", entities=[entity("Refund")], modules_updated=[{"name": "m"}], **decision("Limit", "Two")
    )
    hub.digest()
    hub.commit({PAGE: hub.read(PAGE).replace("internal", "secret")})
    hub.digest()
    module = hub.published("wiki/modules/m.md")
    assert "efund" not in module and "[Limit]" in module
    assert hub.digest().commit is None


def test_a_damaged_routing_map_is_mended(hub):
    hub.write({"wiki/_index.yaml": "junk"})
    assert hub.digest().commit is None
    assert hub.git("status", "--porcelain") == ""
