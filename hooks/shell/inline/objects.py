"""The values of an inline program. Strings, numbers, lists and dicts are Python's own; the rest is UNKNOWN."""

import ast
import os
from collections import ChainMap
from collections.abc import Iterator
from typing import Any

from msgspec import Struct

from ..values import UNKNOWN

MAX_ITEMS = 5000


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


class Method(Struct):
    owner: Any
    name: str


class Closure(Struct, eq=False):
    node: ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda
    scope: ChainMap[str, Any]


class Walk(list[Any]):
    """What `os.walk` gives. A folder that the loop has taken out of its parent's list is skipped."""

    def pruned(self) -> Iterator[Any]:
        kept = {level[0] for level in self[:1]}
        for level in self:
            if level[0] in kept:
                yield level
                kept.update(os.path.join(level[0], text_of(name)) for name in level[1])


class Instance(Struct, eq=False):
    """A class, or with `is_class` off an object of one, with its methods and fields."""

    members: dict[str, Any]
    is_class: bool


class Bound(Struct, eq=False):
    closure: Closure
    owner: Instance


def text_of(value: Any) -> str:
    if isinstance(value, PathObject):
        return value.text
    return str(value) if isinstance(value, str | int) else UNKNOWN


def items_of(value: Any) -> list[Any]:
    return list(value) if isinstance(value, list | dict) else [UNKNOWN]


def is_known(value: Any) -> bool:
    if isinstance(value, list):
        return all(not isinstance(item, list) and is_known(item) for item in value)
    return (
        UNKNOWN not in text_of(value) or value is None or (isinstance(value, dict) and UNKNOWN not in value)
    )


def truth(value: Any) -> bool | None:
    if isinstance(value, list):
        return None if value == [UNKNOWN] else bool(value)
    return bool(value) if is_known(value) else None
