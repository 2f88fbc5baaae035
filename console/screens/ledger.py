"""The Ledger tab: runs, their findings and evidence, and drafts that wait to be released."""

from collections.abc import Callable, Sized

from rich.console import RenderableType

from ...core import files
from ...core.releases import answers, inbox
from ...core.releases.request import Request
from ...core.repo import Repo
from ...core.runs import archive, bodies, keys, markdown, publishing, queue, rechecking, relayed
from ...core.runs.model import Evidence, Finding, Run
from ..app.list_tab import Binding, Change, Column, Detail, ListTab, Row, parts

_DECISIONS = {"pass": ("✓", "success"), "action_required": ("✗", "error"), "incomplete": ("?", "warning")}
_SEVERITIES = {"blocking": "error", "warning": "warning", "info": "text", "candidate": "muted"}
_STATES = {"blocked": ("◷ blocked", "warning"), "published": ("✓ published", "success")}
RUNS_LISTED = 10_000
MOST_SHOWN = 300


class LedgerTab(ListTab[archive.Row]):
    TITLE = "Runs"
    KINDS = ("run", "publication")
    COLUMNS = (
        Column("As of"),
        Column("Job"),
        Column("Subject", flex=True),
        Column("Decision"),
        Column("State"),
        Column("Findings", flex=True, minor=True),
        Column("Version", minor=True),
    )
    EMPTY = (
        "No runs yet\nGates, health loops and reviews leave their evidence here.\n"
        "`steward runs review` reviews this branch.\n"
        "`steward runs record FILE` takes in another tool's run."
    )
    BINDINGS = [
        Binding(
            "o",
            "evidence",
            "Evidence",
            id="ledger.evidence",
            tooltip="Open evidence, with the output that was kept.",
        ),
        Change("c", "recheck", "Recheck", id="ledger.recheck", tooltip="Run this review or queue again."),
        Change(
            "a", "release", "Release", id="ledger.release", tooltip="Post the draft of a blocked run, once."
        ),
        Change("e", "edit_draft", "Edit draft", id="ledger.edit", tooltip="Edit the draft in $EDITOR."),
        Change("r", "reject", "Reject", id="ledger.reject", tooltip="Keep the draft from being posted."),
    ]

    def load(self, repo: Repo) -> list[Row[archive.Row]]:
        relayed.adopt(repo)
        due = {row.key for row in archive.due(repo)}
        return [
            Row(row.key, _cells(row, row.key in due), row) for row in archive.rows(repo, limit=RUNS_LISTED)
        ]

    def ordered(self, rows: list[Row[archive.Row]]) -> list[Row[archive.Row]]:
        """One repository's runs come with the last executed first."""
        return (
            sorted(rows, key=lambda row: row.value.as_of, reverse=True) if len(self.app.repos) > 1 else rows
        )

    def list_title(self) -> str:
        return super().list_title() + (" newest" if len(self.rows) >= RUNS_LISTED else "")

    def describe(self, row: Row[archive.Row]) -> Detail:
        run = archive.load(row.repo, row.value)
        shown = [_facts(run, row.value), *_findings(run), *_limitations(run), *_ledger(run)]
        if request := inbox.find_pending(row.repo, "run", run.key):
            shown += [parts.heading("Draft"), parts.markdown(request.detail)]
        return Detail(run.key, shown, copy=markdown.render(run))

    def why_not(self, action: str) -> str | None:
        if not self.list.rows:
            return None
        if action in ("release", "edit_draft", "reject") and self.selected.value.publication != "blocked":
            return "This run has no draft that waits."
        return rechecking.why_not(self.selected.value.key) if action == "recheck" else None

    def action_evidence(self) -> None:
        row = self.selected

        def offer(run: Run) -> None:
            def show(evidence: Evidence) -> None:
                self.act(lambda: _evidence(row.repo, run, evidence), self.view)

            if run.evidence:
                labels = {f"{each.id:<5} {each.kind:<15} {each.ref[:200]}": each for each in run.evidence}
                self.choose("Evidence", labels, show)
            else:
                self.app.notify("This run has no evidence.")

        self.act(lambda: archive.load(row.repo, row.value), offer)

    def action_recheck(self) -> None:
        row = self.selected
        self.act(
            lambda: rechecking.again(row.repo, row.value.key),
            lambda run: f"Rechecked: {run.decision}, {run.tally()}.",
            busy="Rechecking",
        )

    def action_release(self) -> None:
        repo = self.selected.repo

        def release(request: Request) -> None:
            self.act(lambda: answers.approve(repo, request.id), "Released.", busy="Posting")

        self._with_request(
            lambda request: self.confirm(
                f"Post the {request.subject}?", request.reason, lambda: release(request)
            )
        )

    def action_reject(self) -> None:
        repo = self.selected.repo

        def reject(request: Request, note: str) -> None:
            self.act(lambda: answers.reject(repo, request.id, note), "It will not be posted.")

        self._with_request(
            lambda request: self.ask(
                f"Reject the {request.subject}", lambda note: reject(request, note), placeholder="A note"
            )
        )

    def action_edit_draft(self) -> None:
        repo = self.selected.repo
        self._with_request(lambda request: self._edit(repo, request))

    def _with_request(self, then: Callable[[Request], object]) -> None:
        row = self.selected
        self.act(lambda: publishing.waiting_request(row.repo, row.value.key), then)

    def _edit(self, repo: Repo, request: Request) -> None:
        path = repo.state / "runs" / f"draft-{request.id}.md"
        # A file that is still there holds an edit that was refused, which is not to be lost.
        if not path.exists():
            files.write_atomic(path, request.detail)

        def save() -> str:
            text = files.read_text(path)
            if changed := text != request.detail:
                publishing.edit(repo, request.id, text)
            path.unlink()
            return "The draft was saved." if changed else "The draft is unchanged."

        self.edit(path, then=lambda: self.act(save, str))


