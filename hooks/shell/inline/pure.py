"""Library calls that only compute: with paths, text, regular expressions, lists and dicts."""

import contextlib
import functools
import json
import os
import re
from collections.abc import Callable
from typing import Any

from ..conditions import both, either
from ..patterns import script_regex
from ..values import MAX_TEXT, UNKNOWN
from .calls import Action, Arguments
from .objects import (
    MAX_ITEMS,
    Items,
    Pattern,
    is_known,
    is_loose,
    items_of,
    merged,
    or_unknown,
    text_of,
    truth,
)


def on_path(function: Callable[..., Any]) -> Action:
    """A pure function of paths, which is applied as it is."""

    def apply(call: Arguments) -> Any:
        texts = [text_of(value) for value in call.values] or ["."]
        if sum(map(len, texts)) > 10_000:
            return UNKNOWN
        if texts[0].endswith(UNKNOWN) and function is not os.path.join:
            return texts[0] if function in (os.path.dirname, os.path.normpath) else UNKNOWN
        try:
            result = function(*texts)
        except TypeError, ValueError:
            return UNKNOWN
        return list(result) if isinstance(result, tuple) else result

    return apply


def parsed_json(text: str) -> Any:
    try:
        return json.loads(text, parse_float=lambda _: UNKNOWN) if len(text) < 100_000 else UNKNOWN
    except ValueError:
        return UNKNOWN


def on_text(name: str, needs_all: bool = True) -> Action:
    """A method of `str`, which is applied as it is. Some give a fair result for partly unknown text too."""

    def apply(call: Arguments) -> Any:
        text, *args = call.values
        if not isinstance(text, str):
            return NotImplemented
        call.shell.budget.spend(len(text) // 100)
        if needs_all and not (is_known(text) and all(map(is_known, args))):
            return UNKNOWN
        try:
            if name == "replace" and (text.count(args[0]) + 1) * len(args[1]) > MAX_TEXT:
                return UNKNOWN
            result = getattr(text, name)(*(tuple(arg) if isinstance(arg, list) else arg for arg in args))
        except TypeError, ValueError, IndexError:
            return NotImplemented
        if isinstance(result, list | tuple):
            return list(result) if len(result) <= MAX_ITEMS else [UNKNOWN]
        return result

    return apply


def joined(separator: Any, items: Any) -> str:
    texts, between = [text_of(item) for item in items_of(items)], text_of(separator)
    return between.join(texts) if sum(map(len, texts)) + len(between) * len(texts) <= MAX_TEXT else UNKNOWN


def _searchable(call: Arguments, pattern: Pattern, text: str) -> re.Pattern[str] | None:
    regex = script_regex(pattern.source, pattern.flags)
    call.shell.budget.spend(10 + len(text) // 20)
    return regex.pattern if regex and regex.can_search(text) and not call.shell.budget.tired else None


def matched(call: Arguments, pattern: Pattern, text: str, how: str = "search") -> Any:
    if not (regex := _searchable(call, pattern, text)):
        return UNKNOWN
    found = getattr(regex, how)(text)
    return found and dict(enumerate([found[0], *found.groups()])) | found.groupdict()


def all_matches(call: Arguments, pattern: Pattern, text: str) -> list[Any]:
    regex = _searchable(call, pattern, text)
    found = regex.findall(text) if regex else [UNKNOWN]
    if len(found) > MAX_ITEMS:
        return [UNKNOWN]
    return [one if isinstance(one, str) else list(one) for one in found]


def substituted(call: Arguments, pattern: Pattern, replacement: str, text: str) -> list[Any]:
    """The new text, and the number of matches."""
    regex = _searchable(call, pattern, text)
    if regex and len(text) * len(replacement) <= MAX_TEXT:
        with contextlib.suppress(re.error, IndexError):
            return list(regex.subn(replacement, text))
    return [UNKNOWN, UNKNOWN]


def flattened(items: list[Any]) -> list[Any]:
    groups = [item if isinstance(item, list) else [item] for item in items]
    return [one for group in groups for one in group] if sum(map(len, groups)) <= MAX_ITEMS else [UNKNOWN]


def append(call: Arguments, items: list[Any]) -> None:
    owner = call.get(0)
    if isinstance(owner, list):
        owner[:] = [*owner, *items] if len(owner) + len(items) <= MAX_ITEMS else [UNKNOWN]
    if isinstance(owner, Items):
        owner.loose |= bool(call.evaluator.doubt) or call.evaluator.may_have_jumped


def selected(items: list[Any], verdicts: list[Any]) -> Items:
    truths = [truth(verdict) for verdict in verdicts]
    kept = Items(item for item, holds in zip(items, truths, strict=False) if holds is not False)
    kept.loose = None in truths
    return kept


def take_out(call: Arguments) -> None:
    owner, item = call.get(0), call.text(1)
    if isinstance(owner, list) and is_known(item) and not call.evaluator.doubt:
        owner[:] = [one for one in owner if one != item]


def update(call: Arguments) -> str:
    owner, more = call.get(0), call.get(1)
    if isinstance(owner, dict):
        owner.update(more if isinstance(more, dict) else {UNKNOWN: UNKNOWN})
    append(call, items_of(more))
    return UNKNOWN


def take(call: Arguments, at: Any) -> Any:
    """`pop`. In a branch that may not be taken, the list is left as it is."""
    owner = call.get(0)
    if not isinstance(owner, list) or not owner or owner == [UNKNOWN]:
        return UNKNOWN
    return merged(owner) if call.evaluator.doubt or at not in (0, -1) else owner.pop(at)


def length(value: Any) -> Any:
    whole = UNKNOWN not in value if isinstance(value, str | list | dict) else False
    return len(value) if whole and not is_loose(value) else UNKNOWN


def in_order(items: list[Any], backwards: Any = False) -> list[Any]:
    by_text = all(UNKNOWN not in text_of(item) and not isinstance(item, int) for item in items)
    return sorted(items, key=text_of, reverse=backwards is True) if by_text else items


def holds_for_any(verdicts: list[Any]) -> Any:
    return or_unknown(functools.reduce(either, map(truth, verdicts), False))


def holds_for_all(verdicts: list[Any]) -> Any:
    return or_unknown(functools.reduce(both, map(truth, verdicts), True))
