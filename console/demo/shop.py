"""The shop as it stands before any agent starts."""

WRITE_SETS = {
    "order": ["src/order/", "tests/", "api/", "docs/knowledge/order/"],
    "billing": ["src/billing/", "src/payment/", "db/", "api/", "docs/knowledge/billing/"],
    "docs": ["docs/", "README.md"],
}

FILES = {
    "README.md": "# Shop\n\nTakes orders, charges for them and sends invoices.\n",
    ".gitignore": "__pycache__/\n.env\n",
    "src/order/cart.py": '''\
"""A customer's cart."""


def subtotal(lines):
    return sum(line.price * line.quantity for line in lines)


def checkout(cart, customer):
    net = subtotal(cart.lines)
    return {"customer": customer.id, "net": net}
''',
    "src/payment/pay.py": '''\
"""Charging a card."""


def charge(order, card, fee=0):
    net = order["net"]
    total = net
    return card.capture(total)
''',
    "src/billing/invoice.py": '''\
"""Invoices, in cents."""

VAT = 0.20


def gross(net):
    return int(net * (1 + VAT))
''',
    "tests/test_cart.py": """\
from src.order.cart import subtotal


def test_an_empty_cart_is_free():
    assert subtotal([]) == 0
""",
    "docs/guide.md": "# Guide\n\nAdd items to a cart, then check out.\n",
}
