"""A command as it is written, whether or not each part of it would run."""

from collections.abc import Iterator
from typing import Any

from msgspec import Struct, structs

from ..effects import Effects, Write
from .syntax.nodes import Assignment, Expandable, Node, Pipeline, Simple, Substitution
from .syntax.parser import parse

# What these are given is prose or a pattern, however much it looks like a command.
_TAKE_TEXT = ("echo", "printf", "grep", "egrep", "rg", "ag")
# A heredoc given to one of these is the content of a file, not code or a message.
_TAKE_CONTENT = ("cat", "tee", "patch", "apply", "apply_patch", "applypatch", "dd", "sponge", "install", "cp")
_SCRIPTERS = ("python", "node")
_MESSAGE_OPTIONS = ("-m", "-am", "--message", "-b", "--body", "-t", "--title", "--grep")


def commands_in(command: str, effects: Effects) -> list[str]:
    """Each command and pipeline as it is written, and each program as it is finally started."""
    started = [_line([run.program, *(word or "…" for word in run.args)]) for run in effects.runs]
    return list(dict.fromkeys([*started, *_written(parse(command)[0])]))


def content_spans(tree: Node, writes: list[Write]) -> list[tuple[int, int]]:
    """Where the command spells out a file's content: in heredocs, long strings, and scripts that hold it."""
    scripted = {write.by for write in writes if write.content and write.by.startswith(_SCRIPTERS)}
    spans = []
    for node in _walk(tree, substitutions=False):
        if not isinstance(node, Simple):
            continue
        names = [word for word in node.words[:2] if isinstance(word, str)]
        is_script = not scripted.isdisjoint(word for word in node.words if isinstance(word, str))
        if is_script or any(name in _TAKE_CONTENT for name in names):
            spans += [redirect.span for redirect in node.redirects if redirect.span]
        if is_script or (writes and names[:1] in (["echo"], ["printf"])):
            spans += node.long_words
    return sorted(spans)


def _line(words: list[str]) -> str:
    if words[:1] and words[0] in _TAKE_TEXT:
        words = ["…" if " " in word else word for word in words]
    elif words[:1] and words[0] in ("git", "gh", "glab"):
        pairs = zip(["", *words], words, strict=False)
        words = ["…" if before in _MESSAGE_OPTIONS and " " in word else word for before, word in pairs]
    return " ".join(words)


def _simple(node: Simple) -> str:
    return _line([word if isinstance(word, str) else _raw(word) for word in node.words])


def _raw(word: Expandable | Assignment) -> str:
    return word.raw if isinstance(word, Expandable) else f"{word.name}=…"


def _written(tree: Node) -> Iterator[str]:
    for node in _walk(tree, substitutions=True):
        if isinstance(node, Simple):
            yield _simple(node)
        elif isinstance(node, Pipeline):
            yield " | ".join(_simple(stage) if isinstance(stage, Simple) else "…" for stage in node.stages)


def _walk(tree: Node, substitutions: bool) -> Iterator[Struct]:
    pending: list[Any] = [tree]
    while pending:
        node = pending.pop()
        if isinstance(node, list | tuple):
            pending += node
        elif isinstance(node, Struct) and (substitutions or not isinstance(node, Substitution)):
            yield node
            pending += structs.astuple(node)
