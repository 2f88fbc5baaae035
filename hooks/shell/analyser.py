"""The entry point: a command and its folder in, its effects out."""

from typing import Any

from ...core import paths
from ..effects import Effects
from .interpreter import Interpreter
from .shell import State
from .syntax.parser import LONG_WORD, parse
from .values import Budget, OutOfBudget
lazy from .spelling import content_spans


def analyse(command: str, cwd: str) -> Effects:
    """What the command would read, write and run if it were started in `cwd`. None of it is run."""
    tree, problem = parse(command)
    effects = Effects(error=problem, read_only=True)
    start = State(paths.resolve(".", cwd), {"PWD": cwd})
    budget = Budget()
    plans: list[tuple[int, ...]] = [()]
    guessed = False
    try:
        while plans:
            plan = plans.pop()
            shell = Interpreter(start, effects, budget, plan)
            shell.subshell(tree)
            guessed |= shell.guessed
            for turn, (count, commands) in enumerate(shell.choices):
                # A choice that no later command could see needs no second pass.
                if turn >= len(plan) and commands < shell.commands:
                    as_before = plan + (0,) * (turn - len(plan))
                    plans += [(*as_before, other) for other in range(1, count)]
    except OutOfBudget, RecursionError:
        effects.error = "it is too long or too deeply nested to follow"
    if "<<" in command or (effects.writes and len(command) > LONG_WORD):
        effects.content_spans = content_spans(tree, effects.writes)
    if effects.error:
        effects.read_only = False
    if (effects.error or effects.unresolved or (guessed and effects.writes)) and not effects.opaque:
        effects.opaque.append("the shell")
    for items in (effects.reads, effects.writes, effects.runs, effects.unresolved, effects.opaque):
        if len(items) > 1:
            _drop_repeats(items)
    return effects


def _drop_repeats(items: list[Any]) -> None:
    items[:] = dict.fromkeys(items)
