"""The keys that answer requests. An answer goes to what the steward saw."""

import posixpath
import time
from collections.abc import Callable

from ...core.errors import StewardError
from ...core.releases import answers, widening
from ...core.releases.request import Reach, Request
from ...core.repo import Repo
from ...core.text import count
from ..app.list_tab import Binding, Change, ListTab, Row
from ..widgets.columns import clipped
from .requests import joined

Target = tuple[Repo, Request]

# A key pressed this soon after the selected request changed by itself was meant for the one before.
SETTLE_SECONDS = 0.5
_ANSWERS = ("approve('once')", "approve('session')", "approve('path')", "approve_folder", "reject")
_LABELS = {
    ("breach", "a"): "Keep",
    ("breach", "r"): "Revert",
    ("run", "a"): "Release",
    ("conflict", "a"): "Accept",
}
_APPROVED = {"once": "Approved once", "session": "Approved for the session", "path": "Added to the write set"}


class AnsweringTab[T](ListTab[T]):
    BINDINGS = [
        Change(
            "a",
            _ANSWERS[0],
            "Approve once",
            id="request.approve",
            tooltip="Let the call through once, keep a breach, or release a run.",
        ),
        Change(
            "s",
            _ANSWERS[1],
            "For session",
            id="request.session",
            tooltip="Approve it for as long as the agent's session lasts.",
        ),
        Change(
            "p",
            _ANSWERS[2],
            "Add path",
            id="request.path",
            tooltip="Approve it, and add its files to the write set.",
        ),
        Change(
            "P",
            _ANSWERS[3],
            "Add folder",
            show=False,
            id="request.folder",
            tooltip="Approve it, and add a folder to the write set.",
        ),
        Change(
            "r",
            _ANSWERS[4],
            "Reject",
            id="request.reject",
            tooltip="Refuse it with a note for the agent, or revert a breach.",
        ),
        Change(
            "u",
            "revoke",
            "Revoke",
            id="request.revoke",
            tooltip="Take back an approval that is still in force.",
        ),
    ]

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self._seen: tuple[str, str, str] | None = None
        self._changed_at = -SETTLE_SECONDS

    def request_of(self, row: Row[T]) -> Request | None:
        raise NotImplementedError

    def targets(self) -> list[Target]:
        """The marked requests, or else the selected one."""
        marked = self.list.marked
        rows = [row for row in self.list.rows if row.identity in marked] if marked else [self.selected]
        return [(row.repo, request) for row in rows if (request := self.request_of(row))]

    def why_not(self, action: str) -> str | None:
        if action not in (*_ANSWERS, "revoke"):
            return None
        requests = [request for _, request in self.targets()]
        if action == "revoke":
            return (
                None
                if requests and all(map(answers.is_revocable, requests))
                else "No approval is in force here."
            )
        if not requests or any(request.status != "pending" for request in requests):
            return "Nothing here waits for an answer."
        if action == "approve('session')" and any(request.kind != "call" for request in requests):
            return "Only a blocked call can be approved for the session."
        if action in ("approve('path')", "approve_folder") and not all(map(widening.can_widen, requests)):
            return "It names no path that a write set could hold."
        return None

    def label(self, binding: Binding) -> str:
        request = self.request_of(self.selected) if self.list.rows and not self.list.marked else None
        return _LABELS.get((request.kind if request else "", binding.key), binding.description)

    def selection_changed(self, *, by_hand: bool = False) -> None:
        request = self.request_of(self.selected) if self.list.rows else None
        seen = (
            (request.id, request.subject, request.detail) if request and request.status == "pending" else None
        )
        if by_hand:
            self._changed_at = -SETTLE_SECONDS
        elif self._seen and seen != self._seen:
            self._changed_at = time.monotonic()
        self._seen = seen
        super().selection_changed(by_hand=by_hand)

    def action_approve(self, scope: Reach) -> None:
        if targets := self._seen_targets():

            def approve() -> None:
                self._answer(targets, _APPROVED[scope], lambda repo, id: answers.approve(repo, id, scope))

            if self.list.marked:
                self.confirm(f"Approve {_named(targets)}?", _listed(targets), approve)
            else:
                approve()

    def action_approve_folder(self) -> None:
        if targets := self._seen_targets():

            def approve(folder: str) -> None:
                self._answer(
                    targets,
                    f"Added {folder}",
                    lambda repo, id: answers.approve(repo, id, "path", path=folder),
                )

            first = targets[0][1].paths[0]
            folder = f"{posixpath.dirname(first)}/" if "/" in first else first
            self.ask(
                "Add a folder to the write set",
                approve,
                message=_listed(targets),
                value=folder,
                required=True,
            )

    def action_reject(self) -> None:
        if targets := self._seen_targets():

            def reject(note: str) -> None:
                self._answer(targets, "Rejected", lambda repo, id: answers.reject(repo, id, note))

            verb = "Revert" if all(request.kind == "breach" for _, request in targets) else "Reject"
            hint = f"A note{' for the agent' if targets[0][1].agent else ''}, if you like"
            self.ask(f"{verb} {_named(targets)}", reject, message=_listed(targets), placeholder=hint)

    def action_revoke(self) -> None:
        self._answer(self.targets(), "Revoked", answers.revoke)

    def _seen_targets(self) -> list[Target]:
        if not self.list.marked and time.monotonic() - self._changed_at < SETTLE_SECONDS:
            self.app.notify(
                "The selected request has just changed. Look, then press again.", severity="warning"
            )
            return []
        return self.targets()

    def _answer(self, targets: list[Target], verb: str, answer: Callable[[Repo, str], Request]) -> None:
        def work() -> str:
            failures = []
            for repo, request in targets:
                try:
                    answer(repo, request.id)
                except StewardError as error:
                    failures.append(str(error))
            if failures:
                tally = (
                    f"{verb}: {len(targets) - len(failures)} of {len(targets)}. " if len(targets) > 1 else ""
                )
                raise StewardError(tally + " ".join(failures))
            return f"{verb}: {_subject(targets[0][1]) if len(targets) == 1 else _named(targets)}"

        self.list.marked.clear()
        self.app.clear_notifications()
        self.act(work, lambda message: message)


def _named(targets: list[Target]) -> str:
    return f"this {targets[0][1].kind}" if len(targets) == 1 else count(len(targets), "request")


def _listed(targets: list[Target], most: int = 8) -> str:
    lines = [joined(request.agent, _subject(request)) for _, request in targets[:most]]
    return "\n".join([*lines, f"and {len(targets) - most:,} more"] if len(targets) > most else lines)


def _subject(request: Request) -> str:
    return clipped(" ".join(request.subject[:200].split()), 56)
