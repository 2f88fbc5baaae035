"""The Agents tab's part of the demo: a lease, a breach that is restored, and a conflict to come."""

from .stage import Stage, commit

CART = "api/cart.graphql"
REFERENCE = "src/order/REFERENCE.md"
FILES = {CART: "type Query {\n  cart: Cart\n}\n\ntype Cart {\n  net: Int!\n}\n"}


def play(stage: Stage) -> None:
    order, docs = stage.actor("order"), stage.actor("docs")
    order.edit(CART, "  net: Int!\n", "  net: Int!\n  fee: Int!\n")

    # Nothing in this command shows that it writes into src/.
    docs.bash("make reference", {REFERENCE: "# cart\n\nsubtotal(lines), checkout(cart, customer)\n"})
    restore = {
        "tool_name": "Bash",
        "tool_input": {"command": f"rm {REFERENCE}"},
        "tool_use_id": "toolu_demo_restore",
    }
    if docs.event("PreToolUse", **restore).get("permissionDecision") != "deny":
        (docs.repo.root / REFERENCE).unlink()
        docs.event("PostToolUse", **restore, tool_response={})

    docs.edit("README.md", "sends invoices.", "sends invoices. Delivery costs extra.")
    readme = (stage.shop.root / "README.md").read_text("utf-8")
    commit(
        stage.shop.root,
        {"README.md": readme.replace("sends invoices.", "emails invoices.")},
        "Say how invoices go out",
    )
