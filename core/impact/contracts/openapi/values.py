"""How the set of values that a schema allows has changed, leaving aside what is nested in it."""

from collections.abc import Iterator
from enum import Enum
from typing import NamedTuple

from ....text import listed
from .description import sequence
from .shapes import LOWER_BOUNDS, ONLY_NULL, OPAQUE, UPPER_BOUNDS, Shape, literal


class Effect(Enum):
    """The type of risk in a request, and in a response."""

    NARROWS = "breaking", "compatible"
    WIDENS = "compatible", "breaking"
    BREAKS = "breaking", "breaking"
    # Callers seldom hold a response to its pattern or its anyOf.
    LOOSENS = "compatible", "behavior"
    DIFFERS = "breaking", "behavior"
    BEHAVES = "behavior", "behavior"
    DEPRECATES = "deprecation", "deprecation"
    HARMLESS = "compatible", "compatible"


class Delta(NamedTuple):
    effect: Effect
    rule: str
    text: str
    property: str = ""  # empty when it is about the schema's own value


_WIDER_FORMATS = {
    "int32": ("int64", "bigint", "double"),
    "int64": ("bigint",),
    "float": ("double",),
    "date": ("date-time",),
    "time": ("date-time",),
}
_ANY_TEXT = {".*", "^.*$", "^.*", ".*$"}
_SCALARS = {"string", "number", "integer", "boolean"}


def compare(old: Shape, new: Shape, as_text: bool) -> Iterator[Delta]:
    """`as_text`: the value travels as text, as in a query, where a number is a string too."""
    yield from _types(old, new, as_text)
    yield from _enum(old, new)
    yield from _bounds(old, new)
    yield from _patterns(old, new)
    yield from _keywords(old, new)


def nullability(old: Shape, new: Shape) -> Iterator[Delta]:
    if new.nullable and not old.nullable:
        yield Delta(Effect.WIDENS, "became-nullable", "may now be null")
    elif old.nullable and not new.nullable and (new.types or new.variants or not old.types):
        yield Delta(Effect.NARROWS, "became-not-nullable", "may no longer be null")


def _effect(keeps_old: bool, adds_nothing: bool) -> Effect:
    if keeps_old:
        return Effect.HARMLESS if adds_nothing else Effect.WIDENS
    return Effect.NARROWS if adds_nothing else Effect.BREAKS


def _types(old: Shape, new: Shape, as_text: bool) -> Iterator[Delta]:
    if old.types != new.types and not (old.variants and new.variants and None in (old.types, new.types)):
        before, after = (" or ".join(sorted(shape.types or ["any"])) for shape in (old, new))
        effect = _effect(_covers(new, old, as_text), _covers(old, new, as_text))
        yield Delta(effect, "type-changed", f"changed type from {before} to {after}")
        if effect is Effect.BREAKS:
            return
    before, after = (str(shape.keywords.get("format") or "") for shape in (old, new))
    if before != after:
        effect = _effect(
            not after or after in _WIDER_FORMATS.get(before, ()),
            not before or before in _WIDER_FORMATS.get(after, ()),
        )
        yield Delta(effect, "type-changed", f"changed format from {before or 'none'} to {after or 'none'}")


def _covers(wide: Shape, narrow: Shape, as_text: bool) -> bool:
    if wide.types is None or narrow.types == ONLY_NULL:  # whether null is allowed is judged apart
        return True
    if as_text and "string" in wide.types and (narrow.types or _SCALARS) <= _SCALARS:
        return True
    allowed = wide.types | {"integer"} if "number" in wide.types else wide.types
    return narrow.types is not None and narrow.types <= allowed


def _listed(values: set[str]) -> str:
    return listed((value.strip('"') or '""' for value in sorted(values)), 8)


