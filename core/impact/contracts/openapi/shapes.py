"""A schema with its spelling taken away: references followed, allOf merged, null and bounds in one form."""

from dataclasses import dataclass, field
from typing import Any

import msgspec

from .description import Description, mapping, sequence

# Schemas that all apply to one value.
Schemas = tuple[Any, ...]

UPPER_BOUNDS = ("maximum", "maxLength", "maxItems", "maxProperties", "maxContains")
LOWER_BOUNDS = ("minimum", "minLength", "minItems", "minProperties", "minContains")
# Keywords that hold a schema, which narrows the value when it appears.
CONDITIONS = ("items", "contains", "propertyNames", "then", "else", "contentSchema")
# Keywords whose effect is not worked out: any change to one may break.
OPAQUE = ("not", "if", "unevaluatedProperties", "unevaluatedItems", "contentMediaType", "contentEncoding")
_FLAGS = ("readOnly", "writeOnly", "deprecated", "uniqueItems")
_PLAIN = ("format", "default", "multipleOf", "discriminator", "x-extensible-enum", *_FLAGS, *OPAQUE)
_NOTES = frozenset(("description", "title", "summary", "example", "examples", "externalDocs", "$comment"))
_LINKS = _NOTES | {"$ref"}
ONLY_NULL = frozenset(["null"])
_FALSE: dict[str, Any] = {"not": {}}
_TYPE_OF_VALUE = {
    str: "string",
    bool: "boolean",
    int: "integer",
    float: "number",
    list: "array",
    dict: "object",
}


@dataclass(eq=False)
class Shape:
    types: frozenset[str] | None = None
    nullable: bool = False
    impossible: bool = False  # the schema `false`
    enum: set[str] | None = None
    patterns: set[str] = field(default_factory=set)
    # Signed so that a smaller one is always tighter: (limit, whether the limit itself is allowed).
    bounds: dict[str, tuple[float, bool]] = field(default_factory=dict)
    properties: dict[str, Schemas] = field(default_factory=dict)
    required: set[str] = field(default_factory=set)
    closed: bool = False
    inner: dict[str, Schemas] = field(default_factory=dict)  # by keyword, such as items
    dependencies: set[tuple[str, str]] = field(default_factory=set)
    variants: list[Any] = field(default_factory=list)
    union: str = ""  # one-of or any-of
    members: int = 0  # of allOf
    keywords: dict[str, Any] = field(default_factory=dict)
    unknown: set[str] = field(default_factory=set)  # its references that lead nowhere


def literal(value: Any) -> str:
    whole = type(value) is float and value.is_integer()
    return msgspec.json.encode(int(value) if whole else value, order="sorted").decode()


class Shapes:
    """One Shape for each distinct set of schemas, which is what brings a cycle to an end."""

    def __init__(self, description: Description) -> None:
        self._description = description
        self._known: dict[frozenset[int], tuple[Shape, list[dict[str, Any]]]] = {}
        self._named: dict[str, Shape] = {}

    def of(self, schemas: Schemas) -> Shape:
        if len(schemas) == 1 and mapping(schemas[0]).keys() == {"$ref"} and (ref := _ref(schemas[0])):
            if ref not in self._named:
                self._named[ref] = self._merged(schemas)
            return self._named[ref]
        return self._merged(schemas)

    def _merged(self, schemas: Schemas) -> Shape:
        parts = self._parts(schemas)
        key = frozenset(map(id, parts))
        if key not in self._known:
            shape = Shape(unknown=self._description.broken.keys() & set(map(_ref, parts)))
            for part in parts:
                _merge(shape, part)
            _settle(shape)
            self._known[key] = shape, parts  # kept, so that no other object takes their ids
            self._open_variants(shape)
        return self._known[key][0]

    def _open_variants(self, shape: Shape) -> None:
        """An alternative may allow null, and may be nothing but further alternatives."""
        opened = []
        for variant in shape.variants:
            inner = self.of((variant,))
            shape.nullable |= inner.nullable
            is_union = inner.variants and inner is not shape and not (inner.properties or inner.required)
            if inner.types != ONLY_NULL:
                opened += inner.variants if is_union else [variant]
        shape.variants = list({id(variant): variant for variant in opened}.values())

    def _parts(self, schemas: Schemas) -> list[dict[str, Any]]:
        parts, seen, pending = [], set(), list(schemas)
        for written in pending:
            node = _FALSE if written is False else written
            if type(node) is not dict or id(node) in seen:
                continue
            seen.add(id(node))
            if ref := _ref(node):
                pending.append(self._description.target(ref))
            if not _LINKS.issuperset(node) or ref in self._description.broken:
                parts.append(node)
                pending += sequence(node.get("allOf"))
                variants, nullable = _variants(node)
                if nullable and len(variants) == 1:
                    pending += variants
        return parts


