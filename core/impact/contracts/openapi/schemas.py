"""Compares schemas. Each pair is compared once, however many operations or cycles lead to it."""

from collections import deque
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ...changes import NOT_ANALYSED, Change
from . import values
from .description import Versions, mapping
from .shapes import Schemas, Shape, Shapes, literal
from .values import Delta, Effect

# A change to a shared schema is listed for this many operations, which keeps time and the manifest linear.
OPERATIONS_PER_CHANGE = 10
_STEPS_SHOWN = 6


class Use(NamedTuple):
    """Where an operation uses a schema."""

    operation: str
    kind: str  # request, request-parameter, response or response-header
    label: str  # such as "response 200" or "query parameter"
    name: str = ""  # of the parameter or header
    returned: bool = False  # the caller reads it, rather than writes it


@dataclass(eq=False)
class _Pair:
    old: Shape
    new: Shape
    returned: bool
    as_text: bool
    deltas: list[Delta] = field(default_factory=list)
    children: list[tuple[str, _Pair]] = field(default_factory=list)
    reached: dict[str, tuple[Use, tuple[str, ...]]] = field(default_factory=dict)
    more: bool = False  # operations reach it than are listed
    null_settled: bool = False  # for the union that it is part of


class SchemaComparer:
    def __init__(self, versions: Versions) -> None:
        self.versions = versions
        self.old_shapes, self.new_shapes = Shapes(versions.old), Shapes(versions.new)
        self._pairs: dict[tuple[Shape, Shape, bool, bool], _Pair] = {}
        self._waiting: list[_Pair] = []
        self._roots: list[tuple[_Pair, Use, tuple[str, ...]]] = []

    def add(self, use: Use, old: Any, new: Any, as_text: bool) -> None:
        if pair := self._pair((old,), (new,), use.returned, as_text):
            self._roots.append((pair, use, ()))

    def changes(self) -> Iterator[Change]:
        while self._waiting:
            self._compare(self._waiting.pop())
        self._spread_uses()
        for pair in self._pairs.values():
            for delta in pair.deltas:
                for number, (use, steps) in enumerate(pair.reached.values(), 1):
                    yield _change(use, steps, delta, pair.more and number == OPERATIONS_PER_CHANGE)

    def _spread_uses(self) -> None:
        """Breadth first, so that each operation names a field by its shortest path."""
        queue = deque(self._roots)
        overflowing = []
        while queue:
            pair, use, steps = queue.popleft()
            if use.operation in pair.reached:
                continue
            if len(pair.reached) == OPERATIONS_PER_CHANGE:
                overflowing.append(pair)
                continue
            pair.reached[use.operation] = use, steps
            steps = steps if len(steps) <= _STEPS_SHOWN else ("…", *steps[-_STEPS_SHOWN + 1 :])
            queue.extend((child, use, (*steps, step) if step else steps) for step, child in pair.children)
        for pair in overflowing:
            if not pair.more:
                pair.more = True
                overflowing.extend(child for _, child in pair.children)

    def _pair(self, old: Schemas, new: Schemas, returned: bool, as_text: bool) -> _Pair | None:
        if self.versions.alike(old, new):
            return None
        return self._pair_of(self.old_shapes.of(old), self.new_shapes.of(new), returned, as_text)

    def _pair_of(self, old: Shape, new: Shape, returned: bool, as_text: bool) -> _Pair:
        key = old, new, returned, as_text
        if key not in self._pairs:
            self._pairs[key] = _Pair(*key)
            self._waiting.append(self._pairs[key])
        return self._pairs[key]

    def _descend(self, pair: _Pair, step: str, old: Schemas, new: Schemas) -> None:
        if child := self._pair(old, new, pair.returned, pair.as_text):
            pair.children.append((step, child))

    def _compare(self, pair: _Pair) -> None:
        old, new = pair.old, pair.new
        if old.unknown != new.unknown:
            text = "was not analysed, since it changed a $ref that cannot be followed"
            pair.deltas.append(Delta(Effect.BEHAVES, NOT_ANALYSED, text))
            return
        if old.impossible != new.impossible:
            effect = Effect.NARROWS if new.impossible else Effect.WIDENS
            text = "allows no value any more" if new.impossible else "now allows a value"
            pair.deltas.append(Delta(effect, "type-changed", text))
            return
        if not pair.null_settled:
            pair.deltas += values.nullability(old, new)
        if bool(old.variants) != bool(new.variants) and not (old if old.variants else new).properties:
            self._compare_with_union(pair)
            return
        pair.deltas += values.compare(old, new, pair.as_text)
        if old.types and new.types and old.types.isdisjoint(new.types):
            return
        pair.deltas += self._properties(pair)
        pair.deltas += self._inner(pair)
        pair.deltas += self._variants(pair)

    def _properties(self, pair: _Pair) -> Iterator[Delta]:
        old, new = pair.old, pair.new
        changed_need = old.required ^ new.required
        for name in dict.fromkeys([*old.properties, *new.properties, *sorted(changed_need)]):
            before, after = old.properties.get(name, ()), new.properties.get(name, ())
            if name in changed_need or not self.versions.alike(before, after):
                yield from (delta._replace(property=name) for delta in self._property(pair, name))
        if new.closed and not old.closed:
            yield Delta(
                Effect.NARROWS, "additional-properties-disallowed", "no longer allows other properties"
            )

    def _property(self, pair: _Pair, name: str) -> Iterator[Delta]:
        before, after = pair.old.properties.get(name, ()), pair.new.properties.get(name, ())
        was_required, required = name in pair.old.required, name in pair.new.required
        absent = "writeOnly" if pair.returned else "readOnly"  # never travels in this direction
        was_absent = self.old_shapes.of(before).keywords.get(absent) is True
        is_absent = self.new_shapes.of(after).keywords.get(absent) is True
        if before and not after:
            effect = Effect.HARMLESS if was_absent else Effect.BREAKS
            yield Delta(effect, "required-removed" if was_required else "removed", "was removed")
        elif after and not before:
            if required and not was_required and not is_absent:
                yield Delta(Effect.NARROWS, "required-added", "is new and required")
            else:
                yield Delta(Effect.HARMLESS, "added", "was added")
        elif required and not after and pair.new.properties:
            yield Delta(Effect.BEHAVES, "undeclared-required", "is listed as required, but not described")
        elif is_absent:
            if not was_absent:
                yield Delta(Effect.BEHAVES, "mutability-changed", f"is now {absent}")
        else:
            if was_absent:
                effect = Effect.BREAKS if pair.returned and required else Effect.BEHAVES
                yield Delta(effect, "mutability-changed", f"is no longer {absent}")
            if required and not was_required:
                yield Delta(Effect.NARROWS, "became-required", "is now required")
            elif was_required and not required:
                yield Delta(Effect.WIDENS, "became-optional", "is now optional")
            self._descend(pair, name, before, after)

    def _inner(self, pair: _Pair) -> Iterator[Delta]:
        old, new = pair.old, pair.new
        for key in dict.fromkeys([*old.inner, *new.inner]):
            rule = key.partition(" ")[0]
            if key in old.inner and key in new.inner:
                step = {"items": "[]", "additionalProperties": "*"}.get(key, f"({key})")
                self._descend(pair, step, old.inner[key], new.inner[key])
            elif key in new.inner:
                effect = Effect.HARMLESS if old.closed and rule == "additionalProperties" else Effect.NARROWS
                yield Delta(effect, f"{rule}-added", f"gained a schema for {key}")
            elif not (new.closed and rule == "additionalProperties"):
                yield Delta(Effect.WIDENS, f"{rule}-removed", f"lost its schema for {key}")
        if 0 < old.members < new.members:
            yield Delta(Effect.NARROWS, "all-of-added", "must match one more allOf schema")
        elif 0 < new.members < old.members:
            yield Delta(Effect.DIFFERS, "all-of-removed", "lost an allOf schema")

    def _variants(self, pair: _Pair) -> Iterator[Delta]:
        old, new = pair.old, pair.new
        if new.variants and not old.variants:
            yield Delta(Effect.NARROWS, f"{new.union}-added", "must now match one of several alternatives")
        elif old.variants and not new.variants:
            yield Delta(Effect.WIDENS, f"{old.union}-removed", "need no longer match one of its alternatives")
        elif old.variants:
            before = [(one, self.old_shapes.of((one,))) for one in old.variants]
            after = [(one, self.new_shapes.of((one,))) for one in new.variants]
            for (one, _), (other, _) in _match(before, after):
                self._descend(pair, "", (one,), (other,))
            yield from _unmatched(before, after, old.union, new.union)

    def _compare_with_union(self, pair: _Pair) -> None:
        """One side is a plain schema: it stands for the alternative most like it on the other side."""
        before = [(one, self.old_shapes.of((one,))) for one in pair.old.variants] or [({}, pair.old)]
        after = [(one, self.new_shapes.of((one,))) for one in pair.new.variants] or [({}, pair.new)]
        if any(not (shape.types or shape.enum or shape.variants) for shape in (pair.old, pair.new)):
            effect = Effect.NARROWS if pair.new.variants else Effect.WIDENS
            pair.deltas.append(Delta(effect, "type-changed", "changed between any value and alternatives"))
            return
        for (_, old), (_, new) in _match(before, after):
            child = self._pair_of(old, new, pair.returned, pair.as_text)
            child.null_settled = True
            pair.children.append(("", child))
        pair.deltas += _unmatched(before, after, pair.old.union, pair.new.union)


