"""Taking in the run of an outside producer."""

import difflib
import json
import re
from typing import Any, NamedTuple

import msgspec

from .. import documents, yamlio
from ..documents import FieldError
from ..errors import StewardError
from ..masking import mask
from ..repo import Repo
from ..yamlio import MAX_DEPTH, Location
from . import archive, keys, weighing
from .model import STATUS_PHRASES, TIME_PATTERN, UNKNOWN, Evidence, Finding, Header, NextRun, Run, is_time

_OPTIONAL: dict[str, Any] = {"findings": [], "limitations": [], "next_run": None}
_REFERENCE = re.compile(r"(file|cmd):.*\S", re.S)
_FIELDS = frozenset(Evidence.__struct_fields__ + Finding.__struct_fields__)
_LOCAL_KINDS = ("local_checkout", "test_output", "contract_test", "integration_test")


class Recorded(NamedTuple):
    run: Run
    is_new: bool
    notes: list[str]  # what was lowered, or looks wrong without being refused


def record(repo: Repo, text: str, name: str) -> Recorded:
    """Check a run, apply the evidence rules and store it. A key that is already stored keeps its first run."""
    try:
        run = _read(_parsed(text, name))
    except FieldError as error:
        raise FieldError(error.location, error.problem, error.hint, name) from error
    notes = _disagreements(run) + _judge_freshness(run)
    notes += [f"{finding.id}: {finding.note}" for finding in weighing.apply(run)]
    if run.passed:
        run.limitations += [f"The producer says pass, but {doubt}." for doubt in _doubts(run)]
    stored, is_new = archive.add(repo, run)
    return Recorded(stored, is_new, notes if is_new else [])


def schema() -> dict[str, Any]:
    """The JSON Schema of what `record` takes."""
    whole = documents.schema(Run)
    shapes = whole["$defs"]
    del shapes["Publication"], whole["properties"]["publication"]
    whole["required"] = [name for name in whole["required"] if name not in _OPTIONAL]
    shapes["Finding"]["required"].remove("evidence")
    shapes["Header"]["properties"]["run_id"]["pattern"] = keys.PATTERN
    for shape, name in (("Header", "started_at"), ("Header", "as_of"), ("Evidence", "observed_at")):
        shapes[shape]["properties"][name]["pattern"] = TIME_PATTERN
    return whole


def _parsed(text: str, name: str) -> Any:
    if not text.lstrip().startswith(("{", "[")):
        return yamlio.parse(text, name)
    try:
        return json.loads(text, object_pairs_hook=_without_duplicates)
    except json.JSONDecodeError as error:
        raise StewardError(
            f"{name}:{error.lineno}: not valid JSON: {error.msg}.", "See `steward runs schema`."
        ) from error
    except RecursionError as error:
        raise StewardError(f"{name} is nested deeper than the limit of {MAX_DEPTH} levels.") from error
    except ValueError as error:
        raise StewardError(f"{name} holds a number that is too long.") from error


