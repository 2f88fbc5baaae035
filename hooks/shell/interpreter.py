"""Follows a syntax tree. Where it cannot tell which way a condition goes, it follows both."""

from collections.abc import Callable
from typing import Any

from msgspec.structs import replace

from ..effects import Effects
from .commands import CommandRunner
from .shell import Jump, State
from .syntax import nodes
from .syntax.nodes import Node
from .syntax.parser import parse
from .values import (
    FAILED,
    LIKELY,
    MAYBE,
    OK,
    UNKNOWN,
    Budget,
    Input,
    Status,
    Text,
    concatenate,
    status_of,
    summary,
)
lazy from .arithmetic import calculate
lazy from .conditions import either, holds
lazy from .expansion import fields, pattern, string
lazy from .patterns import matches

MAX_CHOICES = 3
MAX_ROUNDS = 1000
_NEGATED: dict[Status, Status] = {OK: FAILED, FAILED: OK, MAYBE: MAYBE, LIKELY: MAYBE}


class Interpreter(CommandRunner):
    """One pass over the command.

    When branches leave the shell in different states, a pass goes on with the one that its `plan` picks,
    and notes the choice so that other passes can take the rest.
    """

    def __init__(self, state: State, effects: Effects, budget: Budget, plan: tuple[int, ...]) -> None:
        super().__init__(state, effects, budget)
        self.plan = plan
        self.choices: list[tuple[int, int]] = []  # how many states there were, and the commands seen by then
        self.commands = 0
        self.escapes: list[tuple[str, State]] = []  # jumps that only some branch took

    def execute(self, node: Node) -> Status:
        self.commands += 1
        self.budget.spend()
        return _HANDLERS[type(node)](self, node)

    def isolated(self, work: Callable[[], Status]) -> Status:
        state, traps, loops, escapes = self.state, self.traps, self.loops, self.escapes
        self.traps, self.loops, self.escapes = {}, 0, []
        try:
            status = work()
        except Jump as jump:
            status = jump.status
        for action in dict.fromkeys(self.traps.values()):
            self.isolated(lambda action=action: self.evaluate(action))
        if self.escapes:
            status = MAYBE
        self.state, self.traps, self.loops, self.escapes = state, traps, loops, escapes
        return status

    def subshell(self, body: Node) -> Status:
        return self.isolated(lambda: self.execute(body))

    def capture(self, body: Node) -> Text:
        stdout, self.stdout = self.stdout, []
        self.capturing += 1
        self.last_captured = self.subshell(body)
        self.capturing -= 1
        printed, self.stdout = self.stdout, stdout
        return concatenate(printed)

    def evaluate(self, script: str) -> Status:
        self.budget.spend(len(script) // 10)
        tree, problem = parse(script)
        if UNKNOWN in script:
            self.opaque(self.describe())
        elif problem:
            self.effects.error = f"in the script given to `{self.describe()[:40]}`, {problem}"
        return self.execute(tree)

    def until(self, kind: str, body: Node) -> Status:
        return self._catching(kind, lambda: self.execute(body))

    def _catching(self, kind: str, work: Callable[[], Status]) -> Status:
        mark = len(self.escapes)
        try:
            status = work()
        except Jump as jump:
            if jump.levels > 1 and kind == "break":
                jump.levels -= 1
                raise
            if jump.kind != kind or jump.levels > 1:
                if not any(taken == kind for taken, _ in self.escapes[mark:]):
                    raise
                self.escapes.append((jump.kind, self.state))
            status = jump.status
        early = [state for taken, state in self.escapes[mark:] if taken == kind]
        if not early:
            return status
        self.escapes[mark:] = [escape for escape in self.escapes[mark:] if escape[0] != kind]
        self._choose([self.state, *early])
        return MAYBE

    def _attempt(self, node: Node) -> Status | None:
        """Follows a branch that may not be taken. None means that it jumps away."""
        self.guessed |= bool(self.capturing)
        try:
            return self.execute(node)
        except Jump as jump:
            self.escapes.append((jump.kind, self.state))
            return None

    def _choose(self, states: list[State]) -> None:
        distinct = states[:1]
        for state in states:
            if state not in distinct:
                self.budget.spend(len(distinct))
                distinct.append(state)
        if len(distinct) == 1:
            self.state = distinct[0]
        elif len(self.choices) < MAX_CHOICES and len(distinct) <= 4:
            turn = len(self.choices)
            self.choices.append((len(distinct), self.commands))
            self.state = distinct[self.plan[turn] if turn < len(self.plan) else 0]
        else:
            self.state = _merge(distinct)

    def _test(self, condition: Node) -> Status:
        self.testing += 1
        try:
            return self.execute(condition)
        finally:
            self.testing -= 1

    def _sequence(self, node: nodes.Sequence) -> Status:
        status = OK
        for item in node.items:
            status = self.execute(item)
        return status

    def _pipeline(self, node: nodes.Pipeline) -> Status:
        if len(node.stages) == 1:
            return _NEGATED[self._test(node.stages[0])]
        stdin, stdout = self.stdin, self.stdout
        for stage in node.stages[:-1]:
            self.stdout = printed = []
            self.subshell(stage)
            self.stdin = Input(concatenate(printed))
        self.stdout = stdout
        status = self.subshell(node.stages[-1])
        self.stdin = stdin
        if status == OK and "pipefail" in self.state.options:
            status = LIKELY
        return _NEGATED[status] if node.negated else status

    def _and_or(self, node: nodes.AndOr) -> Status:
        # The states in which the list has so far succeeded, has failed, and has failed against expectation.
        good: list[State] = [self.state]
        bad: list[State] = []
        unlikely: list[State] = []
        for at, (sign, command) in enumerate([("&&", node.first), *node.rest]):
            if sign == "&&":
                entering, good = good, []
            else:
                if unlikely and not bad:
                    self._follow_unlikely(unlikely[-1], command)
                entering, bad = bad, []
            if not entering:
                continue
            self._choose(entering)
            before, tested = self.state, at < len(node.rest)
            self.testing += tested
            try:
                status = self._attempt(command) if good or bad else self.execute(command)
            finally:
                self.testing -= tested
            if status is not None and status != FAILED:
                good.append(self.state)
            if status == LIKELY:
                unlikely.append(self.state)
            elif status in (FAILED, MAYBE):
                # A `cd` that fails leaves the shell where it was.
                moved = type(command) is nodes.Simple and before.cwd != self.state.cwd
                bad.append(before if moved else self.state)
        if good or bad:
            self._choose(good + bad)
        if bad:
            return MAYBE if good else FAILED
        return LIKELY if unlikely else OK

    def _follow_unlikely(self, state: State, command: Node) -> None:
        stdout, changed = self.stdout, self.disk.changed
        self.budget.spend(len(changed) // 20)
        self.state, self.stdout, self.disk.changed = state, [], dict(changed)
        self.subshell(command)
        self.stdout, self.disk.changed = stdout, changed

    def _if(self, node: nodes.If) -> Status:
        ends: list[State] = []
        sure = True
        for condition, body in node.branches:
            status = self._test(condition)
            if status == OK:
                return self._last_branch(body, sure, ends)
            if status != FAILED:
                sure, state = False, self.state
                if self._attempt(body):
                    ends.append(self.state)
                self.state = state
        return self._last_branch(node.otherwise or nodes.Sequence([]), sure, ends)

    def _last_branch(self, body: Node, sure: bool, ends: list[State]) -> Status:
        if not ends:
            status = self.execute(body)
            if sure:
                return status
            return LIKELY if status == OK else MAYBE
        self._choose([*ends, self.state] if self._attempt(body) else ends)
        return MAYBE

    def _case(self, node: nodes.Case) -> Status:
        subject = string(self, node.subject)
        ends: list[State] = []
        falls: bool | None = False
        for arm in node.arms:
            hit = falls
            for word in arm.patterns:
                hit = either(hit, matches(pattern(self, word), subject))
            falls = hit if arm.ending == ";&" else False
            if hit and arm.ending not in (";&", ";;&"):
                return self._last_branch(arm.body, not ends, ends)
            if hit:
                self.execute(arm.body)
            elif hit is None:
                state = self.state
                if self._attempt(arm.body):
                    ends.append(self.state)
                self.state = state
        return self._last_branch(nodes.Sequence([]), not ends, ends)

    def _loop(self, rounds: Callable[[], Status]) -> Status:
        self.loops += 1
        try:
            return self._catching("break", rounds)
        finally:
            self.loops -= 1

    def _for(self, node: nodes.For) -> Status:
        items = self.state.arguments[1:] if node.words is None else fields(self, node.words)

        def rounds() -> Status:
            status = OK
            for at, item in enumerate(items):
                self.set(node.name, summary(items[at:]) if (tired := self.budget.tired) else item)
                status = self.until("continue", node.body)
                if tired:
                    break
            return LIKELY if status in (OK, LIKELY) else MAYBE

        return self._loop(rounds)

    def _repeat(self, condition: Callable[[], Status], body: Node, step: str = "") -> Status:
        def once() -> None:
            self.until("continue", body)
            calculate(self, step)

        def rounds() -> Status:
            for count in range(MAX_ROUNDS + 1):
                before, offset, changes = self.state, self.stdin.offset, len(self.disk.changed)
                if (status := condition()) == FAILED:
                    break
                if status == OK and count < MAX_ROUNDS and not self.budget.tired:
                    once()
                    if (self.state, self.stdin.offset, len(self.disk.changed)) != (before, offset, changes):
                        continue
                    break
                # The number of rounds is unknown, so whatever one round changes is unknown in the next.
                entered = self.state
                try:
                    once()
                    if self.state != entered or status == OK:
                        self.state = _merge([before, self.state])
                        condition()
                        once()
                except Jump as jump:
                    self.escapes.append((jump.kind, self.state))
                self.state = _merge([entered, self.state])
                break
            return LIKELY

        return self._loop(rounds)

    def _while(self, node: nodes.While) -> Status:
        if node.until:
            return self._repeat(lambda: _NEGATED[self._test(node.condition)], node.body)
        return self._repeat(lambda: self._test(node.condition), node.body)

    def _counting_for(self, node: nodes.CountingFor) -> Status:
        start, condition, step = [*string(self, node.header).split(";"), "", ""][:3]
        calculate(self, start)
        return self._repeat(
            lambda: self._arithmetic(nodes.Arithmetic(condition.strip() or "1")), node.body, step
        )

    def _arithmetic(self, node: nodes.Arithmetic) -> Status:
        value = calculate(self, string(self, node.expression))
        return status_of(None if value is None else value != 0)

    def _conditional(self, node: nodes.Conditional) -> Status:
        words: list[str] = []
        for word in node.words:
            words.append(pattern(self, word) if words[-1:] in (["="], ["=="], ["!="]) else string(self, word))
        return status_of(holds(self, words, globs=True))

    def _background(self, node: nodes.Background) -> Status:
        self.effects.background = True
        self.subshell(node.body)
        return OK

    def _redirected(self, node: nodes.Redirected) -> Status:
        self.source = nodes.Simple([], ["…"], node.redirects)
        return self.redirected(node.redirects, "", lambda: self.execute(node.body))

    def _function(self, node: nodes.Function) -> Status:
        self.budget.spend(len(self.state.functions) // 50)
        self.state = replace(self.state, functions={**self.state.functions, node.name: node.body})
        return OK


def _merge(states: list[State]) -> State:
    """One state that stands for all of these: whatever differs between them is unknown."""
    merged = states[0]
    for state in states[1:]:
        ours, theirs = merged.variables, state.variables
        differing = {name: UNKNOWN for name in {*ours, *theirs} if ours.get(name, 0) != theirs.get(name, 0)}
        merged = replace(
            merged,
            cwd=merged.cwd if merged.cwd == state.cwd else UNKNOWN,
            variables={**ours, **differing},
            functions={**state.functions, **merged.functions},
            arguments=merged.arguments if merged.arguments == state.arguments else ("bash", UNKNOWN),
        )
    return merged


_HANDLERS: dict[type, Callable[[Interpreter, Any], Status]] = {
    nodes.Simple: Interpreter.simple,
    nodes.Sequence: Interpreter._sequence,
    nodes.Pipeline: Interpreter._pipeline,
    nodes.AndOr: Interpreter._and_or,
    nodes.Subshell: lambda shell, node: shell.subshell(node.body),
    nodes.Background: Interpreter._background,
    nodes.Redirected: Interpreter._redirected,
    nodes.If: Interpreter._if,
    nodes.Case: Interpreter._case,
    nodes.For: Interpreter._for,
    nodes.While: Interpreter._while,
    nodes.CountingFor: Interpreter._counting_for,
    nodes.Arithmetic: Interpreter._arithmetic,
    nodes.Conditional: Interpreter._conditional,
    nodes.Function: Interpreter._function,
}