_Variant = tuple[Any, Shape]
# Ways to recognise an alternative in the other version, surest first.
_IDENTITIES: tuple[Callable[[Any, Shape], Hashable], ...] = (
    lambda raw, _: str(mapping(raw).get("$ref", "")).rpartition("/")[2],
    lambda raw, _: raw and literal(raw),
    lambda raw, _: str(mapping(raw).get("title", "")),
    lambda _, shape: (shape.types, frozenset(shape.properties), frozenset(shape.enum or ())),
    lambda _, shape: (shape.types, frozenset(shape.required)),
    lambda _, shape: (shape.types and frozenset(kind.replace("integer", "number") for kind in shape.types),),
)


def _match(before: list[_Variant], after: list[_Variant]) -> list[tuple[_Variant, _Variant]]:
    """Pair up the alternatives, leaving in the two lists those without a partner."""
    pairs = []
    for identity in _IDENTITIES:
        candidates: dict[Hashable, deque[_Variant]] = {}
        for variant in after:
            candidates.setdefault(identity(*variant) or None, deque()).append(variant)
        single = []
        for variant in before:
            if (key := identity(*variant)) and candidates.get(key):
                pairs.append((variant, candidates[key].popleft()))
            else:
                single.append(variant)
        before[:], after[:] = single, [variant for group in candidates.values() for variant in group]
    return pairs


