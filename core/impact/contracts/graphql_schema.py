"""GraphQL schemas, compared by graphql-core."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

import graphql
from graphql import language
from graphql.utilities import BreakingChange, DangerousChange, find_schema_changes

from ... import files
from ...errors import StewardError
from ..changes import Change, CompatibilityType, Read
from .nearness import shared_depth

_BUILT_IN = {*graphql.specified_scalar_types}
_DEFINED = re.compile(rb"(?:^|\})[ \t]*(?:type|interface|input|enum|union|scalar)\s+(\w+)", re.M)
_COORDINATE = re.compile(r"(?<![\w.])(\w+)\.(\w+)(?:\((\w+):\))?")
_NAMED = re.compile(r"(?:type|value|field|arg|argument|scalar|directive) (@?\w+)", re.I)


def by_schema(read_old: Read, read_new: Read, changed: list[str]) -> list[list[str]]:
    """Files are taken for one schema, so that a type may move between them, unless two define the same type."""
    groups: list[tuple[set[tuple[int, bytes]], list[str]]] = []
    for path in changed:
        names = {
            (side, name) for side, read in enumerate((read_old, read_new)) for name in _defined(read, path)
        }
        fitting = [group for group in groups if names.isdisjoint(group[0])]
        if not fitting:
            groups.append((set(), []))
        taken, paths = max(fitting, key=lambda group: shared_depth(group[1][-1], path), default=groups[-1])
        taken |= names
        paths.append(path)
    return [paths for _, paths in groups]


def compare(read_old: Read, read_new: Read, changed: list[str], everything: list[str]) -> list[Change]:
    """Compare the schema that the `changed` files are part of. `everything` names all GraphQL files."""
    path = next((path for path in changed if read_new(path) is not None), changed[0])
    parts = _parts((read_old, read_new), changed, everything)
    # Of two definitions the last counts, and that must be the changed one.
    before, after = (
        _build([node for part in reversed(parts) for node in _definitions(read, part)])
        for read in (read_old, read_new)
    )
    changes = []
    for found in find_schema_changes(before, after):
        text = found.description.removesuffix(".")
        if (
            found.type.name == "DESCRIPTION_CHANGED"
            or text.removeprefix("Standard scalar ").split()[0] in _BUILT_IN
        ):
            continue
        # A caller that sends what it always sent is not touched by a new optional input.
        dangerous = isinstance(found, DangerousChange) and not found.type.name.startswith("OPTIONAL")
        kind: CompatibilityType = (
            "breaking" if isinstance(found, BreakingChange) else "behavior" if dangerous else "compatible"
        )
        coordinate, named = _COORDINATE.search(text), _NAMED.search(text)
        field = (coordinate[3] or coordinate[2]) if coordinate else named[1] if named else text.split()[0]
        changes.append(Change(kind, found.type.name.lower().replace("_", "-"), path, text, field))
    for name in sorted(set(_deprecated(after)) - set(_deprecated(before))):
        changes.append(
            Change("deprecation", "deprecated", path, f"{name} is deprecated", name.partition(".")[2])
        )
    for root in ("query", "mutation", "subscription"):
        was, now = (getattr(schema, f"{root}_type") for schema in (before, after))
        if was and was.name in after.type_map and was.name != (now and now.name):
            changes.append(
                Change("breaking", "root-changed", path, f"{was.name} is no longer the {root} root", was.name)
            )
    return changes


def _parts(reads: tuple[Read, Read], changed: list[str], everything: list[str]) -> list[str]:
    """The changed files, with the nearest others that define the types that those use."""
    others = sorted(set(everything) - set(changed), key=lambda one: (-shared_depth(one, changed[0]), one))
    definers = {name: other for other in reversed(others) for name in _defined(reads[1], other)}
    parts = list(changed)
    defined = {name for part in parts for read in reads for name in _defined(read, part)}
    for part in parts:
        words = {word for read in reads for word in re.findall(rb"\w+", read(part) or b"")}
        for name in sorted(words & definers.keys()):
            if name not in defined:
                parts.append(definers[name])
                defined |= _defined(reads[1], definers[name])
    return parts


def _defined(read: Read, path: str) -> set[bytes]:
    return set(_DEFINED.findall((read(path) or b"").removeprefix(b"\xef\xbb\xbf")))


def _definitions(read: Read, path: str) -> Sequence[Any]:
    text = files.decode(read(path) or b"", path)
    try:
        return graphql.parse(text, no_location=True).definitions if text.strip() else ()
    except graphql.GraphQLSyntaxError as error:
        line = error.locations[0].line if error.locations else 1
        raise StewardError(f"{path}:{line}: {error.message}") from error
    except RecursionError as error:
        raise StewardError(f"{path} is nested too deeply.") from error


def _build(definitions: list[Any]) -> graphql.GraphQLSchema:
    try:
        document = language.DocumentNode(definitions=(*definitions, *_undefined(definitions)))
        return graphql.build_ast_schema(document, assume_valid=True, assume_valid_sdl=True)
    except (TypeError, graphql.GraphQLError) as error:
        raise StewardError(f"the schema cannot be built: {error}") from error


def _undefined(definitions: list[Any]) -> Iterator[Any]:
    """Stand-ins for the types that are defined elsewhere: in code, or in another subgraph.

    graphql-core would refuse one that is used, and drop the extensions of one without a word.
    """
    defined = {node.name.value for node in definitions if isinstance(node, language.TypeDefinitionNode)}
    defined |= _BUILT_IN
    for node in definitions:
        if isinstance(node, language.TypeExtensionNode) and node.name.value not in defined:
            defined.add(node.name.value)
            yield getattr(language, type(node).__name__.replace("Extension", "Definition"))(name=node.name)
    for name in _used_types(definitions):
        if name.value not in defined:
            defined.add(name.value)
            yield language.ScalarTypeDefinitionNode(name=name)


def _used_types(nodes: Sequence[Any]) -> Iterator[language.NameNode]:
    """Those of fields and arguments."""
    for node in nodes:
        kind = getattr(node, "type", None)
        while kind and not isinstance(kind, language.NamedTypeNode):
            kind = kind.type
        if kind:
            yield kind.name
        yield from _used_types(getattr(node, "fields", None) or getattr(node, "arguments", None) or ())


def _deprecated(schema: graphql.GraphQLSchema) -> Iterator[str]:
    for name, kind in schema.type_map.items():
        for member, definition in (
            getattr(kind, "fields", None) or getattr(kind, "values", None) or {}
        ).items():
            if definition.deprecation_reason is not None:
                yield f"{name}.{member}"
