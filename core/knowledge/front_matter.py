"""What is wrong with an entry's front matter. Keys that steward does not know are allowed."""

import difflib
from collections.abc import Iterator
from datetime import datetime
from typing import NamedTuple

from ..documents import suggestion
from .entry import KINDS, Entry
from .levels import LEVELS

HIGH_VALUE = ("architecture", "security", "performance", "compliance")
_TEXTS = ("id", "title", "kind", "classification", "status", "updated", "category", "machine_rule")
_LISTS = ("sources", "required_tests", "aliases", "keywords", "related")
_KNOWN = (*_TEXTS, *_LISTS, "owner", "examples", "scope", "counter_example")
_CHOICES = {"kind": KINDS, "classification": LEVELS}


class Fault(NamedTuple):
    line: int
    message: str  # quotes nothing of an entry above internal
    blocking: bool = True


def faults(page: Entry) -> Iterator[Fault]:
    if page.problem:
        yield Fault(page.problem.line, page.problem.message[0].upper() + page.problem.message[1:])
    elif not page.quotable and not any(
        _close(key, ("classification",)) and value for key, value in page.meta.items()
    ):
        message = f"Its classification is empty or out of place, so it counts as {page.classification}."
        yield Fault(page.line_of("classification"), f"{message} State it in the front matter.")
    for key, value in page.meta.items():
        if value is None:
            continue
        if key not in _KNOWN:
            if meant := _meant(key, page):
                message = f"There is no key {key!r}. Did you mean {meant!r}?"
                yield Fault(page.line_of(key), message, blocking=meant == "classification")
        elif problem := _problem(page, key, value):
            yield Fault(page.line_of(key), f"{key}: {problem}")
        elif key == "category" and value.lower() not in HIGH_VALUE and (meant := _close(value, HIGH_VALUE)):
            yield Fault(page.line_of(key), f"category: did you mean {meant!r}?", blocking=False)


def _problem(page: Entry, key: str, value: object) -> str | None:
    if key in _LISTS:
        items = value if isinstance(value, list) else [value]
        return None if all(isinstance(item, str) for item in items) else "must be a list of texts."
    if key not in _TEXTS:
        return None
    if not isinstance(value, str):
        return "must be text."
    shown = repr(value[:60]) if page.quotable else "this"
    if key in _CHOICES and value.strip().lower() not in _CHOICES[key]:
        return f"{shown} is not allowed. {suggestion(value, list(_CHOICES[key]))}"
    if key == "updated":
        try:
            datetime.fromisoformat(value)
        except ValueError:
            return f"{shown} is not a date. Write it like 2027-01-31."
    return None


def _meant(key: str, page: Entry) -> str | None:
    return _close(key, tuple(known for known in _KNOWN if known not in page.meta))


def _close(word: str, known: tuple[str, ...]) -> str | None:
    return next(iter(difflib.get_close_matches(word.lower(), known, n=1, cutoff=0.88)), None)
