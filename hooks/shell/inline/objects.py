"""The values of an inline program. Strings, numbers, lists and dicts are Python's own; the rest is UNKNOWN."""

import ast
import itertools
import math
import os
from collections import ChainMap
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from msgspec import Struct

from ..values import UNKNOWN, summary

MAX_ITEMS = 5000
MAX_CHOICES = 8


class Name(Struct, frozen=True):
    """Something from a library, such as `os.path.join`."""

    dotted: str


class PathObject(Struct, frozen=True):
    text: str


class OpenFile(Struct, frozen=True):
    path: str
    writing: bool


class Archive(Struct, frozen=True):
    path: str


class Pattern(Struct, frozen=True):
    """A regular expression. A match of one is a dict of its groups."""

    source: str
    flags: int


class Method(Struct):
    owner: Any
    name: str


class Closure(Struct, eq=False):
    node: ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda
    scope: ChainMap[str, Any]


class OneOf(str):
    """Text that differs between branches. It reads as what its `choices` share, and an unknown rest."""

    choices: tuple[str, ...] = ()


class Items(list[Any]):
    """A list that the program builds. A `loose` one may in truth lack some of its items."""

    loose = False


class Walk(list[Any]):
    """What `os.walk` gives. A folder that the loop has taken out of its parent's list is skipped."""

    def pruned(self) -> Iterator[Any]:
        kept = {text_of(level[0]) for level in self[:1]}
        for level in self:
            if (folder := text_of(level[0])) in kept:
                yield level
                kept.update(os.path.join(folder, text_of(name)) for name in level[1])


class Instance(Struct, eq=False):
    """A class, or with `is_class` off an object of one, with its methods and fields."""

    members: dict[str, Any]
    is_class: bool = False
    fields: tuple[str, ...] = ()  # what a class with no constructor takes, as a dataclass does


class Bound(Struct, eq=False):
    """A function with its first arguments already given, as a method's object is."""

    callee: Any
    args: list[Any]
    keywords: dict[str, Any] = {}


def text_of(value: Any) -> str:
    if isinstance(value, PathObject):
        return value.text
    if isinstance(value, str):
        return value
    return str(value) if isinstance(value, int) else UNKNOWN


def items_of(value: Any) -> list[Any]:
    return list(value) if isinstance(value, list | dict) else [UNKNOWN]


def dict_of(pairs: Iterable[Any]) -> dict[Any, Any]:
    whole = (pair if isinstance(pair, list) and len(pair) == 2 else [UNKNOWN, UNKNOWN] for pair in pairs)
    return {key if isinstance(key, str | int | PathObject) else UNKNOWN: value for key, value in whole}


def pairs_of(value: Any) -> list[Any]:
    return [list(pair) for pair in value.items()] if isinstance(value, dict) else [UNKNOWN]


def or_unknown(truth: bool | None) -> Any:
    return UNKNOWN if truth is None else truth


def is_loose(value: Any) -> bool:
    return isinstance(value, Items) and value.loose


def is_known(value: Any) -> bool:
    if isinstance(value, list):
        return not is_loose(value) and all(not isinstance(item, list) and is_known(item) for item in value)
    if isinstance(value, dict):
        return UNKNOWN not in value
    return value is None or UNKNOWN not in text_of(value)


def truth(value: Any) -> bool | None:
    if isinstance(value, list):
        return None if value == [UNKNOWN] or is_loose(value) else bool(value)
    return bool(value) if is_known(value) else None


def merged(values: list[Any]) -> Any:
    """One value that stands for any of these."""
    first = values[0]
    if all(value is first for value in values):
        return first
    values = [choice for value in values for choice in choices_of(value)]
    if isinstance(first, str | int | PathObject | Name) and all(value == first for value in values):
        return first
    texts = tuple(dict.fromkeys(map(text_of, values)))
    text = OneOf(summary([text[:1000] for text in texts]))
    if len(texts) <= MAX_CHOICES and all(isinstance(value, str | PathObject) for value in values):
        text.choices = texts
    return PathObject(text) if isinstance(first, PathObject) else text


def choices_of(value: Any) -> list[Any]:
    """Each value that this one may be."""
    text = value.text if isinstance(value, PathObject) else value
    if not isinstance(text, OneOf) or not text.choices:
        return [value]
    return [PathObject(one) if isinstance(value, PathObject) else one for one in text.choices]


def for_each_choice(work: Callable[[list[Any]], Any], values: list[Any]) -> Any:
    """The work's merged results on each way that the values may fall, if those are few."""
    choices = [choices_of(value) for value in values]
    if not 1 < math.prod(map(len, choices)) <= MAX_CHOICES:
        return work(values)
    return merged([work(list(chosen)) for chosen in itertools.product(*choices)])
