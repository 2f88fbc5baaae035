"""A page's text outside its code blocks: lines, sections and tables, each with its line number."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

from ...knowledge.entry import Entry
from ...knowledge.markdown import Heading

_TABLE_RULE = re.compile(r"\n[ \t]*(?:\|[ \t]*)?:?-+:?[ \t]*\|[-:| \t]*(?=\n)")
_CELL_BORDER = re.compile(r"(?<!\\)\|")
_REMARK = re.compile(r"[(（][^()（）|]*[)）]")
_LINK = re.compile(r"!?\[([^\[\]]*)\]\([^()]*\)|\[\[(?:[^\[\]|]*\|)?([^\[\]]*)\]\]")
_DECORATION = re.compile(r"\\([^\w\s])|[*`]|(?<!\w)__|__(?!\w)")


class Table(NamedTuple):
    line: int
    header: list[str]  # without remarks in brackets

    def columns(self, label: re.Pattern[str]) -> list[int]:
        return [index for index, name in enumerate(self.header) if label.fullmatch(name)]


class Prose:
    def __init__(self, entry: Entry) -> None:
        self.entry = entry
        self.text = entry.body
        self.headings = entry.outline.headings

    @cached_property
    def lines(self) -> dict[int, str]:
        numbered = dict(enumerate(self.text.split("\n"), self.entry.body_line))
        for first, last in self.entry.outline.code_blocks:
            numbered.update(dict.fromkeys(range(first, last + 1), ""))
        return numbered

    def in_code(self, line: int) -> bool:
        blocks = self.entry.outline.code_blocks
        index = bisect_right(blocks, line, key=lambda block: block[0])
        return index > 0 and line <= blocks[index - 1][1]

    def find(self, pattern: re.Pattern[str], text: str = "") -> Iterator[tuple[int, re.Match[str]]]:
        """Matches outside code, in the body or in a `text` that has the same lines."""
        text, line, counted = text or self.text, self.entry.body_line, 0
        for match in pattern.finditer(text):
            line += text.count("\n", counted, match.start())
            counted = match.start()
            if not self.in_code(line):
                yield line, match

    def sections(self, title: re.Pattern[str], top_level: int = 1) -> dict[int, str]:
        """The lines of the sections whose heading starts like this, with their subsections."""
        found: dict[int, str] = {}
        for index, heading in enumerate(self.headings):
            if title.match(heading.text) and heading.level >= top_level and heading.line not in found:
                later = (self.headings[each] for each in range(index + 1, len(self.headings)))
                ends = (each.line for each in later if each.level <= heading.level)
                end = next(ends, self.entry.body_line + len(self.lines))
                found |= {number: self.lines[number] for number in range(heading.line, end)}
        return found

    def heading_at(self, line: int) -> Heading | None:
        index = bisect_right(self.headings, line, key=lambda heading: heading.line)
        return self.headings[index - 1] if index else None

    @cached_property
    def tables(self) -> list[Table]:
        found = []
        for line, rule in self.find(_TABLE_RULE) if "|" in self.text else ():
            header = self.text[self.text.rfind("\n", 0, rule.start()) + 1 : rule.start()]
            cells = _REMARK.sub("", header).strip().strip("|").split("|")
            found.append(Table(line, [cell.strip(" \t*`✅❌") for cell in cells]))
        return found

    def rows(self, table: Table) -> Iterator[tuple[int, list[str]]]:
        """Each row as plain text, with at least as many cells as the header."""
        line = table.line + 2
        while "|" in (row := self.lines.get(line, "")):
            cells = [plain(cell) for cell in _CELL_BORDER.split(row.strip().removeprefix("|"))]
            yield line, cells + [""] * (len(table.header) - len(cells))
            line += 1


def header_lines(entry: Entry, key: str, texts: Iterable[str] = ("",)) -> Iterator[int]:
    """The line of each text below a front matter key. Searching is far cheaper than parsing again."""
    header = f"\n{entry.header}"
    line, counted = entry.header_line - 1, 0
    start = header.find(f"\n{key}:") + 1 or 1
    for text in texts:
        # Not found if it is spelled with escapes; it then gets the line of the one before.
        if (at := header.find(text, start, start + 4096)) >= 0:
            start = at + len(text)
        line += header.count("\n", counted, start)
        counted = start
        yield line


def plain(markdown: str) -> str:
    """The words of one line, without emphasis, backticks and link targets."""
    text = _LINK.sub(lambda link: link[1] or link[2] or "", markdown) if "[" in markdown else markdown
    if "\\" in text or "__" in text:
        return _DECORATION.sub(lambda mark: mark[1] or "", text).strip()
    return text.replace("*", "").replace("`", "").strip()
