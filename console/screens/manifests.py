"""The Manifests tab: read the risks beside the diff, and approve, reject, edit, gate or audit."""

import os
import tempfile
from collections.abc import Callable, Hashable
from pathlib import Path

from ...core import files, git
from ...core.errors import StewardError
from ...core.impact import audit, dossier, listing, review
from ...core.impact.audit import Merged
from ...core.impact.dossier import Dossier
from ...core.impact.listing import Summary
from ...core.repo import Repo
from ...core.runs.model import Run
from ..app.list_tab import Binding, Change, Column, Detail, ListTab, Row, parts
from ..widgets import manifest_view


class ManifestsTab(ListTab[Summary]):
    TITLE = "Manifests"
    KINDS = ("manifest", "run", "agent")
    REFRESH_SECONDS = 10
    SIDE_BY_SIDE = False
    COLUMNS = (
        Column("Status"),
        Column("Branch"),
        Column("Risks"),
        Column("Waits for", flex=True),
        Column("Where", minor=True),
    )
    EMPTY = (
        "No manifest is pending\n"
        "`steward manifest draft` writes one for a branch's API or schema change.\n"
        "`f` fetches the remotes' branches, and `A` audits a merged change."
    )
    ROWLESS = ("fetch", "audit")
    BINDINGS = [
        Change(
            "a", "approve", "Approve", id="manifests.approve", tooltip="Approve what you see, as an owner."
        ),
        Change("r", "reject", "Reject", id="manifests.reject", tooltip="Send the change back with a note."),
        Change(
            "c", "check", "Gate", id="manifests.check", tooltip="Run the merge gate, with the branch's tests."
        ),
        Change("e", "edit", "Edit", id="manifests.edit", tooltip="Edit the manifest in $EDITOR."),
        Change("p", "push", "Push", id="manifests.push", tooltip="Push the branch with its review."),
        Change(
            "f", "fetch", "Fetch", show=False, id="manifests.fetch", tooltip="Fetch the remotes' branches."
        ),
        Change(
            "A", "audit", "Audit", id="manifests.audit", tooltip="Judge a merged change, drawn at random."
        ),
        Binding(
            "o", "open", "Source", show=False, id="manifests.open", tooltip="Read the manifest as written."
        ),
    ]

    def __init__(self, name: str) -> None:
        super().__init__(name)
        # What was last drawn for each row. An answer goes to that, or to nothing.
        self._shown: dict[Hashable, Dossier] = {}

    def load(self, repo: Repo) -> list[Row[Summary]]:
        if not git.ask(repo.root, "rev-list", "--all", "--max-count=1"):
            return []
        return [Row(one.branch, manifest_view.cells(one), one) for one in listing.pending(repo)]

    def describe(self, row: Row[Summary]) -> Detail:
        summary = row.value
        if summary.problem:
            self._shown.pop(row.identity, None)
            return Detail(
                summary.path,
                [parts.text((f"✗ {summary.problem}", "error")), parts.hint("`e` opens it in your editor.")],
            )
        found = dossier.read(row.repo, summary.branch)
        self._shown = {row.identity: found}
        return Detail(f"{summary.branch} · {summary.path}", manifest_view.dossier(found), copy=found.text)

    def why_not(self, action: str) -> str | None:
        if action in ("approve", "reject") and self.selected.value.problem:
            return "The manifest is not valid. Edit it first."
        return None

    def action_approve(self) -> None:
        self._as_owner("Approve", lambda row, seen, owner: self._sign(row, seen, owner, "approved", ""))

    def action_reject(self) -> None:
        def with_note(row: Row[Summary], seen: Dossier, owner: str) -> None:
            title = f"Reject {row.value.branch} as {owner}"
            self.ask(
                title,
                lambda note: self._sign(row, seen, owner, "rejected", note),
                placeholder="What should change?",
                required=True,
            )

        self._as_owner("Reject", with_note)

    def action_check(self) -> None:
        row = self.selected

        def report(run: Run) -> None:
            passed = "The gate is open" if run.passed else f"The gate is shut ({run.tally()})"
            self.app.notify(
                f"{passed} for {row.value.branch}.", severity="information" if run.passed else "warning"
            )

        self.act(lambda: dossier.check(row.repo, row.value.branch), report, busy=f"Gating {row.value.branch}")

    def action_push(self) -> None:
        row = self.selected
        branch = row.value.branch
        self.confirm(
            f"Push {branch}?",
            "Its commits and its review go to the remote.",
            lambda: self.act(lambda: review.push(row.repo, branch), f"Pushed {branch}.", busy="Pushing"),
        )

    def action_fetch(self) -> None:
        repos = self.app.repos
        self.act(lambda: [listing.fetch(repo) for repo in repos], "Fetched.", busy="Fetching")

    def action_open(self) -> None:
        row = self.selected
        self.act(
            lambda: dossier.text_of(row.repo, row.value),
            lambda text: self.view(
                Detail(row.value.path, [parts.code(text, "yaml", first_line=1)], copy=text)
            ),
        )

    def action_edit(self) -> None:
        row = self.selected
        if row.value.worktree:
            self.edit(Path(row.value.worktree, row.value.path))
        else:
            self.act(lambda: dossier.text_of(row.repo, row.value), lambda text: self._edit_copy(row, text))

    def action_audit(self) -> None:
        repo = self.repo
        self.act(
            lambda: audit.sample(repo, 1),
            lambda drawn: self._audit(repo, drawn[0]) if drawn else "No merged change waits for an audit.",
        )

    def _as_owner(self, verb: str, then: Callable[[Row[Summary], Dossier, str], None]) -> None:
        row = self.selected
        if not (seen := self._shown.get(row.identity)):
            self.app.notify("The manifest is still being read.", severity="warning")
            return
        title = f"{verb} {row.value.branch} as"
        if not seen.owners:
            self.ask(
                title,
                lambda owner: then(row, seen, owner),
                placeholder="Your name as an owner",
                required=True,
            )
            return
        signed = seen.summary.approved_by
        owners = sorted(seen.owners, key=lambda owner: owner in signed)
        self.choose(
            title,
            {f"{owner} (has approved)" if owner in signed else owner: owner for owner in owners},
            lambda owner: then(row, seen, owner),
        )

    def _sign(self, row: Row[Summary], seen: Dossier, owner: str, verdict: review.Verdict, note: str) -> None:
        def sign() -> str:
            signed = review.sign(row.repo, row.value.branch, owner, verdict, note, seen=seen.digest)
            return (
                f"{signed.message} Press p to push it."
                if row.value.remote and signed.commit
                else signed.message
            )

        self.act(sign, str)

    def _edit_copy(self, row: Row[Summary], before: str) -> None:
        """No worktree has this branch, so a copy is edited and then committed."""
        handle, name = tempfile.mkstemp(prefix="steward-manifest-", suffix=".yaml")
        os.close(handle)
        files.write_atomic(copy := Path(name), before)

        def save() -> str:
            try:
                after = files.read_text(copy)
                done = (
                    dossier.save(row.repo, row.value.branch, before, after)
                    if after != before
                    else "Nothing changed."
                )
            except StewardError as error:
                raise StewardError(str(error), f"Your text is kept in {copy}.") from error
            copy.unlink()
            return done

        self.edit(copy, then=lambda: self.act(save, str))

    def _audit(self, repo: Repo, merged: Merged) -> None:
        def judge(note: str) -> None:
            self.act(
                lambda: audit.judge(repo, merged.path, not note.strip(), note),
                f"Recorded your verdict on {merged.branch}.",
            )

        self.ask(
            f"Audit {merged.branch}",
            judge,
            message=manifest_view.audit_question(merged),
            placeholder="What it missed; empty if nothing",
        )
