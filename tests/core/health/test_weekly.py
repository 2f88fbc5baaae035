from pathlib import Path

from support.hub import Hub, entity
from support.wiki import in_knowledge, page, run

ADDRESS = {"street": "string", "city": "string", "zip": "string", "country": "string"}


def messages(done, check):
    return [each.message for each in done.findings if each.check == check]


def test_a_hubs_week(tmp_path):
    hub = Hub.found(tmp_path)
    billing, order = hub.joined_by("billing"), hub.joined_by("order")
    tax = {"modules_updated": [{"name": "tax", "changes": "more"}]}
    billing.push(
        "a", entities=[entity("BillingAddress", **ADDRESS), entity("Refund", id="int", amount="Money")], **tax
    )
    billing.push("b", entities=[entity("User", name="string", email="string")], **tax)
    order.push(
        "c",
        entities=[
            entity("ShippingAddress", **ADDRESS, note="string"),
            entity("Cart", id="int", refund="Refund"),
        ],
        **tax,
    )
    order.push("d", entities=[entity("User", name="string", email="string")])
    hub.digest()
    done = run(hub, "weekly")
    assert [(each["service"], each["changes"], each["entities"]) for each in done.data["services"]] == [
        ("billing", 2, 3),
        ("order", 2, 3),
    ]
    assert done.data["modules"] == [{"module": "tax", "changes": 3, "services": ["billing", "order"]}]
    assert messages(done, "patterns") == ["Module tax keeps changing, in billing, order."]
    assert messages(done, "gaps") == ["Money is named, but never defined."]
    assert messages(done, "abstractions") == [
        "BillingAddress (billing), ShippingAddress (order) are nearly the same entity.",
        "User (billing), User (order) are nearly the same entity.",
    ]
    report = Path(done.data["report"])
    assert report.parent == hub.root / "outputs"
    assert all(
        word in report.read_text() for word in ("| tax | 3 | billing, order |", "first_pass_ci", "Money")
    )


def test_code_that_changed_a_lot_with_no_backflow(tmp_path):
    billing = Hub.found(tmp_path).joined_by("billing")
    much = "x = 1\n" * 300
    billing.commit(
        {
            "src/tax/rates.py": much,
            "src/refunds/api.py": much,
            "tests/test_a.py": much,
            "src/small/a.py": "a\n",
        }
    )
    billing.push("a", entities=[entity("Refund")])
    assert [each.path for each in run(billing, "weekly").findings] == ["src/tax/rates.py"]


def test_searches_that_still_find_nothing(wiki):
    for query in ("优惠券", "优惠券", "chargeback", "refund"):
        wiki.steward("knowledge", "search", query)
    wiki.write(in_knowledge({"chargeback.md": page("# Chargeback\n")}))
    wiki.steward("knowledge", "search", "chargeback")
    assert messages(run(wiki, "weekly"), "gaps") == ["A search for '优惠券' found nothing."]
