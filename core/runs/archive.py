"""Stored runs. Each key is stored once; evidence shows as stale when its subject has a newer head."""

import os
import sqlite3
import time
from collections.abc import Sequence
from contextlib import AbstractContextManager
from typing import Any

import msgspec

from .. import clock, locks, store
from ..errors import StewardError
from ..journal.writer import record
from ..repo import Repo
from . import bodies, keys
from .keys import Key
from .model import UNKNOWN, Run

# Of a local run that could not be stored, a journal record carries this many.
_RELAYED_FINDINGS = 200


class Row(msgspec.Struct, frozen=True):
    """What a list shows of a run without reading it."""

    key: str
    decision: str
    tally: str
    as_of: str
    due_at: str | None
    publication: str
    stale: bool

    @property
    def state(self) -> str:
        return ", ".join(filter(None, (self.publication, "stale" if self.stale else "")))


def series(key: Key, folder: str = "") -> str:
    """Names the runs of one job on one subject."""
    return f"{key.producer}:{folder or _subject(key)}:{key.mode}"


def add(repo: Repo, run: Run) -> tuple[Run, bool]:
    """Store a run unless its key is taken. Returns the one that is stored, and whether it is this one."""
    if is_read_only(repo):
        _relay(repo, run, is_local=False)
        return run, True
    bodies.set_outputs_aside(repo, run)
    with store.transaction(repo):
        if is_new := not has(repo, run.key):
            _insert(repo, run, run.key, "")
    return get(repo, run.key), is_new


def add_local(repo: Repo, run: Run) -> Run:
    """Store a local run. If its key was used before with another outcome, it gets a suffix."""
    if is_read_only(repo):
        _relay(
            repo, msgspec.structs.replace(run, findings=run.by_severity()[:_RELAYED_FINDINGS]), is_local=True
        )
        return run
    bodies.set_outputs_aside(repo, run)
    stem, outcome = run.key, _outcome(run)
    with store.transaction(repo) as db:
        earlier = db.execute(
            "SELECT key, outcome FROM runs WHERE stem = ? ORDER BY position", (stem,)
        ).fetchall()
        if earlier and earlier[-1]["outcome"] == outcome:
            run.run.run_id = earlier[-1]["key"]
            touch(repo, run, run.run.as_of)
        else:
            key = keys.of(stem)
            if earlier:
                run.run.run_id = str(key._replace(version=f"{key.version}.{len(earlier) + 1}"))
            _insert(repo, run, stem, outcome)
    return run


def is_read_only(repo: Repo) -> bool:
    return repo.state.exists() and not os.access(repo.state, os.W_OK)


def locked(repo: Repo, name: str, timeout: float) -> AbstractContextManager[None]:
    """Keep other processes from a job that talks to the forge."""
    if is_read_only(repo):
        raise StewardError(
            "steward's state is read-only here, as it is inside `agent run`.", "Run this outside."
        )
    return locks.locked(repo.ensure_state() / "runs" / "locks" / name, timeout)


def touch(repo: Repo, run: Run, as_of: str) -> None:
    """Note that a job ran again to the same result, so that it is the latest and is not due."""
    with store.transaction(repo) as db:
        db.execute(
            "UPDATE runs SET position = (SELECT max(position) + 1 FROM runs), as_of = ?, due_at = ? WHERE key = ?",
            (as_of, _due_at(run, as_of), run.key),
        )
        _note_head_of(repo, run, as_of)
        record(repo, "run", **_facts(run), repeated=True)


def amend(repo: Repo, run: Run) -> None:
    """Store what publishing added to a run. Start from `bodies.read`, which marks nothing stale."""
    status = run.publication_status
    with store.transaction(repo) as db:
        bodies.write(repo, run)
        db.execute("UPDATE runs SET publication = ? WHERE key = ?", (status, run.key))
        record(repo, "publication", run=run.key, subject=run.key, status=status)


def note_head(repo: Repo, subject: str, head: str, as_of: str, *, is_open: bool = True) -> None:
    """Remember the commit that `owner/repo:number` had at a time, unless a later one is known."""
    if head:
        with store.transaction(repo) as db:
            db.execute(
                "INSERT INTO run_heads VALUES (?, ?, ?, ?) ON CONFLICT DO UPDATE"
                " SET head = excluded.head, as_of = excluded.as_of, open = excluded.open WHERE excluded.as_of >= as_of",
                (subject, head, min(as_of, clock.now()), is_open),
            )


def has(repo: Repo, key: str) -> bool:
    return bool(_rows(repo, "key = ?", (key,)))


def get(repo: Repo, key: str) -> Run:
    """The run with this key, or with the only key that holds this text."""
    found = _rows(repo, "key = ?", (key,)) or _rows(repo, "instr(key, ?)", (key,), limit=2)
    if len(found) != 1:
        problem = f"Several runs match {key!r}." if found else f"There is no run {key!r}."
        raise StewardError(problem, "See `steward runs list`.")
    return load(repo, found[0])


