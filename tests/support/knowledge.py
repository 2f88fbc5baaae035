"""A small knowledge base, with one entry at each classification."""

import subprocess

from .project import Project

FOLDER = "docs/knowledge"
# Nothing that an agent at the default clearance is given may hold one of these.
HIDDEN_WORDS = ("Orchid", "兰花", "Zephyr", "4417", "Halcyon")


def page(title, body="", **meta):
    header = "".join(f"{key}: {value}\n" for key, value in {"title": title, **meta}.items())
    return f"---\n{header}---\n# {title}\n\n{body}\n"


ENTRIES = {
    f"{FOLDER}/refund.md": page(
        "Refund",
        "Money returned for an order, by `RefundService`.",
        id="refund",
        kind="entity",
        aliases="[退款]",
    ),
    f"{FOLDER}/window.md": page(
        "Refund window",
        "Some history.\n\n## Limit\n\nRefunds close after 14 days.",
        id="window",
        kind="decision",
        related="[refund]",
    ),
    f"{FOLDER}/库存 规则.md": "# 库存扣减规则\n\n下单时预占库存，支付后用Redis扣减。\n",
    f"{FOLDER}/welcome.md": page(
        "Onboarding tour", "Start with the cart.", id="welcome", classification="public"
    ),
    f"{FOLDER}/plans/merger.md": page(
        "Orchid 兰花计划",
        "The refund desk of Zephyr is bought for 4417.",
        id="merger",
        classification="secret",
    ),
    f"{FOLDER}/plans/fraud.md": page(
        "Halcyon", "Refund fraud scores.", id="fraud", classification="confidential"
    ),
}


def leaks(*shown):
    return [word for word in HIDDEN_WORDS if word.lower() in " ".join(map(str, shown)).lower()]


def join_hub(project, folder, pages=None):
    """Make a hub with these wiki pages, and join it as `billing`. Returns the hub's checkout."""
    project.steward("hub", "init", folder)
    hub = Project(folder)
    hub.commit({f"wiki/{name}": text for name, text in (pages or {}).items()})
    project.steward("hub", "join", folder, "--service", "billing")
    return hub


def blob_hash(project, path):
    return subprocess.check_output(["git", "hash-object", path], cwd=project.root, text=True).strip()
