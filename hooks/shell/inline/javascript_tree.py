"""Restates a JavaScript program as a Python syntax tree, so that one evaluator follows both languages."""

import ast
from collections.abc import Callable
from typing import Any

import tree_sitter_javascript
from tree_sitter import Language, Node, Parser

from ..syntax.escapes import unescape
from ..values import UNKNOWN, Budget, integer

_LANGUAGE = Language(tree_sitter_javascript.language())
_COMPARISONS = {"===": ast.Eq, "==": ast.Eq, "!==": ast.NotEq, "!=": ast.NotEq}
_COMPARISONS |= {"<": ast.Lt, ">": ast.Gt, "<=": ast.LtE, ">=": ast.GtE}
_ARITHMETIC = {"+": ast.Add, "-": ast.Sub, "*": ast.Mult}
_LOGICAL = {"&&": ast.And, "||": ast.Or, "??": ast.Or}
_LOAD = ast.Load()


def translate(code: str, budget: Budget) -> list[Any] | None:
    """None if the program is not valid JavaScript."""
    root = Parser(_LANGUAGE).parse(code.encode(errors="replace")).root_node
    return None if root.has_error else Translator(budget).block(root)


def _text(node: Node | None) -> str:
    return (node.text or b"").decode(errors="replace") if node else ""


def _children(node: Node | None) -> list[Node]:
    return [one for one in node.named_children if one.type != "comment"] if node else []


class Translator:
    def __init__(self, budget: Budget) -> None:
        self.budget = budget

    def tree(self, node: Node | None) -> Any:
        self.budget.spend()
        if node is None:
            return ast.Constant(UNKNOWN)
        if rule := _RULES.get(node.type):
            return rule(self, node)
        # Anything else has an unknown value, but what it holds may still be called.
        return ast.Expr(ast.List([self.tree(one) for one in _children(node)], _LOAD))

    def field(self, node: Node, name: str) -> Any:
        return self.tree(node.child_by_field_name(name))

    def block(self, node: Node | None) -> list[Any]:
        if node is None or node.type not in ("program", "statement_block", "else_clause"):
            return [self.tree(node)] if node else []
        # Function declarations are hoisted.
        return [
            self.tree(one)
            for one in sorted(_children(node), key=lambda one: one.type != "function_declaration")
        ]

    def body(self, node: Node | None, name: str = "body") -> list[Any]:
        return self.block(node.child_by_field_name(name)) if node else []

    def inner(self, node: Node) -> Any:
        return self.tree(next(iter(_children(node)), None))

    def string(self, node: Node) -> Any:
        parts = _children(node)
        return ast.JoinedStr(
            [
                self.inner(p) if p.type == "template_substitution" else ast.Constant(unescape(_text(p)))
                for p in parts
            ]
        )

    def assignment(self, target: Node | None, value: Any) -> Any:
        if target is None or target.type != "object_pattern":
            return ast.Assign([self.tree(target)], value)
        steps = [ast.Assign([ast.Name("", _LOAD)], value)]
        for one in _children(target):
            key, name = one.child_by_field_name("key") or one, one.child_by_field_name("value") or one
            field = ast.Attribute(ast.Name("", _LOAD), _text(key), _LOAD)
            steps.append(ast.Assign([ast.Name(_text(name), _LOAD)], field))
        return ast.Module(list(steps), [])

    def reassignment(self, node: Node) -> Any:
        """`=`, `+=` or `++`, which change a variable wherever it was declared."""
        target = node.child_by_field_name("left") or node.child_by_field_name("argument")
        value = self.field(node, "right") if node.type == "assignment_expression" else self.binary(node)
        return ast.Module([ast.Global([_text(target)]), self.assignment(target, value)], [])

    def imports(self, node: Node) -> Any:
        module = ast.Call(ast.Name("require", _LOAD), [self.field(node, "source")], [])
        steps = []
        for clause in _children(_children(node)[0]):
            for one in _children(clause) or [clause]:
                name, alias = one.child_by_field_name("name"), one.child_by_field_name("alias")
                value = ast.Attribute(module, _text(name), _LOAD) if name else module
                steps.append(ast.Assign([ast.Name(_text(alias or name or one), _LOAD)], value))
        return ast.Module(steps, [])

    def function(self, node: Node) -> Any:
        single = node.child_by_field_name("parameter")
        parameters = [single] if single else _children(node.child_by_field_name("parameters"))
        names = [ast.arg(f"#{at}") for at in range(len(parameters))]
        body = [
            self.assignment(one.child_by_field_name("left") or one, ast.Name(name.arg, _LOAD))
            for one, name in zip(parameters, names, strict=True)
        ]
        inner = node.child_by_field_name("body")
        body += (
            self.block(inner) if inner and inner.type == "statement_block" else [ast.Return(self.tree(inner))]
        )
        name = _text(node.child_by_field_name("name"))
        if node.type == "method_definition":
            name, names = name.replace("constructor", "__init__"), [ast.arg("self"), *names]
        defaults = [self.field(one, "right") for one in parameters]
        return ast.FunctionDef(
            name, ast.arguments([], names, None, [], [], None, defaults), body, [], None, None
        )

    def kind(self, node: Node) -> Any:
        """A class."""
        members = [self.tree(one) for one in _children(node.child_by_field_name("body"))]
        return ast.ClassDef(_text(node.child_by_field_name("name")), [], [], members, [])

    def binary(self, node: Node) -> Any:
        sign = _text(node.child_by_field_name("operator"))
        if node.type == "update_expression":
            left, right = self.field(node, "argument"), ast.Constant(1)
        else:
            left, right = self.field(node, "left"), self.field(node, "right")
        if sign in _COMPARISONS:
            return ast.Compare(left, [_COMPARISONS[sign]()], [right])
        if sign in _LOGICAL:
            return ast.BoolOp(_LOGICAL[sign](), [left, right])
        # `+=` and `++` add too. Any other operator has an unknown result, as `@` has.
        operation = _ARITHMETIC.get(sign[:1] if sign != "**" else sign, ast.MatMult)
        return ast.BinOp(left, operation(), right)

    def unary(self, node: Node) -> Any:
        negates = _text(node.child_by_field_name("operator")) == "!"
        return ast.UnaryOp(ast.Not() if negates else ast.Invert(), self.field(node, "argument"))

    def call(self, node: Node) -> Any:
        callee = self.field(node, "constructor" if node.type == "new_expression" else "function")
        return ast.Call(
            callee, [self.tree(one) for one in _children(node.child_by_field_name("arguments"))], []
        )

    def mapping(self, node: Node) -> Any:
        mapping = ast.Dict([], [])
        for one in _children(node):
            key = one.child_by_field_name("key") or one
            if one.type == "spread_element":
                mapping.keys.append(None)
                mapping.values.append(self.inner(one))
            else:
                is_name = key.type not in ("string", "computed_property_name")
                mapping.keys.append(ast.Constant(_text(key)) if is_name else self.tree(key))
                mapping.values.append(self.tree(one.child_by_field_name("value") or one))
        return mapping

    def loop_over(self, node: Node) -> Any:
        body = [self.assignment(node.child_by_field_name("left"), ast.Name("#", _LOAD)), *self.body(node)]
        return ast.For(ast.Name("#", _LOAD), self.field(node, "right"), body, [])

    def loop(self, node: Node) -> Any:
        # The `try` stands for the step that `continue` does not skip.
        round_ = ast.Try(self.body(node), [], [], [self.field(node, "increment")])
        rounds = ast.While(self.field(node, "condition"), [round_], [])
        return ast.Module([self.field(node, "initializer"), rounds], [])

    def attempt(self, node: Node) -> Any:
        handler = ast.ExceptHandler(None, None, self.body(node.child_by_field_name("handler")))
        return ast.Try(self.body(node), [handler], [], self.body(node.child_by_field_name("finalizer")))


