"""The values of an inline program's expressions, as far as they can be known without running it."""

import ast
import operator
import os
import re
from abc import ABC, abstractmethod
from collections import ChainMap
from collections.abc import Callable
from typing import Any

from ..shell import Shell
from ..values import MAX_TEXT, UNKNOWN
from .objects import (
    MAX_ITEMS,
    Bound,
    Closure,
    Instance,
    Items,
    Name,
    PathObject,
    dict_of,
    for_each_choice,
    is_known,
    is_loose,
    items_of,
    merged,
    pairs_of,
    text_of,
    truth,
)

_COMPARISONS: dict[type, Callable[[Any, Any], bool]] = {
    ast.Eq: operator.eq,
    ast.Is: operator.eq,
    ast.NotEq: operator.ne,
    ast.IsNot: operator.ne,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
    ast.In: lambda item, whole: item in whole,
    ast.NotIn: lambda item, whole: item not in whole,
}
_ARITHMETIC: dict[type, Callable[[int, int], int]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Mod: operator.mod,
    ast.FloorDiv: operator.floordiv,
    ast.BitOr: operator.or_,
}
_LARGEST_NUMBER = 2**63
Comprehension = ast.ListComp | ast.SetComp | ast.GeneratorExp


class Expressions(ast.NodeVisitor, ABC):
    def __init__(self, shell: Shell) -> None:
        self.shell = shell
        self.scope: ChainMap[str, Any] = ChainMap()

    @abstractmethod
    def library(self, dotted: str) -> Any:
        """What a name stands for that the program has not defined."""

    @abstractmethod
    def attribute(self, owner: Any, name: str) -> Any:
        """An attribute of a value of the language's own, such as a string or a path."""

    @abstractmethod
    def call(self, callee: Any, args: list[Any], keywords: dict[str, Any] | None = None) -> Any: ...

    @abstractmethod
    def each(self, target: ast.AST, source: Any, work: Callable[[], object]) -> None:
        """Does the work with each item of `source` assigned to `target`."""

    def visit(self, node: ast.AST) -> Any:
        self.shell.budget.spend()
        return super().visit(node)

    def generic_visit(self, node: ast.AST) -> Any:
        super().generic_visit(node)
        return UNKNOWN

    def visit_Constant(self, node: ast.Constant) -> Any:
        value = node.value
        if isinstance(value, bytes):
            return value.decode(errors="surrogateescape")
        if isinstance(value, int):
            return value if value < _LARGEST_NUMBER else UNKNOWN
        return value if value is None or isinstance(value, str) else UNKNOWN

    def visit_Name(self, node: ast.Name) -> Any:
        return self.scope[node.id] if node.id in self.scope else self.library(node.id)

    def visit_Attribute(self, node: ast.Attribute) -> Any:
        return self.member(self.visit(node.value), node.attr)

    def member(self, owner: Any, name: str) -> Any:
        if isinstance(owner, Name):
            return self.library(f"{owner.dotted}.{name}")
        if not isinstance(owner, Instance):
            return self.attribute(owner, name)
        found = owner.members.get(name, UNKNOWN)
        first = found.node.args.args[:1] if isinstance(found, Closure) else []
        if not first or first[0].arg not in ("self", "cls"):
            return found
        decorators = [getattr(one, "id", "") for one in getattr(found.node, "decorator_list", ())]
        return self.call(found, [owner]) if "property" in decorators else Bound(found, [owner])

    def visit_Call(self, node: ast.Call) -> Any:
        callee, args, keywords = self.visit(node.func), self._spread(node.args), {}
        for keyword in node.keywords:
            value = self.visit(keyword.value)
            if keyword.arg:
                keywords[keyword.arg] = value
            elif isinstance(value, dict):
                keywords |= value
        return self.call(callee, args, keywords)

    def visit_Await(self, node: ast.Await) -> Any:
        return self.visit(node.value)

    def _spread(self, elements: list[ast.expr]) -> list[Any]:
        values = []
        for one in elements:
            values += items_of(self.visit(one.value)) if isinstance(one, ast.Starred) else [self.visit(one)]
        return values if len(values) <= MAX_ITEMS else [UNKNOWN]

    def visit_List(self, node: ast.List | ast.Tuple | ast.Set) -> list[Any]:
        return Items(self._spread(node.elts))

    visit_Tuple = visit_Set = visit_List

    def visit_Dict(self, node: ast.Dict) -> dict[Any, Any]:
        pairs = []
        for key, value in zip(node.keys, node.values, strict=True):
            pairs += [[self.visit(key), self.visit(value)]] if key else pairs_of(self.visit(value))
        self.shell.budget.spend(len(pairs) // 10)
        return dict_of(pairs)

    def visit_ListComp(self, node: Comprehension) -> list[Any]:
        results = Items()

        def generate(level: int) -> None:
            if level == len(node.generators):
                results.extend(self._spread([node.elt]))
                return
            loop = node.generators[level]
            source = self.visit(loop.iter)

            def step() -> None:
                verdicts = [truth(self.visit(test)) for test in loop.ifs]
                if False not in verdicts:
                    results.loose |= None in verdicts or is_loose(source)
                    generate(level + 1)

            self.each(loop.target, source, step)

        generate(0)
        return results

    visit_SetComp = visit_GeneratorExp = visit_ListComp

    def visit_DictComp(self, node: ast.DictComp) -> Any:
        if node.value is None:  # {**each for each in many}
            mappings = self.visit_ListComp(ast.ListComp(node.key, node.generators))
            return dict_of(pair for mapping in mappings for pair in pairs_of(mapping))
        pair = ast.Tuple([node.key, node.value], ast.Load())
        return dict_of(self.visit_ListComp(ast.ListComp(pair, node.generators)))

    def visit_JoinedStr(self, node: ast.JoinedStr) -> str:
        return for_each_choice(_concatenated, [self.visit(value) for value in node.values])

    def visit_FormattedValue(self, node: ast.FormattedValue) -> Any:
        return self.visit(node.value)

    def visit_BinOp(self, node: ast.BinOp) -> Any:
        sides = [self.visit(node.left), self.visit(node.right)]
        self.shell.budget.spend(sum(len(side) // 50 for side in sides if isinstance(side, list | dict)))
        return for_each_choice(lambda chosen: _operated(type(node.op), *chosen), sides)

    def visit_BoolOp(self, node: ast.BoolOp) -> Any:
        decisive, sure, value = isinstance(node.op, ast.Or), True, None
        for operand in node.values:
            value = self.visit(operand)
            if truth(value) is decisive:
                return value if sure or not decisive else UNKNOWN
            sure &= truth(value) is not None
        return value if sure else UNKNOWN

    def visit_UnaryOp(self, node: ast.UnaryOp) -> Any:
        value = self.visit(node.operand)
        if isinstance(node.op, ast.Not):
            return UNKNOWN if truth(value) is None else not value
        return -value if isinstance(node.op, ast.USub) and isinstance(value, int) else UNKNOWN

    def visit_Compare(self, node: ast.Compare) -> Any:
        values = [self.visit(side) for side in (node.left, *node.comparators)]
        if len(values) > 2 or not all(map(is_known, values)):
            return UNKNOWN
        self.shell.budget.spend(len(text_of(values[1])) // 500)
        try:
            return _COMPARISONS[type(node.ops[0])](*values)
        except TypeError:
            return UNKNOWN

    def visit_IfExp(self, node: ast.IfExp) -> Any:
        holds = truth(self.visit(node.test))
        if holds is None:
            return merged([self.visit(node.body), self.visit(node.orelse)])
        return self.visit(node.body if holds else node.orelse)

    def visit_Slice(self, node: ast.Slice) -> slice:
        return slice(*(self.visit(end) if end else None for end in (node.lower, node.upper, node.step)))

    def visit_Subscript(self, node: ast.Subscript) -> Any:
        owner, key = self.visit(node.value), self.visit(node.slice)
        if isinstance(owner, Name):
            return self.call(Name(f"{owner.dotted}.get"), [key])
        if isinstance(owner, str) and UNKNOWN in owner:
            return UNKNOWN
        try:
            return owner[key]
        except TypeError, LookupError, ValueError:
            return UNKNOWN


def _concatenated(values: list[Any]) -> str:
    pieces = list(map(text_of, values))
    return "".join(pieces) if sum(map(len, pieces)) <= MAX_TEXT else UNKNOWN


def _operated(sign: type, left: Any, right: Any) -> Any:
    if isinstance(left, int) and isinstance(right, int):
        if sign not in _ARITHMETIC or (not right and sign in (ast.Mod, ast.FloorDiv)):
            return UNKNOWN
        result = _ARITHMETIC[sign](left, right)
        return result if abs(result) < _LARGEST_NUMBER else UNKNOWN
    if sign is ast.BitOr and isinstance(left, dict):
        return left | dict_of(pairs_of(right))
    if sign in (ast.Add, ast.BitOr) and isinstance(left, list):
        joined = left + items_of(right)
        return joined if len(joined) <= MAX_ITEMS else [UNKNOWN]
    if sign is ast.Sub and isinstance(left, list):
        gone = set(map(text_of, right)) if isinstance(right, list) and is_known(right) else None
        rest = Items(item for item in left if gone is None or text_of(item) not in gone)
        rest.loose = gone is None or is_loose(left)
        return rest
    if sign is ast.Add:
        return _concatenated([left, right])
    if sign is ast.Div and (isinstance(left, PathObject) or isinstance(right, PathObject | str)):
        return PathObject(os.path.join(text_of(left), text_of(right))[:MAX_TEXT])
    if sign is ast.Mod and isinstance(left, str) and len(left) < 5000:
        return _interpolated(left, right)
    return UNKNOWN


def _interpolated(template: str, values: Any) -> str:
    """`template % values`."""
    unnamed = iter(values if isinstance(values, list) else [values])
    named = values if isinstance(values, dict) else {}

    def field(match: re.Match[str]) -> str:
        text = text_of(named.get(match[1], UNKNOWN) if match[1] else next(unnamed, UNKNOWN))
        return text if len(text) < 1000 else UNKNOWN

    return re.sub(r"%(?:\((\w+)\))?[-0-9.]*[a-z]", field, template)
