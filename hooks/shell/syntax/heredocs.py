"""The part of the parser that reads heredocs, whose bodies start on the line after their redirects."""

import re

from .nodes import Redirect
from .words import ParseError, TooComplex, WordReader


class HeredocReader(WordReader):
    __slots__ = ("heredocs",)

    def __init__(self, text: str) -> None:
        super().__init__(text)
        # Those that are waiting for a body, each with its delimiter and whether the body is expanded.
        self.heredocs: list[tuple[Redirect, str, bool]] = []

    def open_heredoc(self, redirect: Redirect, spelled: str) -> None:
        raw = spelled.replace("\\\n", "").strip()
        delimiter = redirect.target if isinstance(redirect.target, str) else re.sub(r"""['"\\]""", "", raw)
        self.heredocs.append((redirect, delimiter, delimiter == raw))

    def read_heredocs(self) -> None:
        pending, self.heredocs = self.heredocs, []
        for redirect, delimiter, expands in pending:
            start, strip_tabs = self.pos, redirect.operator == "<<-"
            end = self._skip_heredoc(delimiter, strip_tabs, expands)
            body = self.text[start:end]
            if strip_tabs:
                self.spend(body.count("\n") / 20)
                body = "\n".join([line.lstrip("\t") for line in body.split("\n")])
            redirect.span, redirect.target = (start, end), body
            if expands and ("$" in body or "`" in body or "\\" in body):
                reader = self.inner(body)
                try:
                    redirect.target = reader.heredoc_body()
                except TooComplex:
                    raise
                except ParseError as error:
                    self.fail(f"in the heredoc that ends here, {error}")
                self.fuel = reader.fuel

    def _skip_heredoc(self, delimiter: str, strip_tabs: bool, expands: bool) -> int:
        """Moves past the closing line, and returns where the body ends."""
        text, start = self.text, self.pos
        needle = delimiter if strip_tabs else "\n" + delimiter
        at = start - 1
        while at < len(text) and (at := text.find(needle, at)) >= 0:
            self.spend(0.25)
            after = at + len(needle)
            line = text.rfind("\n", max(at - 256, 0), after - len(delimiter)) + 1
            # Inside `$(...)` bash also accepts the closing bracket on the delimiter's line.
            ends = text[after : after + 1] in "\n" or (
                text[after] == ")" and self.depth > 1 and ")" not in delimiter
            )
            if ends and line >= start and not text[line : after - len(delimiter)].strip("\t"):
                before = text[max(line - 65, start) : line - 1]
                if not (expands and (len(before) - len(before.rstrip("\\"))) % 2):
                    self.pos = after + text.startswith("\n", after)
                    return line
            at += 1
        self.pos = len(text)
        return self.pos
