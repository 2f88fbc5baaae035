"""The shop's own knowledge: three entries, one of them out of reach, and searches in both languages."""

from .stage import Stage
lazy from ...core.knowledge import gate, retrieval

FILES = {
    "docs/knowledge/order/cart.md": """\
---
id: cart
title: Cart
kind: entity
classification: public
owner: order
aliases: [购物车]
sources: [src/order/cart.py#subtotal]
required_tests: [tests/test_cart.py#test_an_empty_cart_is_free]
---
# Cart

What a customer means to buy. An empty cart is free. 登录后，游客的购物车会并入账号。
""",
    "docs/knowledge/billing/cents.md": """\
---
id: money-in-cents
title: Money is whole cents
kind: rule
owner: billing
aliases: [金额以分为单位]
sources: [src/billing/invoice.py#gross]
scope: Every amount that is stored or sent.
counter_example: price = 19.99
---
# Money is whole cents

Amounts are integers. A float once left an invoice a cent short of its [cart](../order/cart.md).
""",
    "docs/knowledge/billing/rates.md": """\
---
id: acquirer-rates
title: What the card acquirer charges us
kind: entity
classification: confidential
owner: billing
---
# What the card acquirer charges us

1.1% and 9 cents a charge, until the contract ends.
""",
}


def play(stage: Stage) -> None:
    retrieval.search(stage.actor("order").repo, "购物车")
    billing = stage.actor("billing")
    retrieval.search(billing.repo, "how are amounts stored?")
    retrieval.search(billing.repo, "chargeback")  # finds nothing, which the weekly report lists as a gap
    billing.read("docs/knowledge/billing/cents.md")
    gate.run(stage.shop)
