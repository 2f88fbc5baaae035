"""Changing a JSON settings file while its comments, order and layout stay as a person left them."""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from ...core.errors import StewardError

NESTING_LIMIT = 100
MEND = "Mend it and run the command again. The file was left as it is."
_STRING = r'"(?:[^"\\\n]|\\.)*+"?'
_COMMENT = re.compile(rf"{_STRING}|(//[^\n]*|/\*[\s\S]*?(?:\*/|\Z))")
_LAST_COMMA = re.compile(rf"{_STRING}|(,)(?=\s*[}}\]])")
_BRACKET = re.compile(rf"{_STRING}|([{{\[])|([}}\]])")
_SEPARATOR = re.compile(r"[\s,:]*")
_INDENT = re.compile(r'^([ \t]+)"', re.MULTILINE)
_DECODER = json.JSONDecoder()


class _Member(NamedTuple):
    key: str | None
    value: Any
    gap: str  # the space and comments before it, without the comma
    label: str  # the key and the colon
    start: int
    end: int


def parse(text: str, name: str, *, comments: bool = False) -> dict[str, Any]:
    """The file's top-level object. An empty file has no settings."""
    plain = _plain(text) if comments else text
    if not plain.strip():
        return {}
    depth = 0
    for bracket in _BRACKET.finditer(plain):
        depth += bool(bracket[1]) - bool(bracket[2])
        if depth > NESTING_LIMIT:
            raise StewardError(f"{name} is nested more than {NESTING_LIMIT} deep.", MEND)
    try:
        value = json.loads(plain, object_pairs_hook=_unique, parse_constant=_refuse)
    except json.JSONDecodeError as error:
        raise StewardError(f"{name}:{error.lineno}: not valid JSON: {error.msg}.", MEND) from error
    except ValueError as error:
        raise StewardError(f"{name}: {error}.", MEND) from error
    if not isinstance(value, dict):
        raise StewardError(f"{name} must hold a JSON object.", MEND)
    return value


def rewrite(text: str, new: dict[str, Any]) -> str:
    """`text`, which `parse` has accepted, changed as little as possible so that it holds `new`."""
    plain = _plain(text)
    indent = found[1] if (found := _INDENT.search(plain)) else "  "
    editor = _Editor(text, plain, indent)
    if not plain.strip():
        return (text.rstrip() + "\n").lstrip() + editor.dump(new, 0) + "\n"
    start = len(plain) - len(plain.lstrip())
    old, end = _DECODER.raw_decode(plain, start)
    return text[:start] + editor.value(start, end, old, new, 0) + text[end:]


def has_comments(text: str) -> bool:
    return any(found[1] for found in _COMMENT.finditer(text))


class _Editor(NamedTuple):
    text: str
    plain: str  # the same, with comments as spaces
    indent: str

    def dump(self, value: Any, depth: int) -> str:
        return json.dumps(value, indent=self.indent, ensure_ascii=False).replace("\n", self.newline(depth))

    def newline(self, depth: int) -> str:
        return "\n" + self.indent * depth

    def value(self, start: int, end: int, old: Any, new: Any, depth: int) -> str:
        if old == new:
            return self.text[start:end]
        if type(old) is not type(new) or not isinstance(old, dict | list):
            return self.dump(new, depth)
        members = list(self.members(start, end))
        parts: list[str] = []
        carried = ""  # comments that stood before a member that is gone
        added = list(new.items()) if isinstance(new, dict) else [(None, item) for item in new]
        for member in members:
            kept = next((item for item in added if _is_same(member, item, added, old)), None)
            if kept is None:
                carried += member.gap.rstrip()
                continue
            added.remove(kept)
            body = self.value(member.start, member.end, member.value, kept[1], depth + 1)
            parts.append(self.after(carried, member.gap, depth + 1) + member.label + body)
            carried = ""
        tail = self.gap(members[-1].end if members else start + 1, end - 1)
        for key, item in added:
            label = "" if key is None else json.dumps(key, ensure_ascii=False) + ": "
            parts.append(
                carried + tail.rstrip() + self.newline(depth + 1) + label + self.dump(item, depth + 1)
            )
            carried, tail = "", self.newline(depth)
        inside = ",".join(parts) + self.after(carried, tail, depth)
        return self.text[start] + (inside if inside.strip() else "") + self.text[end - 1]

    def after(self, comments: str, gap: str, depth: int) -> str:
        return comments + (self.newline(depth) if comments and not gap.startswith("\n") else "") + gap

    def members(self, start: int, end: int) -> Iterator[_Member]:
        previous = start + 1
        while (first := self.skip(previous)) < end - 1:
            key, at = None, first
            if self.plain[start] == "{":
                key, at = _DECODER.raw_decode(self.plain, first)
                at = self.skip(at)
            value, stop = _DECODER.raw_decode(self.plain, at)
            yield _Member(key, value, self.gap(previous, first), self.text[first:at], at, stop)
            previous = stop

    def skip(self, at: int) -> int:
        return separator.end() if (separator := _SEPARATOR.match(self.plain, at)) else at

    def gap(self, start: int, end: int) -> str:
        between = self.text[start:end]
        comma = _COMMENT.sub(_blank, between).find(",")
        return between if comma < 0 else between[:comma] + between[comma + 1 :]


def _is_same(member: _Member, item: tuple[str | None, Any], added: list[Any], old: Any) -> bool:
    """In an object, by key. In a list, the next item, if it is this one or has taken its place."""
    if member.key is not None:
        return member.key == item[0]
    if item is not added[0]:
        return False
    return item[1] == member.value or (item[1] not in old and (None, member.value) not in added)


def _plain(text: str) -> str:
    return _LAST_COMMA.sub(_blank, _COMMENT.sub(_blank, text))


def _blank(found: re.Match[str]) -> str:
    return re.sub(r"[^\n]", " ", found[0]) if found[1] else found[0]


def _unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    members: dict[str, Any] = {}
    for key, value in pairs:
        if key in members:
            raise ValueError(f"the key {key!r} appears twice, so one of its values is ignored")
        members[key] = value
    return members


def _refuse(word: str) -> None:
    raise ValueError(f"{word} is not valid JSON")
