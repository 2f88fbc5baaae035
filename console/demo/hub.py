"""The shop joins a hub, and has one change in each state."""

from ...core import git
from .stage import Stage
lazy from ...core import repo
lazy from ...core.knowledge.hub import digest, service
lazy from ...hooks.install import hub

_CHANGES = {
    "add-refunds": """\
entities:
  - {name: Refund, summary: 退款单, fields: [{name: amount, type: decimal}, {name: reason, type: string}]}
modules_updated: [{name: billing, changes: adds refund()}]
architecture_decisions: [{title: Refund window, summary: Refunds close after 14 days}]
glossary_terms: [{cn: 退款, en: Refund, definition: Money returned for an order}]
""",
    "card-fees": """\
entities: [{name: Charge, summary: One capture of a card, fields: [{name: fee, type: int}]}]
modules_updated: [{name: payment, changes: charge() takes the card's fee}]
""",
    "gift-cards": """\
modules_updated: [{name: order, changes: checkout() accepts gift cards}]
glossary_terms: [{cn: 礼品卡, en: Gift card, definition: Credit that was paid for in advance}]
""",
}


def play(stage: Stage) -> None:
    shop, folder = stage.shop, stage.folder / "hub"

    def push(name: str) -> None:
        text = f'schema_version: "1.0"\nservice: shop\nchange_name: {name}\n{_CHANGES[name]}'
        service.push(shop, name, text.encode(), name)

    hub.init(folder)
    written = [each.path for each in hub.join(shop, str(folder), "shop").files]
    git.run(shop.root, "add", "--", *written)
    git.run(shop.root, "commit", "--quiet", "--message", "Join the knowledge hub", "--", *written)
    push("add-refunds")
    digest.run(repo.require(folder))
    push("card-fees")
    # The hub is away for this one, and back for the steward's retry.
    away = folder.rename(folder.with_name("hub-away"))
    push("gift-cards")
    away.rename(folder)
