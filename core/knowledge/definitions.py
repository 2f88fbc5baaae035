"""The names that a source file defines, found with tree-sitter."""

import functools
import importlib
from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Language, Node, Parser, Query, QueryCursor

# The names from the outermost definition inwards, such as ("Order", "refund").
Symbol = tuple[str, ...]


class Grammar(NamedTuple):
    module: str
    # Each pattern captures a definition as @d and its name as @n. A Go method's receiver is @owner,
    # and a type that the definition inherits from is @base.
    query: str
    function: str = "language"


def _named(kinds: str) -> str:
    return "".join(f"({kind} name: (_) @n) @d" for kind in kinds.split())


_PYTHON = (
    _named("class_definition function_definition")
    + """
    (class_definition name: (_) @n superclasses: (argument_list (identifier) @base)) @d
    (assignment left: [(identifier) @n (pattern_list (identifier) @n)]) @d
    (assignment left: (attribute object: (identifier) @self attribute: (_) @n (#eq? @self "self"))) @d
    (type_alias_statement left: (type (identifier) @n)) @d
"""
)
_JAVA = (
    _named("""
        class_declaration interface_declaration enum_declaration record_declaration
        annotation_type_declaration annotation_type_element_declaration method_declaration
        constructor_declaration enum_constant
    """)
    + """
    (class_declaration name: (_) @n superclass: (superclass (type_identifier) @base)) @d
    (field_declaration (variable_declarator name: (_) @n) @d)
    (constant_declaration (variable_declarator name: (_) @n) @d)
    (record_declaration parameters: (formal_parameters (formal_parameter name: (_) @n) @d))
"""
)
_GO = (
    _named("function_declaration type_spec type_alias method_elem")
    + """
    (const_spec (identifier) @n) @d
    (var_spec (identifier) @n) @d
    (field_declaration (field_identifier) @n) @d
    (method_declaration
        receiver: (parameter_list (parameter_declaration type: [
            (type_identifier) @owner
            (generic_type type: (_) @owner)
            (pointer_type [(type_identifier) @owner (generic_type type: (_) @owner)])]))
        name: (_) @n) @d
"""
)
_SCRIPT = (
    _named("""
        class_declaration function_declaration generator_function_declaration method_definition
        variable_declarator
    """)
    + """
    (pair key: (property_identifier) @n) @d
    (assignment_expression left: (member_expression property: (_) @n)) @d
    (call_expression
        function: [(identifier) @call (member_expression object: (identifier) @call)]
        arguments: (arguments . (string (string_fragment) @n))
        (#any-of? @call "describe" "it" "test")) @d
"""
)
_JAVASCRIPT = (
    _SCRIPT
    + """
    (field_definition property: (_) @n) @d
    (class_declaration name: (_) @n (class_heritage (identifier) @base)) @d
"""
)
_TYPESCRIPT = (
    _SCRIPT
    + _named("""
        abstract_class_declaration interface_declaration enum_declaration enum_assignment
        type_alias_declaration internal_module function_signature method_signature
        abstract_method_signature public_field_definition property_signature
    """)
    + """
    (enum_body (property_identifier) @n @d)
    (class_declaration name: (_) @n (class_heritage (extends_clause value: (identifier) @base))) @d
"""
)

GRAMMARS = {
    **dict.fromkeys((".py", ".pyi"), Grammar("tree_sitter_python", _PYTHON)),
    ".java": Grammar("tree_sitter_java", _JAVA),
    ".go": Grammar("tree_sitter_go", _GO),
    **dict.fromkeys((".js", ".jsx", ".mjs", ".cjs"), Grammar("tree_sitter_javascript", _JAVASCRIPT)),
    **dict.fromkeys(
        (".ts", ".mts", ".cts"), Grammar("tree_sitter_typescript", _TYPESCRIPT, "language_typescript")
    ),
    ".tsx": Grammar("tree_sitter_typescript", _TYPESCRIPT, "language_tsx"),
}


def defined(source: bytes, grammar: Grammar) -> set[Symbol]:
    """Every definition, with the members that a type inherits from another in the same file."""
    language, query = _compiled(grammar)
    matches = [
        captures for _, captures in QueryCursor(query).matches(Parser(language).parse(source).root_node)
    ]
    own_names = {
        match["d"][0].id: (*map(_text, match.get("owner", ())), _text(match["n"][0])) for match in matches
    }
    symbols: set[Symbol] = set()
    heirs: list[tuple[Symbol, str]] = []
    for match in matches:
        outer = [name for node in _ancestors(match["d"][0]) for name in reversed(own_names.get(node.id, ()))]
        if "self" in match:
            outer = outer[1:]  # an attribute belongs to the class, not to the method that sets it
        for name in match["n"]:
            symbol = (*reversed(outer), *map(_text, match.get("owner", ())), _text(name))
            symbols.add(symbol)
            heirs += [(symbol, _text(base)) for base in match.get("base", ())]
    members: dict[str, set[str]] = {}
    for symbol in symbols:
        if len(symbol) > 1:
            members.setdefault(symbol[-2], set()).add(symbol[-1])
    for heir, base in heirs:
        inherited = members.get(base, set())
        symbols.update((*heir, member) for member in inherited)
        members.setdefault(heir[-1], set()).update(inherited)
    return symbols


@functools.cache
def _compiled(grammar: Grammar) -> tuple[Language, Query]:
    language = Language(getattr(importlib.import_module(grammar.module), grammar.function)())
    return language, Query(language, grammar.query)


def _ancestors(node: Node) -> Iterator[Node]:
    while node.parent:
        yield (node := node.parent)


def _text(node: Node) -> str:
    return (node.text or b"").decode(errors="replace")
