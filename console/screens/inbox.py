"""The Inbox tab: everything that waits for a person."""

from ...core import clock
from ...core.releases import answers, inbox
from ...core.releases.request import Request
from ...core.repo import Repo
from ..app.list_tab import Change, Column, Detail, ListTab, Row, parts


class InboxTab(ListTab[Request]):
    TITLE = "Waiting"
    KINDS = ("request",)
    COLUMNS = (
        Column("Agent"),
        Column("Subject", flex=True),
        Column("Rule", minor=True),
        Column("Age", right=True),
    )
    EMPTY = "Nothing is waiting\nBlocked calls arrive here. Try one with `steward demo`."
    BINDINGS = [
        Change("a", "approve", "Approve", id="inbox.approve", tooltip="Let this call through, once."),
        Change("r", "reject", "Reject", id="inbox.reject", tooltip="Refuse it, with a note for the agent."),
    ]

    def load(self, repo: Repo) -> list[Row[Request]]:
        return [
            Row(each.id, [each.agent, each.subject, (each.rule, "error"), clock.age(each.time)], each)
            for each in inbox.pending(repo)
        ]

    def describe(self, row: Row[Request]) -> Detail:
        request = row.value
        facts = parts.facts({"Agent": request.agent, "Reason": (request.reason, "warning")})
        return Detail(
            request.subject, [facts, parts.content(request.detail, request.syntax)], request.subject
        )

    def action_approve(self) -> None:
        row = self.selected
        self.act(lambda: answers.approve(row.repo, row.value.id), "Approved.")

    def action_reject(self) -> None:
        row = self.selected
        self.ask(
            "Reject", lambda note: self.act(lambda: answers.reject(row.repo, row.value.id, note), "Rejected.")
        )
