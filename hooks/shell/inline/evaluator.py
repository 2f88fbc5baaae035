"""Follows a Python syntax tree far enough to learn which paths it touches. Nothing in it is run."""

import ast
from abc import abstractmethod
from collections.abc import Callable
from typing import Any

from ..programs.model import Use
from ..values import MAX_TEXT, UNKNOWN, Text, concatenate
from .expressions import Expressions
from .objects import (
    Bound,
    Closure,
    Instance,
    Method,
    Name,
    PathObject,
    Walk,
    for_each_choice,
    is_known,
    items_of,
    merged,
    text_of,
    truth,
)

MAX_CALL_DEPTH = 8
MAX_ROUNDS = 50


class _Jump(Exception):
    def __init__(self, kind: type, value: Any = None) -> None:
        self.kind = kind
        self.value = value


class Evaluator(Expressions):
    """Statements and calls. A language supplies `library`, `attribute` and `invoke`."""

    def __init__(self, use: Use, arguments: list[str]) -> None:
        super().__init__(use.shell)
        self.use, self.arguments = use, arguments
        # A program that came on standard input has used it up.
        self.stdin = "/dev/null" if "-" in arguments[:2] else "-"
        self.depth = 0
        self.doubt = 0  # branches in progress that may not be taken
        self.may_have_jumped = False  # whether such a branch has left a loop or function
        self.shared: set[str] = set()  # names that a function assigns outside itself
        self.printed: list[Text] = []
        self.results: list[Any] = []  # what the running function has yielded, or may have returned

    @abstractmethod
    def invoke(self, callee: Name | Method, args: list[Any], keywords: dict[str, Any]) -> Any:
        """Calls something of the language's library. NotImplemented means that it is in no table."""

    def follow(self, body: list[ast.stmt]) -> Text:
        """Returns what the program prints."""
        shell, effects = self.shell, self.shell.effects
        state, writes, opaque = shell.state, len(effects.writes), len(effects.opaque)
        self._attempt(body)
        shell.state = state
        shell.guessed |= len(effects.writes) > writes
        return concatenate(self.printed) if self.printed and len(effects.opaque) == opaque else UNKNOWN

    def call(self, callee: Any, args: list[Any], keywords: dict[str, Any] | None = None) -> Any:
        keywords = keywords or {}
        self.shell.budget.spend(1 + sum(len(arg) // 500 for arg in args if isinstance(arg, str | list)))
        if isinstance(callee, Instance) and callee.is_class:
            return self._construct(callee, args, keywords)
        if isinstance(callee, Bound):
            return self.call(callee.callee, callee.args + args, callee.keywords | keywords)
        if isinstance(callee, Closure):
            return self._enter(callee, args, keywords)
        result = NotImplemented
        if isinstance(callee, Name):
            result = for_each_choice(lambda chosen: self.invoke(callee, chosen, keywords), args)
        elif isinstance(callee, Method):
            result = for_each_choice(
                lambda chosen: self.invoke(Method(chosen[0], callee.name), chosen[1:], keywords),
                [callee.owner, *args],
            )
        if result is not NotImplemented:
            return UNKNOWN if isinstance(result, str) and len(result) > MAX_TEXT else result
        for callback in (*args, *keywords.values()):
            if isinstance(callback, Closure):
                self._enter(callback, [], {})
        return UNKNOWN

    def _construct(self, kind: Instance, args: list[Any], keywords: dict[str, Any]) -> Instance:
        instance = Instance(dict(kind.members))
        if "__init__" in kind.members:
            self.call(self.member(instance, "__init__"), args, keywords)
        else:
            instance.members |= dict(zip(kind.fields, args, strict=False)) | keywords
        return instance

    def _enter(self, closure: Closure, args: list[Any], keywords: dict[str, Any]) -> Any:
        if self.depth >= MAX_CALL_DEPTH or (self.depth > 1 and self.shell.budget.tired):
            self.shell.opaque(self.use.name)
            return UNKNOWN
        spec = closure.node.args
        names = [arg.arg for arg in (*spec.posonlyargs, *spec.args)]
        keyword_names = [arg.arg for arg in spec.kwonlyargs]
        defaults = dict(zip(names[::-1], spec.defaults[::-1], strict=False))
        defaults |= {name: node for name, node in zip(keyword_names, spec.kw_defaults, strict=True) if node}
        values = {
            name: self.visit(defaults[name]) if name in defaults else UNKNOWN
            for name in names + keyword_names
        }
        values |= dict(zip(names, args, strict=False)) | keywords
        if spec.vararg:
            values[spec.vararg.arg] = args[len(names) :]
        if spec.kwarg:
            values[spec.kwarg.arg] = {
                name: keywords[name] for name in keywords.keys() - {*names, *keyword_names}
            }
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
            return merged(self.results or [None])
        finally:
            self.scope, self.results = outer
            self.depth -= 1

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
            else:
                self.may_have_jumped = True
        self.doubt -= 1
        for name in variables if ends else ():
            variables[name] = merged([end[name] for end in ends if name in end] or [UNKNOWN])

    def _bind(self, target: ast.AST, value: Any) -> None:
        if isinstance(target, ast.Name):
            holders = [one for one in self.scope.maps if target.id in one] if target.id in self.shared else []
            (holders or self.scope.maps)[0][target.id] = value
            if holders and holders[0] is not self.scope.maps[0] and self.doubt:
                holders[0][target.id] = UNKNOWN
        elif isinstance(target, ast.Tuple | ast.List):
            self._unpack(target.elts, value if isinstance(value, list) else [])
        elif isinstance(target, ast.Attribute):
            if isinstance(owner := self.visit(target.value), Instance):
                owner.members[target.attr] = value
        elif isinstance(target, ast.Subscript):
            owner, key = self.visit(target.value), self.visit(target.slice)
            if isinstance(owner, dict) and isinstance(key, str | int | PathObject):
                owner[key] = value
            elif owner == Name("os.environ") and isinstance(key, str):
                self.shell.set(key, text_of(value))
                self.shell.export(key)
            elif isinstance(owner, list) and key == slice(None):
                owner[:] = items_of(value)

    def _unpack(self, targets: list[ast.expr], values: list[Any]) -> None:
        for at, target in enumerate(targets):
            if isinstance(target, ast.Starred):
                end = at + len(values) - len(targets) + 1
                values = [*values[:at], values[at:end], *values[end:]] if end >= at else []
                target = target.value
            self._bind(target, values[at] if at < len(values) else UNKNOWN)

    def items(self, source: Any) -> list[Any]:
        return items_of(
            source if isinstance(source, list | dict) else self.call(Method(source, "__iter__"), [])
        )

    def each(self, target: ast.AST, source: Any, work: Callable[[], object]) -> None:
        items = self.items(source)
        for at, item in enumerate(source.pruned() if isinstance(source, Walk) else items):
            if tired := self.shell.budget.tired:
                item = merged([*items[at:], item])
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
        self.each(node.target, self.visit(node.iter), lambda: self._block(node.body))
        self._block(node.orelse)

    visit_AsyncFor = visit_For

    def visit_While(self, node: ast.While) -> None:
        for _ in range(MAX_ROUNDS):
            holds = truth(self.visit(node.test))
            if holds is False:
                return
            if holds is None or self.shell.budget.tired:
                break
            try:
                self._block(node.body)
            except _Jump as jump:
                if jump.kind is ast.Return:
                    raise
                if jump.kind is ast.Break:
                    return
                break
        # The number of rounds is unknown, so whatever one round changes is unknown in the next.
        for _ in range(2):
            self._either(node.body, [])
            self.visit(node.test)

    def visit_With(self, node: ast.With | ast.AsyncWith) -> None:
        before = self.shell.state
        for item in node.items:
            value = self.visit(item.context_expr)
            if item.optional_vars:
                self._bind(item.optional_vars, value)
        entered = self.shell.state
        try:
            self._block(node.body)
        finally:
            # A manager that changes the folder, such as `contextlib.chdir`, changes it back.
            if entered.cwd != before.cwd:
                self.shell.enter(before.cwd)

    visit_AsyncWith = visit_With

    def visit_Try(self, node: ast.Try | ast.TryStar) -> None:
        self._either(node.body + node.orelse, *(handler.body for handler in node.handlers))
        self._block(node.finalbody)

    visit_TryStar = visit_Try

    def visit_Match(self, node: ast.Match) -> None:
        subject, bodies = self.visit(node.subject), []
        for case in node.cases:
            hit = self._fits(case.pattern, subject)
            if hit is not False:
                bodies.append(case.body)
            if hit and not case.guard:
                self._either(*bodies)
                return
        self._either(*bodies, [])

    def _fits(self, pattern: ast.pattern, subject: Any) -> bool | None:
        if isinstance(pattern, ast.MatchValue):
            value = self.visit(pattern.value)
            return value == subject if is_known([value, subject]) else None
        if isinstance(pattern, ast.MatchAs) and not pattern.pattern:
            self.scope[pattern.name or "_"] = subject
            return True
        return None

    def visit_FunctionDef(self, node: ast.FunctionDef | ast.AsyncFunctionDef) -> Closure:
        self.scope[node.name] = closure = Closure(node, self.scope)
        return closure

    visit_AsyncFunctionDef = visit_FunctionDef

    def visit_Lambda(self, node: ast.Lambda) -> Closure:
        return Closure(node, self.scope)

    def visit_ClassDef(self, node: ast.ClassDef) -> None:
        members, fields = {}, []
        for base in map(self.visit, node.bases):
            if isinstance(base, Instance):
                members |= base.members
                fields += base.fields
        fields += [getattr(one.target, "id", "") for one in node.body if isinstance(one, ast.AnnAssign)]
        outer, self.scope = self.scope, self.scope.new_child()
        self._attempt(node.body)
        outer[node.name] = Instance(members | dict(self.scope.maps[0]), True, tuple(fields[:100]))
        self.scope = outer
        # Special methods and `super()` are not followed.
        self.shell.opaque(self.use.name)

    def visit_Return(self, node: ast.Return) -> None:
        self.results.append(self.visit(node.value) if node.value else None)
        raise _Jump(ast.Return)

    def visit_Yield(self, node: ast.Yield) -> None:
        self.results.append(_Jump(ast.Yield, self.visit(node.value) if node.value else None))

    def visit_YieldFrom(self, node: ast.YieldFrom) -> None:
        items = self.items(self.visit(node.value))
        self.shell.budget.spend(len(items))
        self.results += [_Jump(ast.Yield, item) for item in items]

    def visit_Global(self, node: ast.Global | ast.Nonlocal) -> None:
        self.shared.update(node.names)

    visit_Nonlocal = visit_Global

    def leave(self) -> None:
        """An exit. It ends only the current function, so that no more is skipped than surely is."""
        raise _Jump(ast.Return)

    def visit_Break(self, node: ast.Break | ast.Continue) -> None:
        raise _Jump(type(node))

    visit_Continue = visit_Break
