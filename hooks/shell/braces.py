"""Brace expansion: `a.{py,md}` and `{1..3}`."""

import itertools
import re

from .syntax.nodes import Part, Quoted
from .values import UNKNOWN, Budget

MAX_WORDS = 2000
_RANGE = re.compile(
    r"(?:(-?[0-9]{1,18})\.\.(-?[0-9]{1,18})|([a-zA-Z])\.\.([a-zA-Z]))(?:\.\.-?([0-9]{1,18}))?"
)


def expand_braces(parts: list[Part], budget: Budget) -> list[list[Part]]:
    budget.spend(
        sum(part.count(",") + part.count("{") + part.count("}") for part in parts if isinstance(part, str))
    )
    atoms: list[Part] = []
    for part in parts:
        atoms += filter(None, re.split(r"([{,}])", part)) if isinstance(part, str) else [part]
    done, pending = [], [atoms]
    while pending:
        word = pending.pop()
        budget.spend(len(word))
        if group := _first_group(word):
            start, end, choices = group
            if len(done) + len(pending) + len(choices) > MAX_WORDS:
                choices = [[Quoted(UNKNOWN)]]
            pending += [word[:start] + choice + word[end + 1 :] for choice in reversed(choices)]
        else:
            done.append(word)
    return done


def _first_group(atoms: list[Part]) -> tuple[int, int, list[list[Part]]] | None:
    """The leftmost pair of braces that expands, and its alternatives."""
    open_groups: list[list[int]] = []
    best: list[int] = []
    for index, atom in enumerate(atoms):
        if atom == "{":
            open_groups.append([index])
        elif atom == "," and open_groups:
            open_groups[-1].append(index)
        elif atom == "}" and open_groups:
            marks = [*open_groups.pop(), index]
            inside = atoms[index - 1]
            is_range = index - marks[0] == 2 and isinstance(inside, str) and _RANGE.fullmatch(inside)
            if (len(marks) > 2 or is_range) and (not best or marks[0] < best[0]):
                best = marks
    if not best:
        return None
    if len(best) == 2:
        return best[0], best[1], [[item] for item in _range(str(atoms[best[0] + 1]))]
    return best[0], best[-1], [atoms[left + 1 : right] for left, right in itertools.pairwise(best)]


def _range(text: str) -> list[str]:
    match = _RANGE.fullmatch(text)
    assert match
    low, high, low_letter, high_letter, stride = match.groups()
    first, last = (int(low), int(high)) if low else (ord(low_letter), ord(high_letter))
    direction = 1 if last >= first else -1
    numbers = range(first, last + direction, direction * (int(stride or 1) or 1))
    if len(numbers) > MAX_WORDS:
        return [UNKNOWN]
    if not low:
        return [chr(number) for number in numbers]
    padded = any(end.lstrip("-").startswith("0") and len(end) > 1 for end in (low, high))
    width = max(len(low), len(high)) if padded else 0
    return [str(number).zfill(width) for number in numbers]