def load(repo: Repo, row: Row) -> Run:
    run = bodies.read(repo, row.key)
    for evidence in run.evidence if row.stale else ():
        if evidence.status in ("complete", "partial") and evidence.kind != "human_policy":
            evidence.status = "stale"
    return run


def rows(repo: Repo, producer: str = "", limit: int = -1) -> list[Row]:
    """The last executed first."""
    return _rows(repo, "instr(key, ?) = 1", (f"{producer}:" if producer else "",), limit)


def latest(repo: Repo, producer: str, subject: str = "") -> Run | None:
    """A producer's last run, or its last on one branch or pull request."""
    found = (row for row in rows(repo, producer) if subject in ("", keys.of(row.key).subject))
    return next((load(repo, row) for row in found), None)


def latest_in(repo: Repo, name: str) -> Run | None:
    return next((load(repo, row) for row in _rows(repo, "series = ?", (name,), limit=1)), None)


def at_head(repo: Repo, producer: str, subject: str, head: str) -> list[Run]:
    """A producer's runs on one commit of `owner/repo:number`, the last executed first."""
    condition = "instr(key, ?) = 1 AND head != '' AND instr(?, head) = 1"
    return [load(repo, row) for row in _rows(repo, condition, (f"{producer}:{subject}:", head))]


def due(repo: Repo) -> list[Row]:
    """The runs past their `next_run` that no later run has followed."""
    newest = (
        "SELECT key FROM runs AS other WHERE series = runs.series ORDER BY as_of DESC, position DESC LIMIT 1"
    )
    return _rows(repo, f"due_at <= ? AND open IS NOT 0 AND key = ({newest})", (clock.now(),))


def _rows(repo: Repo, condition: str, values: Sequence[object], limit: int = -1) -> list[Row]:
    query = (
        "SELECT runs.*, newest FROM runs LEFT JOIN (SELECT subject, head AS newest, open FROM run_heads)"
        f" USING (subject) WHERE {condition} ORDER BY position DESC LIMIT ?"
    )
    return [_row(found) for found in store.connect(repo).execute(query, (*values, limit))]


def _row(found: sqlite3.Row) -> Row:
    stale = bool(found["head"] and found["newest"]) and not keys.same_commit(found["head"], found["newest"])
    return Row(*(found[name] for name in Row.__struct_fields__[:-1]), stale=stale)


def _insert(repo: Repo, run: Run, stem: str, outcome: str) -> None:
    key, head = keys.of(run.key), _head(run)
    # With no time of its own a run is ordered by its arrival, which is never shown as its time.
    as_of = clock.stamp(time.time() if run.run.as_of == UNKNOWN else clock.epoch(run.run.as_of))
    name = series(key, str(run.scope.get("path", "")))
    bodies.write(repo, run)
    store.connect(repo).execute(
        "INSERT INTO runs VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, '')",
        (
            run.key,
            name,
            stem,
            outcome,
            _subject(key),
            head,
            run.decision,
            run.tally(),
            as_of,
            _due_at(run, as_of),
        ),
    )
    _note_head_of(repo, run, as_of)
    record(repo, "run", **_facts(run))


def _note_head_of(repo: Repo, run: Run, as_of: str) -> None:
    is_open = run.scope.get("state") not in ("closed", "merged")
    note_head(repo, _subject(keys.of(run.key)), _head(run), as_of, is_open=is_open)


def _relay(repo: Repo, run: Run, *, is_local: bool) -> None:
    """Inside an agent's mount the state is read-only, and only the journal can be reached."""
    record(repo, "run", **_facts(run), local=is_local, unstored=msgspec.to_builtins(run))


def _facts(run: Run) -> dict[str, Any]:
    key = keys.of(run.key)
    facts = {
        name: run.scope[name] for name in ("branch", "base", "agent") if isinstance(run.scope.get(name), str)
    }
    if isinstance(run.data.get("ci"), str):
        facts["ci"] = run.data["ci"]
    return {"run": run.key, "subject": run.key, "producer": key.producer, "decision": run.decision, **facts}


def _subject(key: Key) -> str:
    return f"{key.project}:{key.subject}"


def _head(run: Run) -> str:
    return "" if "path" in run.scope else keys.of(run.key).commit


def _due_at(run: Run, as_of: str) -> str | None:
    if run.next_run is None or run.next_run.after_minutes is None:
        return None
    return clock.stamp(clock.epoch(as_of) + 60 * run.next_run.after_minutes)


def _outcome(run: Run) -> str:
    findings = [(each.severity, each.check, each.path, each.line, each.message) for each in run.findings]
    return keys.digest(run.decision, findings, [(each.kind, each.status) for each in run.evidence])
