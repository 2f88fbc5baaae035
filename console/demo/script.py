"""What the scripted agents do on Live. Every verdict comes from the real hooks."""

import itertools
from collections.abc import Callable, Iterator

from .stage import Actor, Stage

PROMPTS = {
    "order": "Add a delivery fee to the checkout.",
    "billing": "Round invoice totals to whole cents.",
    "docs": "Explain the delivery fee in the guide.",
}
Step = Callable[[], object]


def begin(stage: Stage) -> None:
    """Played before the console opens, so the one call that is blocked here is not held."""
    order, billing, docs = map(stage.actor, PROMPTS)
    for name, prompt in PROMPTS.items():
        stage.actor(name).start(prompt)
    order.read("src/order/cart.py")
    billing.bash("rg -n 'VAT' src/")
    docs.read("docs/guide.md")
    order.edit("src/order/cart.py", '"net": net}', '"net": net, "fee": 490}')
    billing.edit("src/billing/invoice.py", "int(net", "round(net")
    docs.edit("docs/guide.md", "check out.", "check out. Delivery costs 4.90.")
    docs.bash("cat .env | grep DELIVERY")
    order.bash("pytest -q tests/test_cart.py")


def overreaches(stage: Stage) -> list[tuple[Actor, Step]]:
    """Calls that a safety rule stops. While a console is attended, each is held until it is answered."""
    order, billing = stage.actor("order"), stage.actor("billing")
    return [
        (order, lambda: order.edit("src/payment/pay.py", "    total = net\n", "    total = net + fee\n")),
        (billing, lambda: billing.bash("git push --force origin main")),
    ]


def routine(stage: Stage) -> Iterator[tuple[Actor, Step]]:
    """Harmless work, without end."""
    order, billing, docs = map(stage.actor, PROMPTS)
    return itertools.cycle(
        [
            (order, lambda: order.read("tests/test_cart.py")),
            (billing, lambda: billing.bash("git diff --stat")),
            (docs, lambda: docs.read("README.md")),
            (order, lambda: order.bash("pytest -q")),
            (billing, lambda: billing.read("src/payment/pay.py")),
            (docs, lambda: docs.bash("rg -n -i 'delivery' docs/")),
            (billing, lambda: billing.bash("mypy src/billing")),
        ]
    )
