"""Follows a Python syntax tree far enough to learn which paths it touches. Nothing in it is run."""

import ast
import operator
import os
import re
from abc import ABC, abstractmethod
from collections import ChainMap
from collections.abc import Callable
from typing import Any

from ..programs.model import Use
from ..values import MAX_TEXT, UNKNOWN, Text, concatenate, summary
from .objects import (
    MAX_ITEMS,
    Bound,
    Closure,
    Instance,
    Method,
    Name,
    PathObject,
    Walk,
    is_known,
    items_of,
    text_of,
    truth,
)

MAX_CALL_DEPTH = 8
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
_ARITHMETIC = {ast.Add: operator.add, ast.Sub: operator.sub, ast.BitOr: operator.or_}
Comprehension = ast.ListComp | ast.SetComp | ast.GeneratorExp


class _Jump(Exception):
    def __init__(self, kind: type, value: Any = None) -> None:
        self.kind = kind
        self.value = value


class Evaluator(ast.NodeVisitor, ABC):
    """A language supplies `library`, `attribute` and `invoke`."""

    def __init__(self, use: Use, arguments: list[str]) -> None:
        self.use, self.shell, self.arguments = use, use.shell, arguments
        self.scope: ChainMap[str, Any] = ChainMap()
        self.depth = 0
        self.doubt = 0  # branches in progress that may not be taken
        self.shared: set[str] = set()  # names that a function assigns outside itself
        self.printed: list[Text] = []
        self.results: list[Any] = []  # what the running function has yielded, or may have returned

    @abstractmethod
    def library(self, dotted: str) -> Any: ...

    @abstractmethod
    def attribute(self, owner: Any, name: str) -> Any: ...

    @abstractmethod
    def invoke(self, callee: Name | Method, args: list[Any], keywords: dict[str, Any]) -> Any: ...

    def follow(self, body: list[ast.stmt]) -> Text:
        """Returns what the program prints."""
        state, writes, opaque = (
            self.shell.state,
            len(self.shell.effects.writes),
            len(self.shell.effects.opaque),
        )
        self._attempt(body)
        self.shell.state = state
        self.shell.guessed |= len(self.shell.effects.writes) > writes
        return (
            concatenate(self.printed)
            if self.printed and len(self.shell.effects.opaque) == opaque
            else UNKNOWN
        )

    def call(self, callee: Any, args: list[Any], keywords: dict[str, Any] | None = None) -> Any:
        self.shell.budget.spend(1 + sum(len(arg) // 500 for arg in args if isinstance(arg, str | list)))
        if isinstance(callee, Instance) and callee.is_class:
            instance = Instance(dict(callee.members), is_class=False)
            self.call(self.member(instance, "__init__"), args, keywords)
            return instance
        if isinstance(callee, Bound):
            callee, args = callee.closure, [callee.owner, *args]
        if isinstance(callee, Closure):
            return self._enter(callee, args, keywords or {})
        result = (
            self.invoke(callee, args, keywords or {}) if isinstance(callee, Name | Method) else NotImplemented
        )
        if result is not NotImplemented:
            return UNKNOWN if isinstance(result, str) and len(result) > MAX_TEXT else result
        for callback in (*args, *(keywords or {}).values()):
            if isinstance(callback, Closure):
                self._enter(callback, [], {})
        return UNKNOWN

    def _enter(self, closure: Closure, args: list[Any], keywords: dict[str, Any]) -> Any:
        if self.depth >= MAX_CALL_DEPTH or (self.depth > 1 and self.shell.budget.tired):
            self.shell.opaque(self.use.name)
            return UNKNOWN
        spec = closure.node.args
        names = [arg.arg for arg in (*spec.posonlyargs, *spec.args)]
        values: dict[str, Any] = dict.fromkeys([*names, *(arg.arg for arg in spec.kwonlyargs)], UNKNOWN)
        values |= {
            name: self.visit(node) for name, node in zip(names[::-1], spec.defaults[::-1], strict=False)
        }
        values |= dict(zip(names, args, strict=False)) | keywords
        if spec.vararg:
            values[spec.vararg.arg] = args[len(names) :]
        outer = self.scope, self.results
        self.scope, self.results = closure.scope.new_child(values), []
        self.depth += 1
        try:
            if isinstance(closure.node, ast.Lambda):
                return self.visit(closure.node.body)
            self._attempt(closure.node.body)
            yields = any(isinstance(result, _Jump) for result in self.results)
            if yields:
                return [result.value for result in self.results if isinstance(result, _Jump)]
            return _merged(self.results or [None])
        finally:
            self.scope, self.results = outer
            self.depth -= 1

    def visit(self, node: ast.AST) -> Any:
        self.shell.budget.spend()
        return super().visit(node)

    def generic_visit(self, node: ast.AST) -> Any:
        super().generic_visit(node)
        return UNKNOWN

    def _block(self, body: list[ast.stmt]) -> None:
        for statement in body:
            self.visit(statement)

    def _attempt(self, body: list[ast.stmt]) -> bool:
        """Returns whether the block ran to its end."""
        try:
            self._block(body)
        except _Jump:
            return False
        return True

    def _either(self, *branches: list[ast.stmt]) -> None:
        variables = self.scope.maps[0]
        before, ends = dict(variables), []
        self.doubt += 1
        for branch in branches:
            self.shell.budget.spend(len(variables) // 5)
            variables.update(before)
            if self._attempt(branch):
                ends.append(dict(variables))
        self.doubt -= 1
        for name in variables if ends else ():
            variables[name] = _merged([end[name] for end in ends if name in end] or [UNKNOWN])

    def _bind(self, target: ast.AST, value: Any) -> None:
        if isinstance(target, ast.Name):
            holders = [one for one in self.scope.maps if target.id in one] if target.id in self.shared else []
            (holders or self.scope.maps)[0][target.id] = value
            if holders and holders[0] is not self.scope.maps[0] and self.doubt:
                holders[0][target.id] = UNKNOWN
        elif isinstance(target, ast.Tuple | ast.List):
            values = value if isinstance(value, list) else []
            for at, element in enumerate(target.elts):
                self._bind(element, values[at] if at < len(values) else UNKNOWN)
        elif isinstance(target, ast.Attribute):
            if isinstance(owner := self.visit(target.value), Instance):
                owner.members[target.attr] = value
        elif isinstance(target, ast.Subscript):
            owner, key = self.visit(target.value), self.visit(target.slice)
            if isinstance(owner, dict) and isinstance(key, str | int | PathObject):
                owner[key] = value
            elif isinstance(owner, list) and key == slice(None):
                owner[:] = items_of(value)

    def _each(self, target: ast.AST, source: Any, work: Callable[[], object]) -> None:
        items = self.call(Method(source, "__iter__"), []) if not isinstance(source, list | dict) else source
        items = items_of(items)
        for at, item in enumerate(source.pruned() if isinstance(source, Walk) else items):
            if tired := self.shell.budget.tired:
                item = _merged([*items[at:], item])
            self._bind(target, item)
            try:
                work()
            except _Jump as jump:
                if jump.kind is ast.Return:
                    raise
                tired |= jump.kind is ast.Break
            if tired:
                break

    def visit_Assign(self, node: ast.Assign) -> Any:
        value = self.visit(node.value)
        for target in node.targets:
            self._bind(target, value)
        return value

    def visit_AnnAssign(self, node: ast.AnnAssign | ast.NamedExpr) -> Any:
        return self.visit_Assign(ast.Assign([node.target], node.value)) if node.value else None

    visit_NamedExpr = visit_AnnAssign

    def visit_AugAssign(self, node: ast.AugAssign) -> None:
        self._bind(node.target, self.visit(ast.BinOp(node.target, node.op, node.value)))

    def visit_If(self, node: ast.If) -> None:
        holds = truth(self.visit(node.test))
        if holds is None:
            self._either(node.body, node.orelse)
        else:
            self._block(node.body if holds else node.orelse)

    def visit_For(self, node: ast.For | ast.AsyncFor) -> None:
        self._each(node.target, self.visit(node.iter), lambda: self._block(node.body))
        self._block(node.orelse)

    visit_AsyncFor = visit_For

    def visit_While(self, node: ast.While) -> None:
        for _ in range(2):
            self.visit(node.test)
            self._either(node.body, [])

    def visit_With(self, node: ast.With | ast.AsyncWith) -> None:
        for item in node.items:
            value = self.visit(item.context_expr)
            if item.optional_vars:
                self._bind(item.optional_vars, value)
        self._block(node.body)

    visit_AsyncWith = visit_With

    def visit_Try(self, node: ast.Try) -> None:
        self._either(node.body + node.orelse, *(handler.body for handler in node.handlers))
        self._block(node.finalbody)

    def visit_match_case(self, node: Any) -> None:
        self._either(node.body, [])

    def visit_FunctionDef(self, node: ast.FunctionDef | ast.AsyncFunctionDef) -> Closure:
        self.scope[node.name] = closure = Closure(node, self.scope)
        return closure

    visit_AsyncFunctionDef = visit_FunctionDef

    def visit_Lambda(self, node: ast.Lambda) -> Closure:
        return Closure(node, self.scope)

    def visit_ClassDef(self, node: ast.ClassDef) -> None:
        outer, self.scope = self.scope, self.scope.new_child()
        self._attempt(node.body)
        outer[node.name], self.scope = Instance(dict(self.scope.maps[0]), is_class=True), outer
        # Inherited and special methods are not followed.
        self.shell.opaque(self.use.name)

    def visit_Return(self, node: ast.Return) -> None:
        self.results.append(self.visit(node.value) if node.value else None)
        raise _Jump(ast.Return)

    def visit_Yield(self, node: ast.Yield) -> None:
        self.results.append(_Jump(ast.Yield, self.visit(node.value) if node.value else None))

    def visit_Global(self, node: ast.Global | ast.Nonlocal) -> None:
        self.shared.update(node.names)

    visit_Nonlocal = visit_Global

    def leave(self) -> None:
        """An exit. It ends only the current function, so that no more is skipped than surely is."""
        raise _Jump(ast.Return)

    def visit_Break(self, node: ast.Break | ast.Continue) -> None:
        raise _Jump(type(node))

    visit_Continue = visit_Break

    def visit_Constant(self, node: ast.Constant) -> Any:
        value = node.value
        if isinstance(value, bytes):
            return value.decode(errors="surrogateescape")
        return (
            value
            if value is None or isinstance(value, str) or (isinstance(value, int) and value < 2**63)
            else UNKNOWN
        )

    def visit_Name(self, node: ast.Name) -> Any:
        return self.scope[node.id] if node.id in self.scope else self.library(node.id)

    def visit_Attribute(self, node: ast.Attribute) -> Any:
        return self.member(self.visit(node.value), node.attr)

    def member(self, owner: Any, name: str) -> Any:
        if isinstance(owner, Instance):
            found = owner.members.get(name, UNKNOWN)
            takes_self = isinstance(found, Closure) and any(
                a.arg in ("self", "cls") for a in found.node.args.args[:1]
            )
            return Bound(found, owner) if takes_self else found
        return (
            self.library(f"{owner.dotted}.{name}") if isinstance(owner, Name) else self.attribute(owner, name)
        )

    def visit_Call(self, node: ast.Call) -> Any:
        callee = self.visit(node.func)
        keywords = {keyword.arg or "": self.visit(keyword.value) for keyword in node.keywords}
        return self.call(callee, self._spread(node.args), keywords)

    def visit_Await(self, node: ast.Await) -> Any:
        return self.visit(node.value)

    def _spread(self, elements: list[ast.expr]) -> list[Any]:
        values = []
        for one in elements:
            values += items_of(self.visit(one.value)) if isinstance(one, ast.Starred) else [self.visit(one)]
        return values if len(values) <= MAX_ITEMS else [UNKNOWN]

    def visit_List(self, node: ast.List | ast.Tuple | ast.Set) -> list[Any]:
        return self._spread(node.elts)

    visit_Tuple = visit_Set = visit_List

    def visit_Dict(self, node: ast.Dict) -> dict[Any, Any]:
        pairs = [
            (self.visit(key) if key else UNKNOWN, self.visit(v))
            for key, v in zip(node.keys, node.values, strict=True)
        ]
        return {key if isinstance(key, str | int | PathObject) else UNKNOWN: value for key, value in pairs}

    def visit_ListComp(self, node: Comprehension) -> list[Any]:
        results: list[Any] = []

        def generate(level: int) -> None:
            if level == len(node.generators):
                results.append(self.visit(node.elt))
                return
            loop = node.generators[level]

            def step() -> None:
                if all(truth(self.visit(test)) is not False for test in loop.ifs):
                    generate(level + 1)

            self._each(loop.target, self.visit(loop.iter), step)

        generate(0)
        return results

    visit_SetComp = visit_GeneratorExp = visit_ListComp

    def visit_DictComp(self, node: ast.DictComp) -> dict[Any, Any]:
        pairs = self.visit_ListComp(
            ast.ListComp(ast.Tuple([node.key, node.value], ast.Load()), node.generators)
        )
        return {key if isinstance(key, str | int | PathObject) else UNKNOWN: value for key, value in pairs}

    def visit_JoinedStr(self, node: ast.JoinedStr) -> str:
        pieces = [text_of(self.visit(value)) for value in node.values]
        return "".join(pieces) if sum(map(len, pieces)) <= MAX_TEXT else UNKNOWN

    def visit_FormattedValue(self, node: ast.FormattedValue) -> Any:
        return self.visit(node.value)

    def visit_BinOp(self, node: ast.BinOp) -> Any:
        left, right, sign = self.visit(node.left), self.visit(node.right), type(node.op)
        if isinstance(left, int) and isinstance(right, int):
            return (
                _ARITHMETIC[sign](left, right)
                if sign in _ARITHMETIC and abs(left) + abs(right) < 2**63
                else UNKNOWN
            )
        if sign is ast.Add and isinstance(left, list):
            joined = left + items_of(right)
            return joined if len(joined) <= MAX_ITEMS else [UNKNOWN]
        values = [text_of(value) for value in (right if isinstance(right, list) else [right])]
        if len(text_of(left)) + sum(map(len, values)) > MAX_TEXT:
            return UNKNOWN
        if sign is ast.Add:
            return text_of(left) + text_of(right)
        if sign is ast.Div and (isinstance(left, PathObject) or isinstance(right, PathObject | str)):
            return PathObject(os.path.join(text_of(left), text_of(right)))
        if sign is ast.Mod and isinstance(left, str):
            return re.sub(r"%[-0-9.]*[a-z]", lambda _: values.pop(0) if values else UNKNOWN, left)
        return UNKNOWN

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
        return _merged(
            [
                self.visit(side)
                for side, skip in ((node.body, False), (node.orelse, True))
                if holds is not skip
            ]
        )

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
        except (TypeError, LookupError, ValueError):
            return UNKNOWN


def _merged(values: list[Any]) -> Any:
    """One value that stands for any of these."""
    first = values[0]
    if all(
        value is first or (isinstance(value, str | int | PathObject | Name) and value == first)
        for value in values
    ):
        return first
    text = summary([text_of(value)[:1000] for value in values])
    return PathObject(text) if isinstance(first, PathObject) else text
