"""How a journal record is shown on Live. A damaged journal may hold any value in any field."""

import json
import sqlite3

from rich.console import RenderableType

from ...core.errors import StewardError
from ...core.journal.segments import Record
from ...core.releases.request import Request
from ...core.repo import Repo
from ..app.jobs import explain
from ..widgets import parts
from ..widgets.detail import Detail
from ..widgets.painter import Span
from . import requests
from .requests import joined
lazy from ...core.agents import snapshots

_VERDICTS = {
    "pass": ("✓ pass", "success"),
    "released": ("✓ released", "bold success"),
    "remind": ("i {rule}", "primary"),
    "ask": ("? {rule}", "warning"),
    "deny": ("✗ {rule}", "bold error"),
    "error": ("! error", "bold error"),
}
_BOOKKEEPING = ("v", "prev", "hash", "key", "tick")


def cells_of(record: Record) -> list[Span]:
    """Time, agent, tool, subject and verdict."""
    moment = parts.local_time(str(record["time"]), "%H:%M:%S"), "muted"
    tool, subject, outcome = _summary(record)
    return [moment, name_of(record), tool, subject, outcome]


def name_of(record: Record) -> str:
    name = _field(record, "agent") or _field(record, "session")[:8]
    return f"{name}+" if record.get("subagent") else name


def describe(repo: Repo, record: Record, request: Request | None) -> Detail:
    kind, subject, reason = record["kind"], _field(record, "subject"), _field(record, "reason")
    if request and (request.status == "pending" or kind == "request"):
        return requests.describe(request)
    if kind == "corrupt":
        advice = "This line of the journal is not a record. `steward log verify` says what else is damaged."
        return Detail("Corrupt line", [parts.text((advice, "error")), parts.code(subject)], subject)
    if kind != "decision":
        fields = {
            name: _shown(value)
            for name, value in record.items()
            if name not in (*_BOOKKEEPING, "subject", "reason")
        }
        fields["time"] = parts.local_time(str(record["time"]))
        said = [parts.text(words, "\n") for words in (reason, subject) if words]
        return Detail(
            joined(name_of(record), _field(record, "event") or kind),
            [*said, parts.facts(fields)],
            reason or subject,
        )
    body: list[RenderableType] = [parts.text(*requests.answer_of(request))] if request else []
    if record.get("action") == "shell":
        body.append(parts.code(subject, "bash"))
    body += _diff(repo, record)
    title = requests.headline(reason) or joined(_field(record, "tool"), subject[:200])
    facts = parts.facts(_facts(record))
    return Detail(title, [*body, "", facts] if body else [facts], subject)


def _diff(repo: Repo, record: Record) -> list[RenderableType]:
    if record.get("verdict") in ("deny", "error") or not (record.get("writes") or record.get("opaque")):
        return []
    try:
        changed = snapshots.diff_of(repo, record)
    except (StewardError, sqlite3.DatabaseError) as error:
        return [parts.text((f"Its diff cannot be shown. {explain(error)}", "error"))]
    return [parts.diff(changed)] if changed else []


def _facts(record: Record) -> dict[str, object]:
    took = f"{record['ms']} ms" if "ms" in record else ""
    held = f"held {held_ms / 1000:.1f} s" if isinstance(held_ms := record.get("held_ms"), int | float) else ""
    return {
        "Verdict": (
            joined(record.get("verdict"), record.get("rule"), record.get("mark"), took, held),
            _verdict(record)[1],
        ),
        "Reason": _field(record, "reason"),
        "Observed": "\n".join(f"{each.get('rule')}: {each.get('reason')}" for each in _observed(record)),
        "Writes": _shown(record.get("writes")),
        "Reads": _shown(record.get("reads")),
        "Opaque": _shown(record.get("opaque")),
        "Folder": _field(record, "cwd"),
        "Agent": joined(*(record.get(name) for name in ("agent", "host", "session", "subagent"))),
        "Worktree": _field(record, "worktree"),
        "Record": joined(record["seq"], parts.local_time(str(record["time"])), record.get("request")),
    }


def _summary(record: Record) -> tuple[Span, Span, Span]:
    kind, status, subject = str(record["kind"]), _field(record, "status"), _field(record, "subject")[:500]
    subject = subject.strip().replace("\n", " ↵ ")
    if kind == "decision":
        return (_field(record, "tool"), "primary"), subject, _verdict(record)
    if kind in ("alert", "corrupt"):
        return "", (_field(record, "reason") or subject, "error"), (f"! {kind}", "bold error")
    if kind == "request":
        outcome = requests.ENDINGS.get(status, (f"! {_field(record, 'request_kind')}", "bold warning"))
        return ("answer" if status in requests.ENDINGS else "inbox", "accent"), (subject, "muted"), outcome
    if record.get("event") == "UserPromptSubmit":
        return ("prompt", "accent"), (subject, "italic"), ""
    if "verdict" in record:
        return (_field(record, "event"), "accent"), _field(record, "reason"), _verdict(record)
    if (kind, status) == ("briefing", "gave_up"):
        return "", "went on without answering its briefing", ("! briefing", "warning")
    return (kind, "muted"), (joined(status, record.get("event"), subject or record.get("host")), "muted"), ""


def _verdict(record: Record) -> tuple[str, str]:
    verdict = _field(record, "verdict")
    if verdict == "pass" and (observed := _observed(record)):
        return f"~ {observed[0].get('rule')}", "warning"
    words, style = _VERDICTS.get(verdict, (verdict, ""))
    return words.replace("{rule}", _field(record, "rule") or verdict), style


def _observed(record: Record) -> list[Record]:
    observed = record.get("observed")
    return [each for each in observed if isinstance(each, dict)] if isinstance(observed, list) else []


def _field(record: Record, name: str) -> str:
    return str(record.get(name) or "")


def _shown(value: object) -> str:
    if isinstance(value, list) and all(isinstance(each, str) for each in value):
        return ", ".join(value)
    if isinstance(value, list | dict):
        return json.dumps(value, ensure_ascii=False)
    return "" if value is None else str(value)