def _enum(old: Shape, new: Shape) -> Iterator[Delta]:
    if old.enum is not None and new.enum is not None:
        if removed := old.enum - new.enum:
            yield Delta(Effect.NARROWS, "enum-value-removed", f"lost the enum value {_listed(removed)}")
        if added := new.enum - old.enum:
            yield Delta(Effect.WIDENS, "enum-value-added", f"gained the enum value {_listed(added)}")
    elif new.enum is not None:
        yield Delta(Effect.NARROWS, "became-enum", f"is now limited to the enum {_listed(new.enum)}")
    elif old.enum is not None:
        yield Delta(Effect.WIDENS, "enum-removed", "is no longer limited to an enum")
    before, after = (set(map(literal, sequence(s.keywords.get("x-extensible-enum")))) for s in (old, new))
    if after and (removed := before - after):
        yield Delta(Effect.NARROWS, "x-extensible-enum-value-removed", f"lost the value {_listed(removed)}")


def _bounds(old: Shape, new: Shape) -> Iterator[Delta]:
    for keyword in (*UPPER_BOUNDS, *LOWER_BOUNDS) if old.bounds != new.bounds else ():
        before, after = old.bounds.get(keyword), new.bounds.get(keyword)
        if before == after:
            continue
        sign = 1 if keyword in UPPER_BOUNDS else -1
        tighter = before is None or (after is not None and after < before)
        verb = "decreased" if tighter == (sign == 1) else "increased"
        verb = "set" if before is None else "unset" if after is None else verb
        name = keyword[:3] if keyword.endswith("imum") else f"{keyword[:3]}-{keyword[3:].lower()}"
        was, now = (
            f"{sign * bound[0]}{'' if bound[1] else ' (exclusive)'}" if bound else "none"
            for bound in (before, after)
        )
        effect = Effect.NARROWS if tighter else Effect.WIDENS
        yield Delta(effect, f"{name}-{verb}", f"changed {keyword} from {was} to {now}")


def _patterns(old: Shape, new: Shape) -> Iterator[Delta]:
    before, after = old.patterns - _ANY_TEXT, new.patterns - _ANY_TEXT
    if before < after:
        yield Delta(Effect.NARROWS, "pattern-added", f"must now match {_listed(after - before)}")
    elif after < before:
        yield Delta(Effect.LOOSENS, "pattern-removed", f"need no longer match {_listed(before - after)}")
    elif before != after:
        yield Delta(
            Effect.DIFFERS,
            "pattern-changed",
            f"changed pattern from {_listed(before)} to {_listed(after)}",
        )


def _keywords(old: Shape, new: Shape) -> Iterator[Delta]:
    for name, other in sorted(new.dependencies - old.dependencies):
        yield Delta(Effect.NARROWS, "dependent-required-added", f"is now required with {name}", other)
    for name, other in sorted(old.dependencies - new.dependencies):
        yield Delta(Effect.WIDENS, "dependent-required-removed", f"is no longer required with {name}", other)
    for keyword in sorted(old.keywords.keys() | new.keywords.keys()):
        before, after = old.keywords.get(keyword), new.keywords.get(keyword)
        if before == after:
            continue
        text = f"changed {keyword} from {literal(before)[:60]} to {literal(after)[:60]}"
        if keyword == "deprecated" and after is True:
            yield Delta(Effect.DEPRECATES, "deprecated", "is deprecated")
        elif keyword in ("default", "discriminator"):
            yield Delta(Effect.BEHAVES, f"{keyword}-changed", text)
        elif keyword == "uniqueItems" and bool(before) != bool(after):
            yield Delta(Effect.NARROWS if after else Effect.WIDENS, "unique-items-changed", text)
        elif keyword == "multipleOf":
            yield Delta(
                _effect(_divides(after, before), _divides(before, after)), "multiple-of-changed", text
            )
        elif keyword in OPAQUE:
            yield Delta(_effect(after in (None, True), before in (None, True)), f"{keyword}-changed", text)


def _divides(step: object, value: object) -> bool:
    if not isinstance(step, int | float) or not step:
        return True
    return isinstance(value, int | float) and round(value / step, 9) % 1 == 0