def _cells(row: archive.Row, is_due: bool) -> list[str | tuple[str, str]]:
    key = keys.of(row.key)
    job = key.producer.removeprefix("steward-") + ("" if key.mode == "full" else f" {key.mode}")
    state = _STATES.get(row.publication) or (row.publication or ("! due" if is_due else ""), "muted")
    if row.stale:
        state = (
            f"{state[0]}, stale".removeprefix(", "),
            "warning" if row.publication == "blocked" else "muted",
        )
    subject = f"#{key.subject}" if key.subject.isdecimal() else key.subject
    when = (parts.local_time(row.as_of, "%m-%d %H:%M"), "muted")
    return [when, job, subject, _decision(row.decision), state, row.tally, (key.version, "muted")]


def _decision(decision: str) -> tuple[str, str]:
    mark, role = _DECISIONS.get(decision, ("•", "text"))
    return f"{mark} {decision.replace('_', ' ')}", role


def _facts(run: Run, row: archive.Row) -> RenderableType:
    publication, again = run.publication, run.next_run
    blocked = (
        publication
        and publication.status == "blocked"
        and ("\n".join(publication.failed_conditions), "warning")
    )
    due = f", due {parts.local_time(row.due_at)}" if row.due_at else ""
    return parts.facts(
        {
            "Title": run.scope.get("title"),
            "Decision": _decision(run.decision),
            "Stale": ("There is a newer commit than this run saw.", "warning") if row.stale else None,
            "Blocked": blocked or None,
            "Posted": publication and publication.url,
            "Queue": queue.summary(run),
            "As of": f"{parts.local_time(run.run.as_of) or 'unknown'}, trigger {run.run.trigger}",
            "Next": again and f"{again.reason}{due}",
        }
    )


def _findings(run: Run) -> list[RenderableType]:
    kinds = {each.id: each.kind for each in run.evidence}
    return [
        parts.heading(f"Findings: {run.tally()}" if run.findings else "No findings"),
        *(_finding(each, kinds) for each in run.by_severity()[:MOST_SHOWN]),
        *_rest(run.findings),
    ]


def _finding(finding: Finding, kinds: dict[str, str]) -> RenderableType:
    names = (name for name in finding.evidence if name != f"file:{finding.place}")
    cited = ", ".join(f"{name} {kinds.get(name, '')}".rstrip() for name in names)
    words = parts.text(
        f"{finding.place}: " if finding.place else "",
        finding.message,
        (f"  {finding.basis} ← {cited}" if cited else f"  {finding.basis}", "accent"),
        *((f"\n{more}", "muted") for more in (finding.hint, finding.note) if more),
    )
    return parts.hanging((f"{finding.severity:<9}", f"bold {_SEVERITIES[finding.severity]}"), words)


def _rest(items: Sized) -> list[RenderableType]:
    more = f"… and {len(items) - MOST_SHOWN:,} more, in `steward runs show --json`."
    return [parts.text((more, "muted"))] if len(items) > MOST_SHOWN else []


def _limitations(run: Run) -> list[RenderableType]:
    lines = [parts.hanging(("!", "warning"), parts.text(each)) for each in run.limitations[:MOST_SHOWN]]
    return [parts.heading("Limitations"), *lines, *_rest(run.limitations)] if lines else []


def _ledger(run: Run) -> list[RenderableType]:
    rows = [
        ((each.id, "accent"), each.kind, _status(each), each.summary or each.ref)
        for each in run.evidence[:MOST_SHOWN]
    ]
    table = parts.table(("Id", "Kind", "Status", "Result"), rows)
    return [parts.heading("Evidence"), table, *_rest(run.evidence)] if rows else []


def _status(evidence: Evidence) -> tuple[str, str]:
    return evidence.status, "success" if evidence.status == "complete" else "warning"


def _evidence(repo: Repo, run: Run, evidence: Evidence) -> Detail:
    facts = {
        "Status": _status(evidence),
        "Looked at": evidence.ref,
        "Result": evidence.summary,
        "Source": evidence.source,
        "Scope": evidence.scope,
        "Observed": parts.local_time(evidence.observed_at) or "unknown",
        "Cited by": [each.id for each in run.findings if evidence.id in each.evidence][:MOST_SHOWN],
        "SHA-256": evidence.output_sha256,
    }
    shown: list[RenderableType] = [parts.facts(facts)]
    if (kept := bodies.output_of(repo, evidence)) is not None:
        shown += [parts.heading("Output"), parts.code(kept) if kept else parts.hint("It printed nothing.")]
    elif evidence.output_sha256:
        shown.append(parts.text(("The output is not kept here, or no longer has its hash.", "warning")))
    return Detail(f"{evidence.id} {evidence.kind}", shown, copy=kept or evidence.ref)