def _ref(node: dict[str, Any]) -> str:
    ref = node.get("$ref")
    return ref if type(ref) is str else ""


def _variants(part: dict[str, Any]) -> tuple[list[Any], bool]:
    listed = sequence(part.get("oneOf")) + sequence(part.get("anyOf"))
    variants = [one for one in listed if mapping(one).get("type", "") not in ("null", None, ["null"])]
    return variants, len(variants) < len(listed)


def _values(part: dict[str, Any]) -> list[Any]:
    """Its enum, which may be spelled as a constant, or as alternatives that are each one."""
    if "const" in part:
        return [part["const"]]
    variants = [mapping(one) for one in _variants(part)[0]]
    if variants and all(one.keys() - _NOTES - {"type"} in ({"const"}, {"enum"}) for one in variants):
        return [value for one in variants for value in _values(one)]
    return sequence(part.get("enum"))


def _merge(shape: Shape, part: dict[str, Any]) -> None:
    _merge_types(shape, part)
    _merge_bounds(shape, part)
    shape.impossible |= part.get("not") == {}
    if listed := _values(part):
        values = set(map(literal, listed))
        shape.enum = values if shape.enum is None else shape.enum & values
    if "pattern" in part:
        shape.patterns.add(str(part["pattern"]))
    for name, schema in mapping(part.get("properties")).items():
        shape.properties[name] = (*shape.properties.get(name, ()), schema)
    shape.required.update(map(str, sequence(part.get("required"))))
    shape.closed |= part.get("additionalProperties") is False
    for name, needed in mapping(part.get("dependentRequired")).items():
        shape.dependencies.update((name, str(other)) for other in sequence(needed))
    inner = {key: part[key] for key in (*CONDITIONS, "additionalProperties") if mapping(part.get(key))}
    inner |= {key: False for key in CONDITIONS if part.get(key) is False}
    inner |= {f"prefixItems {n}": one for n, one in enumerate(sequence(part.get("prefixItems")))}
    for keyword in ("patternProperties", "dependentSchemas"):
        inner |= {f"{keyword} {name}": one for name, one in mapping(part.get(keyword)).items()}
    for key, schema in inner.items():
        shape.inner[key] = (*shape.inner.get(key, ()), schema)
    shape.members += sum(not _NOTES.issuperset(mapping(one)) for one in sequence(part.get("allOf")))
    shape.keywords = {key: part[key] for key in _PLAIN if key in part} | shape.keywords


def _merge_types(shape: Shape, part: dict[str, Any]) -> None:
    declared = part.get("type")
    types = {declared} if type(declared) is str else set(map(str, sequence(declared)))
    variants, nullable = _variants(part)
    if variants and all(
        type(mapping(one).get("type")) is str and one.keys() - _NOTES == {"type"} for one in variants
    ):
        types = types or {one["type"] for one in variants}
    elif variants and not (nullable and len(variants) == 1) and ("enum" in part or not _values(part)):
        shape.variants += variants
        shape.union = "one-of" if "oneOf" in part else "any-of"
    shape.nullable |= (
        nullable or bool(types & {"null", "None"}) or True in (part.get("nullable"), part.get("x-nullable"))
    )
    if "file" in types:  # Swagger 2's word for it
        types, shape.keywords["format"] = {"string"}, "binary"
    if types := types - {"null", "None"}:
        shape.types = frozenset(types if shape.types is None else (types & shape.types or types))
    elif declared in ("null", ["null"]):
        shape.types = ONLY_NULL


def _merge_bounds(shape: Shape, part: dict[str, Any]) -> None:
    for sign, keywords in ((1, UPPER_BOUNDS), (-1, LOWER_BOUNDS)):
        for keyword in keywords:
            exclusive = part.get(f"exclusive{keyword.title()}") if keyword is keywords[0] else None
            for limit, allowed in ((part.get(keyword), exclusive is not True), (exclusive, False)):
                no_limit = limit == 0 and keyword in LOWER_BOUNDS[1:4]
                if type(limit) in (int, float) and not no_limit:
                    bound = sign * limit, allowed  # pyright: ignore[reportOperatorIssue]
                    shape.bounds[keyword] = min(bound, shape.bounds.get(keyword, bound))


def _settle(shape: Shape) -> None:
    if shape.types is None and (shape.properties or "items" in shape.inner):
        shape.types = frozenset(["object" if shape.properties else "array"])
    if shape.types is None and shape.enum:
        kinds = (type(msgspec.json.decode(value)) for value in shape.enum - {"null"})
        shape.types = frozenset(_TYPE_OF_VALUE[kind] for kind in kinds) or None
    if shape.enum is not None and shape.nullable:
        shape.enum.discard("null")