def _without_duplicates(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for key, value in pairs:
        if key in found:
            raise FieldError((key,), "is given twice.", "Keep one of them.")
        found[key] = value
    return found


def _read(given: Any) -> Run:
    if not isinstance(given, dict):
        raise FieldError((), "a run is one JSON object.", "See `steward runs schema`.")
    data = _masked(given, ())
    data.pop("publication", None)
    data |= {name: default for name, default in _OPTIONAL.items() if data.get(name) is None}
    for finding in data["findings"] if isinstance(data["findings"], list) else ():
        if isinstance(finding, dict) and finding.get("evidence") is None:
            finding["evidence"] = []
    try:
        run = msgspec.convert(data, Run)
    except msgspec.ValidationError:
        run = documents.convert(data, Run)  # far slower, but it forgives "60" for 60 and names what is wrong
    run.run.run_id = given["run"]["run_id"]  # a name such as `no-secret:` is no secret
    if not keys.parse(run.key):
        raise FieldError(
            ("run", "run_id"), f"{mask(run.key[:200])!r} is not a key.", f"Write it as {keys.SHAPE}."
        )
    _check_times(run)
    _check_ids(run)
    if extra := _unknown_fields(data):
        run.data = run.data | {"extra": extra}
    return run


def _masked(value: Any, at: Location) -> Any:
    if len(at) > MAX_DEPTH:
        raise FieldError(at[:3], f"is nested deeper than the limit of {MAX_DEPTH} levels.")
    if isinstance(value, dict):
        return {
            key if key in _FIELDS else mask(key): _masked(item, (*at, key)) for key, item in value.items()
        }
    if isinstance(value, list):
        return [_masked(item, (*at, index)) for index, item in enumerate(value)]
    return mask(value) if isinstance(value, str) else value


def _check_times(run: Run) -> None:
    times: list[tuple[Location, str]] = [
        (("run", "started_at"), run.run.started_at),
        (("run", "as_of"), run.run.as_of),
    ]
    times += [
        (("evidence", index, "observed_at"), each.observed_at) for index, each in enumerate(run.evidence)
    ]
    for at, time in times:
        if not is_time(time):
            raise FieldError(
                at, f"{time[:60]!r} is not RFC 3339 UTC.", "Write it as 2027-01-31T09:00:00Z, or unknown."
            )
    run.run.as_of = run.run.as_of if run.run.as_of == UNKNOWN else run.run.as_of.upper()


def _check_ids(run: Run) -> None:
    for section, entries in (("evidence", run.evidence), ("findings", run.findings)):
        seen: set[str] = set()
        for index, entry in enumerate(entries):
            if entry.id in seen:
                raise FieldError(
                    (section, index, "id"), f"{entry.id!r} is used twice.", "Give each its own id."
                )
            seen.add(entry.id)
    ledger = {each.id for each in run.evidence}
    for index, finding in enumerate(run.findings):
        for position, cited in enumerate(finding.evidence):
            if cited not in ledger and not _REFERENCE.match(cited):
                hint = "Name the id of an entry in `evidence`, or a file: or cmd: reference."
                raise FieldError(
                    ("findings", index, "evidence", position), f"{cited!r} is not in the ledger.", hint
                )


def _unknown_fields(data: dict[str, Any]) -> dict[str, Any]:
    """A producer's own fields, by their place. One that looks like a slip for a section would lose it, and is refused."""
    for name in data.keys() - Run.__struct_fields__:
        if close := difflib.get_close_matches(name.lower(), list(_OPTIONAL), n=1, cutoff=0.85):
            raise FieldError((name,), "unknown key.", f"Did you mean {close[0]!r}?")
    parts = [("", data, Run), ("run.", data["run"], Header), ("next_run.", data["next_run"] or {}, NextRun)]
    for section, model in (("evidence", Evidence), ("findings", Finding)):
        parts += [(f"{section}[{index}].", each, model) for index, each in enumerate(data[section])]
    return {
        at + name: value
        for at, part, model in parts
        for name, value in part.items()
        if name not in model.__struct_fields__
    }


def _disagreements(run: Run) -> list[str]:
    key = keys.of(run.key)
    pairs = {"run.mode": (run.run.mode, key.mode)}
    for name, part in (key.scope | {"number": key.subject}).items():
        pairs[f"scope.{name}"] = (str(run.scope.get(name) or part), part)
    return [
        f"{name} is {given}, but the key says {part}. The key counts."
        for name, (given, part) in pairs.items()
        if given != part
    ]


def _doubts(run: Run) -> list[str]:
    gaps = [f"{each.id} {STATUS_PHRASES[each.status]}" for each in run.evidence if each.status != "complete"]
    return gaps + [f"{each.id} is blocking" for each in run.blocking]


def _judge_freshness(run: Run) -> list[str]:
    """On a pull request, evidence counts only for the head that the key names."""
    key, notes = keys.of(run.key), []
    for evidence in run.evidence if key.subject.isdecimal() and key.commit else ():
        commit = re.search(r"\b(?:head|commit|sha):([0-9a-f]{7,64})", evidence.scope.lower())
        dirty = evidence.kind in _LOCAL_KINDS and re.search(
            r"(?<![\w/-])(dirty|uncommitted)\b", evidence.scope
        )
        if evidence.status not in ("complete", "partial"):
            continue
        if dirty or (commit and not keys.same_commit(commit[1], key.commit)):
            evidence.status = "stale"
            notes.append(
                f"{evidence.id} is stale: it comes from {'a dirty tree' if dirty else 'another commit'}."
            )
        elif evidence.kind == "ci" and not commit and evidence.scope.startswith("branch:"):
            evidence.status = "partial"
            notes.append(f"{evidence.id} is partial: it matches the branch, not the head commit.")
    run.limitations += notes
    return notes
