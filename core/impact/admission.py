"""Whether a manifest owns up to what was found. People may put a risk in their own words."""

import re
from collections.abc import Sequence

from .changes import NOT_ANALYSED, Change, Hazard
from .manifest import Risk, rule_of

Found = Change | Hazard

_ROUTE = re.compile(r"(?<![\w/])/[\w{]")
_METHOD = re.compile(r"\b(?:GET|PUT|POST|DELETE|PATCH|HEAD|OPTIONS) /")
_GRAVE_RULES = (
    NOT_ANALYSED,
    "data-loss",
    "merged-migration",
    "rename-table",
    "rename-column",
)


def is_grave(found: Found) -> bool:
    """Whether the gate stays shut until the manifest admits it."""
    return found.type == "breaking" or found.rule in _GRAVE_RULES


def plays_down(risk: Risk, found: Found) -> bool:
    if found.type == "breaking":
        return risk.type != "breaking"
    if found.rule == "data-loss":
        return risk.type not in ("data", "irreversible")
    if found.rule == NOT_ANALYSED and not rule_of(risk):
        return False  # A person has done the analysis.
    return risk.type == "compatible" and found.type != "compatible"


class Admissions:
    """Finds the entry of a manifest that speaks of a change or hazard."""

    def __init__(self, risks: Sequence[Risk], found: Sequence[Found]) -> None:
        self._exact: dict[str, list[Risk]] = {}
        for risk in risks:
            self._exact.setdefault(_without_line(risk.description), []).append(risk)
        current = {_without_line(one.description) for one in found}
        self._reworded = [risk for risk in risks if _without_line(risk.description) not in current]

    def entry_for(self, found: Found) -> Risk | None:
        """One that gives it its due weight, if there is one."""
        entries = self._exact.get(_without_line(found.description)) or [
            risk for risk in self._reworded if _speaks_of(risk, found)
        ]
        return min(entries, key=lambda risk: plays_down(risk, found), default=None)


def _without_line(description: str) -> str:
    # A statement is the same one after a comment above it has moved it down.
    return re.sub(r"^(.*?):\d+: ", r"\1: ", description, count=1)


def _speaks_of(risk: Risk, found: Found) -> bool:
    text = risk.description
    if rule_of(risk):  # steward's own words, which fit only what they were written for
        return found.description in text
    if found.rule == NOT_ANALYSED and not _names_another_file(text, found):
        return risk.type != "compatible" or _names(text, _file_of(found))
    if isinstance(found, Hazard):
        alike = (
            risk.type == found.type or is_grave(found) or {risk.type, found.type} == {"data", "irreversible"}
        )
        names = found.column or found.table.rpartition(".")[2] or _file_of(found)
        return found.text in text or (alike and _names(text, names))
    if found.text in text and found.subject in text:
        return True
    method, _, route = found.subject.partition(" ")
    if not route.startswith("/"):
        return _names(text, found.field or _file_of(found))
    if not _ROUTE.search(text):
        return bool(found.field) and _names(text, found.field)
    same_operation = _names(text, route) and (method in text or not _METHOD.search(text))
    return same_operation and (not found.field or _names(text, found.field))


def _file_of(found: Found) -> str:
    return (found.path if isinstance(found, Hazard) else found.subject).rpartition("/")[2]


def _names_another_file(text: str, found: Found) -> bool:
    return bool(re.search(r"\w\.(?:sql|py|rb|proto|ya?ml|json|graphql)\b", text)) and not _names(
        text, _file_of(found)
    )


def _names(text: str, name: str) -> bool:
    # ASCII boundaries, since Chinese runs up against a name with no space.
    return name.lower() in text.lower() and bool(
        re.search(rf"(?<!\w){re.escape(name)}(?!\w|/\S)", text, re.A | re.I)
    )
