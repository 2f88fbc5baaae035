"""What a Markdown text holds, each thing with its line: headings, links, anchors and code."""

import html
import re
import unicodedata
from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

import pyromark

_OPTIONS = (
    pyromark.Options.ENABLE_TABLES
    | pyromark.Options.ENABLE_FOOTNOTES
    | pyromark.Options.ENABLE_STRIKETHROUGH
    | pyromark.Options.ENABLE_WIKILINKS
)
_PARSER = pyromark.Markdown(options=_OPTIONS)
_HTML_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.S)
_HTML_TAG = re.compile(r"<[a-zA-Z][^<>]*>")
_HTML_ATTRIBUTE = re.compile(r"""\s(href|src|id|name)\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s"'>]+))""", re.I)
_NOT_A_WORD = re.compile(r"[^a-z0-9_\u4e00-\u9fff -]")
_KEPT_IN_ANCHORS = ("L", "M", "Nd", "Nl", "Pc")


class Heading(NamedTuple):
    level: int
    text: str
    line: int


class Link(NamedTuple):
    kind: Literal["link", "image", "wiki"]
    target: str  # as written: not percent-decoded, and with its #fragment
    line: int


class Outline(NamedTuple):
    headings: list[Heading]
    links: list[Link]
    html_ids: list[str]
    code_blocks: list[tuple[int, int]]  # the first and last line of each
    code_spans: list[tuple[str, int]]  # `inline code`, with its line

    def anchors(self) -> set[str]:
        """Every fragment that reaches a place in the page on GitHub."""
        return {*heading_anchors(self.headings), *self.html_ids}


def outline(text: str, first_line: int = 1) -> Outline:
    """One pass over `text`. Nothing inside code counts as a link or a heading."""
    found = Outline([], [], [], [], [])
    data = text.encode()
    line, counted = first_line, 0
    heading: list[str] | None = None
    level = heading_line = 0
    events: Any = _PARSER.events_with_range(text, merge_text=True)
    for event, span in events:
        if type(event) is str:
            if heading is not None and event == "SoftBreak":
                heading.append(" ")
            continue
        [(name, value)] = event.items()
        if name == "Text":
            if heading is not None:
                heading.append(value)
            continue
        if name == "End":
            if heading is not None and type(value) is dict and "Heading" in value:
                found.headings.append(Heading(level, "".join(heading).strip(), heading_line))
                heading = None
            continue
        if name == "Start":
            if type(value) is dict:
                [(name, value)] = value.items()
            elif value != "HtmlBlock":
                continue
            else:
                name, value = "InlineHtml", event
        start = span["start"]
        line += data.count(b"\n", counted, start) if start >= counted else -data.count(b"\n", start, counted)
        counted = start
        if name == "Link" or name == "Image":
            if value["link_type"] != "Email":
                kind = "wiki" if type(value["link_type"]) is dict else "link" if name == "Link" else "image"
                found.links.append(Link(kind, value["dest_url"], line))
        elif name == "Code":
            found.code_spans.append((value, line))
            if heading is not None:
                heading.append(value)
        elif name == "Heading":
            heading, level, heading_line = [], int(value["level"][1]), line
        elif name == "CodeBlock":
            found.code_blocks.append((line, line + data.count(b"\n", start, span["end"] - 1)))
        elif name == "InlineHtml":
            _read_html(data[start : span["end"]].decode(), line, found)
    return found


def slug(heading: str) -> str:
    """A heading's anchor as GitHub spells it, before repeats are numbered."""
    return _NOT_A_WORD.sub(_kept, heading.lower()).replace(" ", "-")


def heading_anchors(headings: list[Heading]) -> Iterator[str]:
    repeats: dict[str, int] = {}
    for heading in headings:
        anchor = base = slug(heading.text)
        while anchor in repeats:
            repeats[base] += 1
            anchor = f"{base}-{repeats[base]}"
        repeats[anchor] = 0
        yield anchor


def _kept(character: re.Match[str]) -> str:
    return character[0] if unicodedata.category(character[0]).startswith(_KEPT_IN_ANCHORS) else ""


def _read_html(source: str, line: int, found: Outline) -> None:
    source = _HTML_COMMENT.sub(lambda comment: "\n" * comment[0].count("\n"), source)
    counted = 0
    for tag in _HTML_TAG.finditer(source):
        line += source.count("\n", counted, tag.start())
        counted = tag.start()
        for name, *spellings in _HTML_ATTRIBUTE.findall(tag[0]):
            value = html.unescape("".join(spellings))
            if name.lower() in ("id", "name"):
                found.html_ids.append(value)
            else:
                found.links.append(Link("link" if name.lower() == "href" else "image", value, line))