def _name(_: Translator, node: Node) -> Any:
    return ast.Name(_text(node), _LOAD)


def _regex(_: Translator, node: Node) -> Any:
    parts = [ast.Constant(_text(node.child_by_field_name(name))) for name in ("pattern", "flags")]
    return ast.Call(ast.Name("RegExp", _LOAD), list(parts), [])


_RULES: dict[str, Callable[[Translator, Node], Any]] = {
    "identifier": _name,
    "import": lambda t, node: ast.Name("require", _LOAD),
    "shorthand_property_identifier": _name,
    "string": Translator.string,
    "template_string": Translator.string,
    "number": lambda t, node: ast.Constant(UNKNOWN if integer(_text(node)) is None else integer(_text(node))),
    "regex": _regex,
    "true": lambda t, node: ast.Constant(True),
    "false": lambda t, node: ast.Constant(False),
    "array": lambda t, node: ast.List([t.tree(one) for one in _children(node)], _LOAD),
    "array_pattern": lambda t, node: ast.List([t.tree(one) for one in _children(node)], _LOAD),
    "spread_element": lambda t, node: ast.Starred(t.inner(node), _LOAD),
    "object": Translator.mapping,
    "parenthesized_expression": Translator.inner,
    "await_expression": Translator.inner,
    "expression_statement": Translator.inner,
    "member_expression": lambda t, node: ast.Attribute(
        t.field(node, "object"), _text(node.child_by_field_name("property")), _LOAD
    ),
    "subscript_expression": lambda t, node: ast.Subscript(
        t.field(node, "object"), t.field(node, "index"), _LOAD
    ),
    "call_expression": Translator.call,
    "new_expression": Translator.call,
    "binary_expression": Translator.binary,
    "augmented_assignment_expression": Translator.reassignment,
    "unary_expression": Translator.unary,
    "update_expression": Translator.reassignment,
    "ternary_expression": lambda t, node: ast.IfExp(
        t.field(node, "condition"), t.field(node, "consequence"), t.field(node, "alternative")
    ),
    "variable_declarator": lambda t, node: t.assignment(
        node.child_by_field_name("name"), t.field(node, "value")
    ),
    "assignment_expression": Translator.reassignment,
    "import_statement": Translator.imports,
    "arrow_function": Translator.function,
    "function_expression": Translator.function,
    "function_declaration": Translator.function,
    "method_definition": Translator.function,
    "class_declaration": Translator.kind,
    "this": lambda t, node: ast.Name("self", _LOAD),
    "computed_property_name": Translator.inner,
    "return_statement": lambda t, node: ast.Return(t.inner(node)),
    "continue_statement": lambda t, node: ast.Continue(),
    "if_statement": lambda t, node: ast.If(
        t.field(node, "condition"), t.body(node, "consequence"), t.body(node, "alternative")
    ),
    "switch_case": lambda t, node: ast.If(
        ast.Constant(UNKNOWN), [t.tree(one) for one in _children(node)], []
    ),
    "for_in_statement": Translator.loop_over,
    "for_statement": Translator.loop,
    "while_statement": Translator.loop,
    "try_statement": Translator.attempt,
}
