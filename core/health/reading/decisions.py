"""What a decision is about, the figures that it fixes, and whether it still holds."""

import re

from ...knowledge.hub import meanings
from ..facts import Decision, Figure, Reference
from .prose import Prose, header_lines, plain, words

_STATUS_WORDS = {"已取代": "superseded", "被取代": "superseded", "已被": "superseded", "已替代": "superseded"}
_STATUS_WORDS |= {
    "replaced": "superseded",
    "已废弃": "deprecated",
    "废弃": "deprecated",
    "已归档": "archived",
}
_STATUS_WORDS |= {"已拒绝": "rejected", "草稿": "draft", "提议": "proposed"}
_STATUS_LINE = re.compile(r"(?im)^[-*# ]*(?:status|状态)\**(?:[:：]|[ \t]*\n)[\s*]{0,20}(.+)")
_SUPERSEDED_BY = re.compile(r"(?im)^[->*_ ]*(?:superseded by|已?被)(.{1,200})")
_SUPERSEDES = re.compile(
    r"(?im)^[->*_ ]*(?:(?:this )?(?:decision |adr )?supersedes|(?:本决策)?取代了?)(.{1,200})"
)
_CITATION = re.compile(r"(?:ADR[- ]?|decision-)(\d{1,4})(?![\w.-]*\.md|\d)")
_TARGET = re.compile(r"\]\(([^)#\s]+)|\[\[([^\]|#]+)|((?:ADR[- ]?|decision-)\d{1,4})")
_NUMBERING = re.compile(r"(?i)^(?:(?:adr|decision|决策)[- ]?\d*|\d{1,4}(?=[.:：、-])|0\d+)[.:：、 -]+")
_FILLERS = words(
    "a, an, the, of, for, on, to, is, new, old, revised, updated, revisited, again, policy, v2, v3, decision"
)
_RULING = words("decision, decision outcome, outcome, summary, 决策, 决定, 结论, 决策内容")
_BACKGROUND = re.compile(
    r"(?i)origin|related|history|context|background|alternative|option|consequence|reason|why|status|背景|备选|方案|影响|历史|原因"
)
_SENTENCE_END = re.compile(r"[。；;!！]|\.(?:\s|$)")


def status(prose: Prose, kind: str) -> str:
    stated = prose.entry.field("status")
    if not stated and kind == "decision":
        stated = next((plain(match[1]) for _, match in prose.find(_STATUS_LINE)), "")
    stated = stated.lower()
    known = (meaning for word, meaning in _STATUS_WORDS.items() if stated.startswith(word))
    return next(known, re.split(r"\W", stated, maxsplit=1)[0])


def successors(prose: Prose, kind: str) -> list[str]:
    named = [*prose.entry.items("superseded_by"), *prose.entry.items("superseded-by")]
    if kind == "decision":
        stated = (match[1] for _, match in prose.find(_STATUS_LINE))
        lines = [
            line for line in (prose.entry.field("status"), *stated) if re.search("(?i)superseded by|被", line)
        ]
        named += _targets(
            lines + [match[1] for _, match in prose.find(_SUPERSEDED_BY) if _replaces(match[0])]
        )
    return named


def predecessors(prose: Prose, kind: str) -> list[str]:
    lines = [match[1] for _, match in prose.find(_SUPERSEDES)] if kind == "decision" else []
    return prose.entry.items("supersedes") + _targets(lines)


def citations(prose: Prose) -> list[Reference]:
    if "ADR" not in prose.text and "decision-" not in prose.text:
        return []
    return [Reference(line, match[0]) for line, match in prose.find(_CITATION)]


def read(prose: Prose) -> Decision:
    title = _NUMBERING.sub("", prose.entry.title)
    topic = _topic(prose.entry.field("subject") or title)
    sections = {number: prose.heading_at(number) for number, line in prose.lines.items() if line.strip()}
    ruling = [number for number, heading in sections.items() if heading and heading.text.lower() in _RULING]
    numbers = ruling or [
        number
        for number, heading in sections.items()
        if not (heading and heading.level > 1 and _BACKGROUND.search(heading.text))
    ]
    lines = [(number, plain(prose.lines[number])) for number in numbers]
    lines = [(number, _NUMBERING.sub("", line.lstrip("# "))) for number, line in lines]
    if prose.entry.field("summary"):
        lines.insert(0, (next(header_lines(prose.entry, "summary")), prose.entry.field("summary")))
    # The title comes last, so that a finding points at the sentence where there is one.
    headings = {heading.line for heading in prose.headings}
    lines.sort(key=lambda line: line[0] in headings)
    figures = [
        Figure(number, dimension, value, written, _claim(sentence, topic))
        for number, line in lines
        for sentence in _SENTENCE_END.split(line)
        for dimension, values in meanings.figures(sentence).items()
        for value, written in values.items()
    ]
    return Decision(" ".join(sorted(set(topic))), figures)


def _topic(title: str) -> list[str]:
    """A title's words, without its quantities: `Refund window of 14 days` is about the refund window."""
    bare = meanings.without_quantities(title)
    bare = re.sub(r"调整为?|修订版?|更新|变更|改为|[的为新]", "", bare)
    return [
        word.removesuffix("s") for word in re.findall(r"[a-z0-9]+|[^\W\da-z_]+", bare) if word not in _FILLERS
    ]


def _claim(sentence: str, topic: list[str]) -> str:
    """Two decisions with other titles are on one subject if they say the same sentence about it."""
    key = meanings.wording_key(meanings.without_quantities(sentence))
    first = topic[0] if topic else ""
    lead = first if first.isascii() else first[:2]
    return f"{lead} {key}" if lead and lead in key and len(key) > len(lead) + 3 else ""


def _replaces(line: str) -> bool:
    return re.search(r"(?i)superseded|取代|替代", line) is not None


def _targets(lines: list[str]) -> list[str]:
    return ["".join(found) for line in lines for found in _TARGET.findall(line)]
