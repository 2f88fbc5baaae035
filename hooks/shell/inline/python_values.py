"""The tables of Python's built-in functions, and of library calls that only compute."""

import copy
import itertools
import os
import re
import shlex
from functools import partial
from typing import Any

from ..patterns import matches
from ..programs.model import spread
from ..values import SOME_NAME, UNKNOWN, integer
from . import pure
from .calls import Action, Arguments
from .objects import (
    MAX_ITEMS,
    Bound,
    Instance,
    Name,
    Pattern,
    dict_of,
    items_of,
    merged,
    or_unknown,
    pairs_of,
    text_of,
    truth,
)

_PATH_FUNCTIONS = "join dirname basename splitext split normpath relpath"
_TEXT_METHODS = """
    startswith endswith removeprefix removesuffix count find rfind index rindex isdigit
    split rsplit splitlines partition rpartition
"""
# These give a fair result for text that is partly unknown too.
_TOLERANT_TEXT_METHODS = "replace strip rstrip lstrip lower upper title capitalize"


def _format(call: Arguments) -> str:
    template, *values = call.values
    unnumbered = iter(values)

    def field(match: re.Match[str]) -> str:
        if not match[1]:
            value = next(unnumbered, UNKNOWN)
        elif (number := integer(match[1])) is not None:
            value = call.get(number + 1)
        else:
            value = call.keywords.get(match[1], UNKNOWN)
        return text_of(value)[:1000]

    template = text_of(template)
    return re.sub(r"\{(\w*)(?::[^{}]*)?\}", field, template) if len(template) < 5000 else UNKNOWN


def _range(call: Arguments) -> list[Any]:
    if not 0 < len(call.values) < 3 or not all(isinstance(value, int) for value in call.values):
        return [SOME_NAME]
    numbers = range(*call.values)
    return [SOME_NAME] if numbers[50:] else list(numbers)


def _number(value: Any) -> Any:
    number = integer(text_of(value))
    return SOME_NAME if number is None else number


def _items(call: Arguments) -> list[Any]:
    """The items of the first argument, which may be an open file."""
    return call.evaluator.items(call.get(0, default=[]))


def _enumerated(call: Arguments) -> list[Any]:
    start = call.get(1, "start", default=0)
    return [list(pair) for pair in enumerate(_items(call), start if isinstance(start, int) else 0)]


def _mapped(call: Arguments, function: Any, sources: list[Any]) -> list[Any]:
    rows = zip(*map(call.evaluator.items, sources[:5]), strict=False)
    return [call.evaluator.call(function, list(row)) for row in rows]


def _product(call: Arguments) -> list[Any]:
    rows = list(itertools.islice(itertools.product(*map(items_of, call.values[:5])), MAX_ITEMS))
    call.shell.budget.spend(len(rows))
    return [list(row) for row in rows] if len(rows) < MAX_ITEMS and not call.keywords else [UNKNOWN]


def _copied(call: Arguments) -> Any:
    return copy.copy(value) if isinstance(value := call.get(0), list | dict) else UNKNOWN


def _filtered(call: Arguments) -> list[Any]:
    test, items = call.get(0), call.evaluator.items(call.get(1))
    verdicts = items if test is None else _mapped(call, test, [items])
    return pure.selected(items, verdicts)


def _dict(call: Arguments) -> dict[Any, Any]:
    source = call.get(0, default=[])
    return dict_of(pairs_of(source) if isinstance(source, dict) else items_of(source)) | call.keywords


def _looked_up(call: Arguments) -> Any:
    owner, key, default = call.get(0), call.text(1), call.get(2, default=None)
    if not isinstance(owner, dict):
        return UNKNOWN
    if UNKNOWN in key:
        return merged([*owner.values(), default])
    by_text = {text_of(name): value for name, value in owner.items()}
    return by_text.get(key, UNKNOWN if UNKNOWN in owner else default)


def _named_tuple(call: Arguments) -> Instance:
    names = call.get(1)
    fields = names.replace(",", " ").split() if isinstance(names, str) else items_of(names)
    return Instance({}, is_class=True, fields=tuple(map(text_of, fields[:100])))


def _thread(call: Arguments) -> str:
    call.evaluator.call(call.option("target"), items_of(call.option("args") or []))
    return UNKNOWN


def _shell_words(call: Arguments) -> list[str]:
    try:
        return shlex.split(call.text(0)) if len(call.text(0)) < 10_000 else [UNKNOWN]
    except ValueError:
        return [UNKNOWN]


def _pattern(call: Arguments, flags_at: int) -> Pattern:
    source, flags = call.get(0), call.get(flags_at, "flags", default=0)
    if isinstance(source, Pattern):
        return source
    plain = isinstance(flags, int) and not flags & ~(re.I | re.M | re.S).value
    return Pattern(text_of(source), flags) if plain else Pattern(UNKNOWN, 0)


def _search(call: Arguments, how: str) -> Any:
    return pure.matched(call, _pattern(call, 2), call.text(1), how)


