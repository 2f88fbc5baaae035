"""Shell arithmetic. A result of None is only known at run time."""

import operator
import re
from collections.abc import Callable

from .shell import Shell
from .values import SOME_NAME, integer

_TOKEN = re.compile(r"[\w#]+|\+\+|--|\*\*|&&|\|\||<<=?|>>=?|[-+*/%&|^<>=!]=|\S")
_BINARY: dict[str, tuple[int, Callable[[int, int], int]]] = {
    ",": (0, lambda _, right: right),
    "||": (3, lambda left, right: bool(left or right)),
    "&&": (4, lambda left, right: bool(left and right)),
    "|": (5, operator.or_),
    "^": (6, operator.xor),
    "&": (7, operator.and_),
    "==": (8, operator.eq),
    "!=": (8, operator.ne),
    "<": (9, operator.lt),
    ">": (9, operator.gt),
    "<=": (9, operator.le),
    ">=": (9, operator.ge),
    "<<": (10, lambda left, right: left << (right & 63)),
    ">>": (10, lambda left, right: left >> (right & 63)),
    "+": (11, operator.add),
    "-": (11, operator.sub),
    "*": (12, operator.mul),
    "/": (12, lambda left, right: int(left / right)),
    "%": (12, lambda left, right: left - right * int(left / right)),
    "**": (13, lambda left, right: left ** min(abs(right), 64)),
}
_UNARY: dict[str, Callable[[int], int]] = {"-": operator.neg, "+": int, "!": operator.not_, "~": operator.inv}
_ASSIGNING = frozenset({"=", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "<<=", ">>="})


def calculate(shell: Shell, expression: str) -> int | None:
    if len(expression) > 500:
        return None
    tokens = _TOKEN.findall(expression)[::-1]
    shell.budget.spend(len(tokens))
    try:
        value = _expression(shell, tokens, 0) if tokens else 0
    except IndexError, ValueError, ArithmeticError:
        return None
    return None if tokens else value


def _expression(shell: Shell, tokens: list[str], floor: int) -> int | None:
    left = _operand(shell, tokens)
    while tokens:
        if tokens[-1] == "?" and floor <= 2:
            tokens.pop()
            yes = _expression(shell, tokens, 1)
            tokens.pop()
            no = _expression(shell, tokens, 2)
            if left is not None:
                left = yes if left else no
        elif tokens[-1] in _BINARY and _BINARY[tokens[-1]][0] >= floor:
            sign = tokens.pop()
            left = _apply(sign, left, _expression(shell, tokens, _BINARY[sign][0] + 1))
        else:
            break
    return left


def _apply(sign: str, left: int | None, right: int | None) -> int | None:
    if left is None or right is None:
        return None
    return (_BINARY[sign][1](left, right) + 2**63) % 2**64 - 2**63


def _operand(shell: Shell, tokens: list[str]) -> int | None:
    token = tokens.pop()
    if token == "(":
        value = _expression(shell, tokens, 0)
        tokens.pop()
        return value
    if token in _UNARY:
        value = _operand(shell, tokens)
        return None if value is None else int(_UNARY[token](value))
    if token in ("++", "--"):
        name = tokens.pop()
        return _store(shell, name, _apply(token[0], _variable(shell, name), 1))
    if token[0].isdigit():
        return _number(token)
    value = _variable(shell, token)
    if tokens and tokens[-1] in ("++", "--"):
        _store(shell, token, _apply(tokens.pop()[0], value, 1))
    elif tokens and tokens[-1] in _ASSIGNING:
        sign = tokens.pop()[:-1]
        right = _expression(shell, tokens, 1)
        return _store(shell, token, _apply(sign, value, right) if sign else right)
    return value


def _number(token: str) -> int:
    base, _, digits = token.rpartition("#")
    if base:
        return int(digits, int(base))
    return int(digits, 8) if digits[0] == "0" and digits.isdigit() else int(digits, 0)


def _variable(shell: Shell, name: str) -> int | None:
    return integer(shell.scalar(name) or "0")


def _store(shell: Shell, name: str, value: int | None) -> int | None:
    shell.set(name, SOME_NAME if value is None else str(value))
    return value
