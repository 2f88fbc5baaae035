"""The commands in a command line, each as one line of text for a person's pattern to match."""

from collections.abc import Iterator
from typing import Any

from msgspec import Struct, structs

from ..effects import Effects
from .syntax.nodes import Expandable, Pipeline, Simple
from .syntax.parser import parse

# What these are given is prose or a pattern, however much it looks like a command.
_TAKE_TEXT = ("echo", "printf", "grep", "egrep", "rg", "ag")
_MESSAGE_OPTIONS = ("-m", "-am", "--message", "-b", "--body", "-t", "--title", "--grep")


def commands_in(command: str, effects: Effects) -> list[str]:
    """Each command and pipeline as it is written, and each program as it is finally started."""
    started = [_line([run.program, *(word or "…" for word in run.args)]) for run in effects.runs]
    return list(dict.fromkeys([*started, *_written(parse(command)[0])]))


def _line(words: list[str]) -> str:
    if words[:1] and words[0] in _TAKE_TEXT:
        words = ["…" if " " in word else word for word in words]
    elif words[:1] and words[0] in ("git", "gh", "glab"):
        pairs = zip(["", *words], words, strict=False)
        words = ["…" if before in _MESSAGE_OPTIONS and " " in word else word for before, word in pairs]
    return " ".join(words)


def _simple(node: Simple) -> str:
    return _line(
        [
            w if isinstance(w, str) else w.raw if isinstance(w, Expandable) else f"{w.name}=…"
            for w in node.words
        ]
    )


def _written(tree: Any) -> Iterator[str]:
    pending = [tree]
    while pending:
        node = pending.pop()
        if isinstance(node, Simple):
            yield _simple(node)
        elif isinstance(node, Pipeline):
            yield " | ".join(_simple(stage) if isinstance(stage, Simple) else "…" for stage in node.stages)
        if isinstance(node, Struct | list | tuple):
            pending += structs.astuple(node) if isinstance(node, Struct) else node
