"""The part of the parser that reads words: quotes, parameters, substitutions and arithmetic."""

import re
from abc import ABC, abstractmethod
from typing import NoReturn, Self

from .nodes import (
    Arithmetic,
    Expandable,
    Node,
    Parameter,
    Part,
    ProcessSubstitution,
    Quoted,
    Substitution,
    Word,
)
lazy from .escapes import unescape

MAX_DEPTH = 64
MAX_TOKENS = 40_000

# Runs of text with no special meaning, in each context.
_BARE = re.compile(r"""[^ \t\n|&;()<>'"\\$`]+""")
_IN_QUOTES = re.compile(r'[^"\\$`]+')
_IN_HEREDOC = re.compile(r"[^\\$`]+")
_IN_BRACKETS = re.compile(r"""[^'"\\$`(){}\[\]/:]+""")

_LIVE = re.compile(r"[*?\[{~(]")
_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_]*|[0-9@*#?$!-]")
_BRACED_NAME = re.compile(r"([#!](?=[\w@*#?$!-]))?([A-Za-z_][A-Za-z0-9_]*|[0-9]+|[@*#?$!-])?")
_OPERATOR = re.compile(r":?[-=?+]|##?|%%?|/[/#%]?|\^\^?|,,?|[:@]|")
_ANSI_C = re.compile(r"((?:[^'\\]++|\\.){0,40000}+)'", re.S)
_BACKQUOTED = re.compile(r"((?:[^`\\]++|\\.){0,40000}+)`", re.S)
_PAIRS = {")": "(", "]": "["}


class ParseError(Exception):
    """The text is not valid bash."""


class TooComplex(ParseError):
    """The text is past a limit on size or nesting, whether or not it is valid."""


class WordReader(ABC):
    __slots__ = ("depth", "fuel", "not_arithmetic", "pos", "text")

    def __init__(self, text: str) -> None:
        self.text = text
        self.pos = 0
        self.depth = 0
        self.fuel: float = MAX_TOKENS
        self.not_arithmetic: set[int] = set()

    @abstractmethod
    def parenthesised(self) -> Node:
        """The commands up to and including the next unmatched `)`."""

    @abstractmethod
    def script(self) -> Node: ...

    def fail(self, problem: str) -> NoReturn:
        raise ParseError(f"line {self.text.count(chr(10), 0, self.pos) + 1}: {problem}")

    def spend(self, tokens: float = 1) -> None:
        self.fuel -= tokens
        if self.fuel < 0:
            raise TooComplex(f"it has more than {MAX_TOKENS:,} words")

    def descend(self) -> None:
        self.depth += 1
        if self.depth > MAX_DEPTH:
            raise TooComplex(f"it is nested more than {MAX_DEPTH} deep")

    def inner(self, text: str) -> Self:
        """A reader for text cut out of this one, which carries on with the same limits."""
        reader = type(self)(text)
        reader.depth, reader.fuel = self.depth, self.fuel - len(text) // 1000
        reader.descend()
        return reader

    def word(self, regex: bool = False) -> Word:
        """The word at the cursor. In the `regex` of `[[ =~ ]]`, `(` and `|` are part of it."""
        text, start = self.text, self.pos
        parts: list[Part] = []
        while True:
            self.spend()
            if match := _BARE.match(text, self.pos):
                parts.append(match[0])
                self.pos = match.end()
            char = text[self.pos : self.pos + 1]
            if not char:
                break
            if char in "'\"\\$`":
                self._special(char, parts, quoted=False)
            elif char in "<>" and text.startswith("(", self.pos + 1):
                self.pos += 2
                parts.append(ProcessSubstitution(self.parenthesised(), char == "<"))
            elif char == "(" and (regex or (match and match[0][-1] in "?*+@!")):
                self.pos += 1
                parts += ["(", *self._until(")", quoted=False), ")"]
                self.pos += 1
            elif char == "|" and regex:
                parts.append(char)
                self.pos += 1
            else:
                break
        if self.pos == start:
            self.fail(f"unexpected {char!r}" if char else "the command ends too early")
        return _join(parts, text[start : self.pos])

    def enclosed(self, closers: str, quoted: bool = False) -> Word:
        """The text before the first unmatched one of `closers`, where the cursor is left."""
        start = self.pos
        return _join(self._until(closers, quoted), self.text[start : self.pos])

    def arithmetic(self) -> Arithmetic | None:
        """`((...))` at the cursor, or None if those brackets turn out to open two subshells."""
        start = self.pos
        # Without this memory, nested attempts would backtrack exponentially.
        if start not in self.not_arithmetic:
            self.pos += 2
            depth = self.depth
            try:
                expression = self.enclosed(")", quoted=True)
                if self.text.startswith("))", self.pos):
                    self.pos += 2
                    return Arithmetic(expression)
            except TooComplex:
                raise
            except ParseError:
                self.depth = depth
            self.not_arithmetic.add(start)
            self.pos = start
        return None

    def heredoc_body(self) -> Word:
        parts: list[Part] = []
        self._interpolated(parts, _IN_HEREDOC, "$`\\")
        return _join(parts, self.text)

    def _special(self, char: str, parts: list[Part], quoted: bool) -> None:
        self.pos += 1
        if char == "$":
            self._dollar(parts, quoted)
        elif char == "'":
            end = self.text.find("'", self.pos)
            if end < 0:
                self.fail("a ' is never closed")
            parts.append(Quoted(self.text[self.pos : end]))
            self.pos = end + 1
        elif char == '"':
            count = len(parts)
            if not self._interpolated(parts, _IN_QUOTES, '$`\\"'):
                self.fail('a " is never closed')
            if len(parts) == count:
                parts.append(Quoted(""))
        elif char == "`":
            parts.append(self._backquoted(quoted))
        else:
            escaped = self.text[self.pos : self.pos + 1]
            self.pos += len(escaped)
            if escaped != "\n":
                parts.append(Quoted(escaped or "\\"))

    def _interpolated(self, parts: list[Part], plain: re.Pattern[str], escapable: str) -> bool:
        """Reads double-quoted text or a heredoc. Returns whether a quote ended it."""
        text = self.text
        while True:
            self.spend()
            if match := plain.match(text, self.pos):
                parts.append(Quoted(match[0]))
                self.pos = match.end()
            char = text[self.pos : self.pos + 1]
            if char in '"':
                self.pos += len(char)
                return bool(char)
            if char == "\\" and text[self.pos + 1 : self.pos + 2] not in escapable + "\n":
                parts.append(Quoted(char))
                self.pos += 1
            else:
                self._special(char, parts, quoted=True)

    def _until(self, closers: str, quoted: bool) -> list[Part]:
        self.descend()
        text, opener, nesting = self.text, _PAIRS.get(closers), 0
        parts: list[Part] = []
        while True:
            self.spend()
            if match := _IN_BRACKETS.match(text, self.pos):
                parts.append(Quoted(match[0]) if quoted else match[0])
                self.pos = match.end()
            char = text[self.pos : self.pos + 1]
            if not char:
                self.fail(f"a closing {closers[-1]} is missing")
            if char in closers and not nesting:
                self.depth -= 1
                return parts
            if char in "'\"\\$`":
                self._special(char, parts, quoted)
                continue
            nesting += (char == opener) - (char in closers)
            parts.append(Quoted(char) if quoted else char)
            self.pos += 1

    def _dollar(self, parts: list[Part], quoted: bool) -> None:
        text = self.text
        char = text[self.pos : self.pos + 1]
        if match := _NAME.match(text, self.pos):
            parts.append(Parameter(match[0], quoted))
            self.pos = match.end()
        elif char == "{":
            parts.append(self._braced(quoted))
        elif char == "(":
            if text.startswith("((", self.pos) and (arithmetic := self.arithmetic()):
                parts.append(arithmetic)
            else:
                self.pos += 1
                parts.append(Substitution(self.parenthesised(), quoted))
        elif char == "[":
            self.pos += 1
            parts.append(Arithmetic(self.enclosed("]", quoted=True)))
            self.pos += 1
        elif char == "'" and not quoted:
            match = _ANSI_C.match(text, self.pos + 1) or self.fail("a $' is never closed")
            self.spend(match[1].count("\\") / 4)
            parts.append(Quoted(unescape(match[1]).partition("\0")[0]))
            self.pos = match.end()
        elif char != '"' or quoted:
            parts.append(Quoted("$"))

    def _braced(self, quoted: bool) -> Parameter:
        text = self.text
        head = _BRACED_NAME.match(text, self.pos + 1)
        assert head
        parameter = Parameter(head[2] or "", quoted, head[1] or "")
        self.pos = head.end()
        if text.startswith("[", self.pos):
            self.pos += 1
            parameter.index = self.enclosed("]", quoted=True)
            self.pos += 1
        operator = _OPERATOR.match(text, self.pos)
        assert operator
        self.pos = operator.end()
        parameter.operator = sign = operator[0]
        divider = sign[0] if sign == ":" or sign.startswith("/") else ""
        # Patterns stay live inside double quotes; default values do not.
        parameter.operand = self.enclosed(divider + "}", quoted and sign[-1:] in "-=?+")
        if text[self.pos] == divider:
            self.pos += 1
            parameter.second = self.enclosed("}")
        self.pos += 1
        return parameter

    def _backquoted(self, quoted: bool) -> Substitution:
        match = _BACKQUOTED.match(self.text, self.pos) or self.fail("a ` is never closed")
        self.pos = match.end()
        reader = self.inner(re.sub(r'\\([$`\\"])' if quoted else r"\\([$`\\])", r"\1", match[1]))
        body = reader.script()
        self.fuel = reader.fuel
        return Substitution(body, quoted)


def _join(parts: list[Part], raw: str) -> Word:
    literal = []
    for part in parts:
        if type(part) is Quoted:
            literal.append(part.text)
        elif type(part) is str and not _LIVE.search(part):
            literal.append(part)
        else:
            return Expandable(parts, raw)
    return "".join(literal)
