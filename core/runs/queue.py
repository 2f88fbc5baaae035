"""Snapshots of the open pull requests, and what changed between two."""

import re
import time
from typing import Any

import msgspec
from msgspec import Struct

from .. import clock, config, store
from ..masking import mask
from ..repo import Repo
from . import archive, bodies, keys, outage
from .forges import discovery
from .forges.forge import Forge, Pull
from .forges.http import ForgeError
from .keys import Key
from .ledger import Ledger
from .model import UNKNOWN, Header, NextRun, Run, Trigger

PRODUCER = "steward-queue"
AT_RISK_SHARE = 0.75
# One that is missing from a listing may only have slipped between two pages, so this many are asked after.
LOOKUP_LIMIT = 50
_PRIORITIES = {
    "urgent": r"\b(p0|urgent|blocker|hotfix)\b|^critical$|prio\w*\W+(critical|0)|紧急",
    "high": r"\bp1\b|prio\w*\W+(high|1)|high\W+prio|高优",
    "low": r"\bp[3-5]\b|prio\w*\W+(low|[3-5])|low\W+prio|低优",
}
_RISKS = {
    "low": r"risk\W+low|low\W+risk|低风险",
    "high": r"risk\W+high|high\W+risk|\b(security|breaking|migration|cve-\d+)\b|^\w+(\(.*\))?!:|高风险|安全|迁移",
    "medium": r"risk\W+medium|medium\W+risk|\b(api|schema|auth|dependencies|size\W+x*l)\b|中风险",
}
_WORSE = {("priority", "urgent"), ("risk", "high"), ("sla", "at_risk"), ("sla", "breached")}


class Item(Struct, frozen=True):
    number: int
    title: str
    head: str
    priority: str
    risk: str
    sla: str


class _Snapshot(Struct):
    version: int
    items: list[Item]


def rank(pull: Pull, sla_hours: float, now: float) -> Item:
    priority = _first_match(_PRIORITIES, pull.labels) or "normal"
    risk = _first_match(_RISKS, pull.labels) or _first_match(_RISKS, [pull.title]) or "low"
    if pull.draft or pull.created_at == UNKNOWN:
        sla = "paused" if pull.draft else UNKNOWN
    else:
        share = (now - clock.epoch(pull.created_at)) / 3600 / sla_hours
        sla = "breached" if share >= 1 else "at_risk" if share >= AT_RISK_SHARE else "ok"
    return Item(pull.number, mask(pull.title), pull.head, priority, risk, sla)


def _first_match(levels: dict[str, str], texts: list[str]) -> str | None:
    found = (
        level for level, pattern in levels.items() if any(re.search(pattern, text, re.I) for text in texts)
    )
    return next(found, None)


def survey(repo: Repo, trigger: Trigger = "manual") -> tuple[Run, bool]:
    """Save a snapshot and compare it with the last. An unchanged queue gives the last run again, and False."""
    key = Key(PRODUCER, keys.part(discovery.remote_of(repo).path), "queue", UNKNOWN, "full")
    settings = config.load(repo).runs
    with archive.locked(repo, "queue", timeout=300):
        ledger = Ledger("open pull requests")
        last, before = _last_snapshot(repo, key)
        try:
            with discovery.connect(repo) as forge:
                pulls, endings = _read(forge, before)
        except ForgeError as error:
            return outage.record(repo, key, trigger, ledger.started_at, error), True
        as_of = clock.now()
        items = [rank(pull, settings.sla_hours, time.time()) for pull in pulls]
        if last and items == list(before.values()):
            archive.touch(repo, last, as_of)
            return last, False
        digest = bodies.keep(
            repo, msgspec.json.format(msgspec.json.encode(_Snapshot(bodies.FORMAT_VERSION, items)))
        )
        entry = ledger.observe(
            "queue_snapshot", "open pull requests", source=forge.source, output_sha256=digest
        )
        ledger.data["compared_with"] = last.key if last else None
        _compare(before, items, endings, ledger, entry)
        ledger.evidence[0].summary = _counts(ledger.data)
        key = key._replace(version=f"{re.sub('[-:]', '', as_of)}-{digest[:8]}")
        header = Header(str(key), trigger, key.mode, ledger.started_at, as_of)
        run = ledger.close(header, key.scope, NextRun("the queue may have changed", settings.recheck_minutes))
        with store.transaction(repo):
            for item in (*(before[number] for number in endings), *items):
                subject = f"{forge.project}:{item.number}"
                archive.note_head(
                    repo, subject, item.head, ledger.started_at, is_open=item.number not in endings
                )
            return archive.add(repo, run)


def summary(run: Run) -> str:
    """A queue run's counts in one line. Nothing for any other run."""
    if keys.of(run.key).producer != PRODUCER or "compared_with" not in run.data:
        return ""
    return next((each.summary for each in run.evidence if each.kind == "queue_snapshot"), "")


def _counts(data: dict[str, Any]) -> str:
    new, resolved, unchanged = len(data["new"]), len(data["resolved"]), data["unchanged"]
    changed = data["open"] - new - unchanged
    return f"{data['open']} open: {new} new, {resolved} resolved, {changed} changed, {unchanged} unchanged."


def _last_snapshot(repo: Repo, key: Key) -> tuple[Run | None, dict[int, Item]]:
    for row in archive.rows(repo, PRODUCER):
        if row.decision != "incomplete" and keys.of(row.key).project == key.project:
            run = archive.load(repo, row)
            if summary(run) and (saved := bodies.output_of(repo, run.evidence[0])):
                return run, {item.number: item for item in msgspec.json.decode(saved, type=_Snapshot).items}
    return None, {}


def _read(forge: Forge, before: dict[int, Item]) -> tuple[list[Pull], dict[int, str]]:
    """The open pull requests, and how each of the last snapshot's others ended."""
    pulls = {pull.number: pull for pull in forge.open_pulls()}
    endings = {number: "no longer open" for number in before if number not in pulls}
    for number in list(endings)[-LOOKUP_LIMIT:]:
        try:
            pull = forge.pull(number)
        except ForgeError as error:
            if error.status != 404:
                raise
            continue
        endings[number] = pull.state
        if pull.state == "open":
            pulls[number] = pull
            del endings[number]
    return [pulls[number] for number in sorted(pulls)], endings


def _compare(
    before: dict[int, Item], items: list[Item], endings: dict[int, str], ledger: Ledger, entry: str
) -> None:
    new = [item for item in items if item.number not in before]
    changed: list[dict[str, object]] = []
    for item in items:
        old = before.get(item.number, item)
        for field in ("priority", "risk", "sla"):
            was, now = getattr(old, field), getattr(item, field)
            if was != now:
                changed.append({"number": item.number, "field": field, "from": was, "to": now})
                message = f"{_name(item)}: {'SLA' if field == 'sla' else field} went from {was} to {now}."
                severity = "warning" if (field, now) in _WORSE else "info"
                ledger.find(severity, message, [entry], basis="derived", check=field, change="changed")
    for item in new:
        message = f"{_name(item)} is new: priority {item.priority}, risk {item.risk}, SLA {item.sla}."
        ledger.find("info", message, [entry], check="queue", change="new")
    for number, ending in endings.items():
        ledger.find(
            "info", f"{_name(before[number])} is {ending}.", [entry], check="queue", change="resolved"
        )
    ledger.data |= {
        "open": len(items),
        "new": [item.number for item in new],
        "resolved": list(endings),
        "changed": changed,
        "unchanged": len(items) - len(new) - len({change["number"] for change in changed}),
    }


def _name(item: Item) -> str:
    return f"#{item.number} ({item.title})"