def _substituted(call: Arguments) -> list[Any]:
    return pure.substituted(call, _pattern(call, 4), call.text(1), call.text(2))


def _group(call: Arguments) -> Any:
    groups, name = call.get(0), call.get(1, default=0)
    return groups.get(name, UNKNOWN) if isinstance(groups, dict) and isinstance(name, str | int) else UNKNOWN


# Each is a function of `re`, and a method of a compiled pattern too.
_REGEX_ACTIONS: dict[str, Action] = {
    "search": partial(_search, how="search"),
    "match": partial(_search, how="match"),
    "fullmatch": partial(_search, how="fullmatch"),
    "findall": lambda call: pure.all_matches(call, _pattern(call, 2), call.text(1)),
    "sub": lambda call: _substituted(call)[0],
    "subn": _substituted,
}

FUNCTIONS: dict[str, Action] = spread(
    {
        "str os.fspath textwrap.dedent": lambda call: call.text(0),
        "int": lambda call: _number(call.get(0)),
        "len": lambda call: _number(pure.length(call.get(0))),
        "bool": lambda call: or_unknown(truth(call.get(0))),
        "list tuple set frozenset iter collections.deque": _items,
        "sorted": lambda call: pure.in_order(_items(call), call.option("reverse")),
        "reversed": lambda call: _items(call)[::-1],
        "dict frozendict collections.OrderedDict": _dict,
        "any": lambda call: pure.holds_for_any(_items(call)),
        "all": lambda call: pure.holds_for_all(_items(call)),
        "min max": lambda call: merged((call.values if call.values[1:] else _items(call)) or [UNKNOWN]),
        "next": lambda call: next(iter(_items(call)), call.get(1)),
        "filter": _filtered,
        "map": lambda call: _mapped(call, call.get(0), call.values[1:]),
        "enumerate": _enumerated,
        "zip": lambda call: [list(row) for row in zip(*map(items_of, call.values[:5]), strict=False)],
        "range": _range,
        "itertools.chain": lambda call: pure.flattened([items_of(one) for one in call.values]),
        "itertools.chain.from_iterable": lambda call: pure.flattened([items_of(one) for one in _items(call)]),
        "itertools.product": _product,
        "functools.partial": lambda call: Bound(call.get(0), call.values[1:], call.keywords),
        "collections.namedtuple": _named_tuple,
        "types.SimpleNamespace": lambda call: Instance(call.keywords),
        "threading.Thread": _thread,
        "asyncio.run": lambda call: call.get(0),
        "getattr": lambda call: call.evaluator.member(call.get(0), call.text(1)),
        "__import__ importlib.import_module": lambda call: Name(call.text(0)[:200]),
        "sys.exit exit quit SystemExit": lambda call: call.evaluator.leave(),
        "time.time time.strftime uuid.uuid4 os.getpid": lambda call: SOME_NAME,
        "datetime.date.today datetime.datetime.now": lambda call: SOME_NAME,
        "json.loads": lambda call: pure.parsed_json(call.text(0)),
        "shlex.split": _shell_words,
        "shlex.quote": lambda call: shlex.quote(call.text(0)),
        "fnmatch.fnmatch": lambda call: or_unknown(matches(call.text(1), call.text(0))),
        "re.compile": lambda call: _pattern(call, 1),
        "re.escape": lambda call: re.escape(call.text(0)),
    }
)
FUNCTIONS |= {f"re.{name}": action for name, action in _REGEX_ACTIONS.items()}
FUNCTIONS |= {f"os.path.{name}": pure.on_path(getattr(os.path, name)) for name in _PATH_FUNCTIONS.split()}

METHODS: dict[str, Action] = spread(
    {
        "append add": lambda call: pure.append(call, call.values[1:]),
        "insert": lambda call: pure.append(call, call.values[2:]),
        "extend": lambda call: pure.append(call, items_of(call.get(1))),
        "remove discard": pure.take_out,
        "pop": lambda call: pure.take(call, call.get(1, default=-1)),
        "popleft": lambda call: pure.take(call, 0),
        "update setdefault": pure.update,
        "items": lambda call: pairs_of(call.get(0)),
        "keys": _items,
        "copy": _copied,
        "values": lambda call: [pair[-1] for pair in pairs_of(call.get(0))],
        "get": _looked_up,
        "group": _group,
        "format": _format,
        "join": lambda call: pure.joined(call.get(0), call.get(1)),
        "encode decode zfill": lambda call: call.text(0),
        "strftime isoformat hexdigest": lambda call: SOME_NAME,
        # Those of a pool of threads.
        "map": lambda call: _mapped(call, call.get(1), call.values[2:]),
        "submit": lambda call: call.evaluator.call(call.get(1), call.values[2:], call.keywords),
    }
)
METHODS |= _REGEX_ACTIONS
METHODS |= {name: pure.on_text(name) for name in _TEXT_METHODS.split()}
METHODS |= {name: pure.on_text(name, needs_all=False) for name in _TOLERANT_TEXT_METHODS.split()}