def _unmatched(
    before: list[_Variant], after: list[_Variant], old_union: str, new_union: str
) -> Iterator[Delta]:
    for variant in before:
        yield Delta(
            Effect.NARROWS, f"{old_union or new_union}-removed", f"lost the alternative {_name(*variant)}"
        )
    for variant in after:
        effect = Effect.LOOSENS if old_union == "any-of" else Effect.WIDENS
        yield Delta(effect, f"{new_union or old_union}-added", f"gained the alternative {_name(*variant)}")


def _name(raw: Any, shape: Shape) -> str:
    named = _IDENTITIES[0](raw, shape) or _IDENTITIES[2](raw, shape)
    return str(named or " or ".join(sorted(shape.enum or shape.types or ["without a type"])[:8]))


def _change(use: Use, steps: tuple[str, ...], delta: Delta, in_more_operations: bool) -> Change:
    steps = tuple(filter(None, (use.name, *steps, delta.property)))
    path = ".".join(steps).replace(".[]", "[]")
    nested = len(steps) > bool(use.name)
    place = "property" if nested else "" if use.name else "body"
    text = " ".join(filter(None, (use.label, "" if use.name else place, path, delta.text)))
    names = [step for step in steps if step[0] not in "[*(…"]
    return Change(
        delta.effect.value[use.returned],
        delta.rule if delta.rule == NOT_ANALYSED else "-".join(filter(None, (use.kind, place, delta.rule))),
        use.operation,
        f"{text}, here and in further operations" if in_more_operations else text,
        names[-1] if names else "",
    )
