"""Both health loops on the shop's pages, with one fault mended between two daily runs."""

from .stage import Stage, commit
lazy from ...core.health import loops, subject
lazy from ...hooks.doctor import pulse

_RETURNS = """\
---
title: Returns
kind: note
owner: support
updated: 2024-03-18
---
# Returns

A customer starts a return from the [order page]({guide}).
Damaged goods follow the [courier's claim form](claims.md).

Scope: parcels sent to consumers.

Counter-example: a wholesale pallet goes back under its contract.
"""
FILES = {"docs/knowledge/returns.md": _RETURNS.format(guide="../guide.md#returns")}


def play(stage: Stage) -> None:
    pages = subject.of_repository(stage.shop)
    loops.run(pages, "daily")
    mended = {name: _RETURNS.format(guide="../guide.md") for name in FILES}
    commit(stage.shop.root, mended, "Mend the link to the guide")
    loops.run(pages, "daily")
    loops.run(pages, "weekly", hook_load=pulse.hook_load)
