"""Source and diffs, drawn a line at a time, so that a huge one costs only what is looked at."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from rich.cells import cell_len
from rich.console import Console, ConsoleOptions
from rich.segment import Segment
lazy from pygments.lexers import find_lexer_class_by_name
lazy from pygments.util import ClassNotFound

from ..text import visible

Pieces = list[tuple[str, str]]

# Lexers can take quadratic time on odd input.
HIGHLIGHT_LIMIT = 20_000
_TOKEN_STYLES = {
    "Token.Comment": "muted",
    "Token.Keyword": "accent",
    "Token.Literal.String": "success",
    "Token.Literal.Number": "warning",
    "Token.Name.Tag": "primary",
    "Token.Name.Builtin": "primary",
    "Token.Name.Function": "primary",
    "Token.Name.Variable": "warning",
    "Token.Operator": "accent",
}
_HUNK = re.compile(r"@@ -(\d{1,9})(?:,(\d{1,9}))? \+(\d{1,9})(?:,(\d{1,9}))? @@")
_GIT_HEADERS = ("diff --git ", "index ", "new file mode 100644", "deleted file mode ")
_SIGNS = {"+": ("success", "on added"), "-": ("error", "on removed")}


@dataclass
class Code:
    source: str
    language: str = "text"
    first_line: int = 0
    marked: frozenset[int] = frozenset()

    def __post_init__(self) -> None:
        # Here, because details are made in a thread and drawn on the UI's.
        self._tokens = _tokens(self.source.removesuffix("\n"), self.language)

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> Iterator[Segment]:
        digits = len(str(self.first_line + self.source.count("\n")))
        for number, pieces in enumerate(self._lines(), self.first_line):
            marked = number in self.marked
            gutter = f"{'▶' if marked else ' '}{number:>{digits}} " if self.first_line else ""
            yield from _folded(console, options.max_width, gutter, pieces, "on selection" if marked else "")

    def _lines(self) -> Iterator[Pieces]:
        line: Pieces = []
        for style, words in self._tokens:
            for index, piece in enumerate(words.split("\n")):
                if index:
                    yield line
                    line = []
                line.append((piece, style))
        yield line


@dataclass
class Diff:
    unified: str

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> Iterator[Segment]:
        for gutter, pieces, background in self._lines():
            yield from _folded(console, options.max_width, gutter, pieces, background)

    def _lines(self) -> Iterator[tuple[str, Pieces, str]]:
        old = new = old_left = new_left = hunks = 0
        old_name = ""
        for line in self.unified.removesuffix("\n").split("\n"):
            sign, in_hunk = line[:1], old_left > 0 or new_left > 0
            if hunk := _HUNK.match(line):
                old, old_left, new, new_left = (int(number or 1) for number in hunk.groups())
                if hunks:
                    yield "   ⋮ ", [(line[hunk.end() :], "muted")], ""
                hunks += 1
            elif not in_hunk and line.startswith("--- "):
                old_name, hunks = line[4:].removeprefix("a/"), 0
            elif not in_hunk and line.startswith("+++ "):
                name = line[4:].removeprefix("b/")
                yield "", [(f"{old_name} (deleted)" if name == "/dev/null" else name, "bold")], ""
            elif not in_hunk and sign not in _SIGNS:
                if not line.startswith(_GIT_HEADERS):
                    yield "", [(line, "muted")], ""
            else:
                style, background = _SIGNS.get(sign, ("", ""))
                gutter = f"{old if sign == '-' else new:>4} " if in_hunk and sign != "\\" else ""
                yield gutter, [(sign, f"bold {style}"), (line[1:], "")], background
                if sign not in ("+", "\\"):
                    old, old_left = old + 1, old_left - 1
                if sign not in ("-", "\\"):
                    new, new_left = new + 1, new_left - 1


def _tokens(source: str, language: str) -> list[tuple[str, str]]:
    if language == "text" or len(source) > HIGHLIGHT_LIMIT:
        return [("", source)]
    try:
        lexer = find_lexer_class_by_name(language)()
    except ClassNotFound:
        return [("", source)]
    tokens = [(_style_of(str(kind)), words) for _, kind, words in lexer.get_tokens_unprocessed(source)]
    # A steward judges what is shown, so a lexer that drops a character is not used.
    return tokens if "".join(words for _, words in tokens) == source else [("", source)]


def _style_of(token: str) -> str:
    return next((style for prefix, style in _TOKEN_STYLES.items() if token.startswith(prefix)), "")


def _in_portions(pieces: Pieces, most: int = 4096) -> Iterator[tuple[str, str]]:
    return ((words[at : at + most], role) for words, role in pieces for at in range(0, len(words), most))


def _folded(console: Console, width: int, gutter: str, pieces: Pieces, background: str) -> Iterator[Segment]:
    """One line of source, on as many rows as it needs."""
    room = left = max(2, width - len(gutter))
    fill, muted = console.get_style(background), console.get_style(f"muted {background}")
    yield Segment(gutter, muted)
    for words, role in _in_portions(pieces):
        shown, at = visible(words, lines=True).replace("\t", "    "), 0
        while at < len(shown):
            chunk = shown[at : at + left]
            while (excess := cell_len(chunk) - left) > 0:
                chunk = chunk[: -((excess + 1) // 2)]
            if not chunk:
                yield from (Segment(" " * left, fill), Segment.line(), Segment(" " * len(gutter), muted))
                left = room
                continue
            yield Segment(chunk, console.get_style(f"{role} {background}"))
            at, left = at + len(chunk), left - cell_len(chunk)
    yield from (Segment(" " * left, fill), Segment.line())
