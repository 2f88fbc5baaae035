"""What a decision is about, the figures that it fixes, and whether it still holds."""

import re

from ...knowledge.hub import meanings
from ...knowledge.words import singular
from ..facts import Decision, Figure, Reference
from .prose import Prose, header_lines, plain

_STATUSES = {
    "superseded": re.compile("replaced|superceded|已?被|已?(?:取代|替代)"),
    "deprecated": re.compile("已?(?:废弃|弃用|作废|废止|过时|失效)"),
    "archived": re.compile("已?归档"),
    "rejected": re.compile("withdrawn|declined|已?(?:拒绝|否决|撤回)"),
    "draft": re.compile("草稿|草案"),
    "proposed": re.compile("已?提议|提案|待定"),
}
_STATUS_LINE = re.compile(r"(?im)^[-*#>| ]*(?:status|状态)\** ?(?:[:：|]|[ \t]*\n)[\s*]{0,20}(.+)")
_SUPERSEDED_BY = re.compile(
    r"(?im)^[->*_ ]*(?:(?:this (?:decision|adr) (?:is|was|has been) )?superseded\** by|(?:本决策)?已?被)(.{1,200})"
)
_SUPERSEDES = re.compile(
    r"(?im)^[->*_ ]*(?:(?:this )?(?:decision |adr )?(?:supersedes|replaces)|(?:本决策)?(?:取代|替代)了?)(.{1,200})"
)
_DECISION_NAME = r"(?:ADR ?|adr-|[Dd]ecision[- ]#?|决策 ?|[A-Z]{1,5}-)\d{1,4}"
_CITATION = re.compile(rf"(?<![A-Za-z]){_DECISION_NAME}(?![\w.-]*\.md|\d)")
_ID_LIKE = re.compile(r"-(?=\d)(?:(?<=[A-Z]-)|(?<=adr-))")
_SLUG = re.compile(r"\w+(?:-\w+)+")
_TARGET = re.compile(rf"\]\(([^)#\s]+)|\[\[([^\]|#]+)|({_DECISION_NAME})")
_NUMBERING = re.compile(r"(?i)^(?:(?:adr|decision|决策)[- ]?\d*|\d{1,4}(?=[.:：、-])|0\d+)[.:：、 -]+")
# Words of a title that say what was done to the subject, or that it has a limit, and not which subject it is.
_FILLERS = frozenset(
    """a an the of for on to is at new old revised updated revisited again v2 v3 decision policy rule strategy
    set change update revise adjust extend shorten increase reduce raise lower extended shorter longer
    max maximum limit cap count number window period deadline""".split()
)
_CHINESE_FILLERS = re.compile(
    r"调整为?|修订版?|更新|变更|修改|改为|延长|缩短|提高|降低|关于|[的为新至]"
    r"|策略|规则|政策|最大|上限|限制|次数|期限|时限|(?<=超时)时间|窗口期?"
)
_RULING = re.compile(r"(?i)(?:decision(?: outcome)?|outcome|summary|决策(?:内容|结果)?|决定|结论)$")
_NUMERAL = re.compile(
    r"[\d一二两三四五六七八九十百]|\b(?:one|two|three|four|five|six|seven|eight|nine|ten)\b", re.I
)
_BACKGROUND = re.compile(
    r"(?i).*(?:origin|related|history|context|background|alternative|option|consequence|reason|why|status"
    r"|背景|备选|候选|其他方案|影响|历史|原因)"
)
_SENTENCE_END = re.compile(r"[。；;!！]|\.(?:\s|$)")


def status(prose: Prose, kind: str) -> str:
    stated = prose.entry.field("status")
    if not stated and kind == "decision":
        stated = next((plain(match[1]) for _, match in prose.find(_STATUS_LINE)), "")
    stated = re.sub(r"^\W+", "", stated.lower())
    known = (meaning for meaning, pattern in _STATUSES.items() if pattern.match(stated))
    return next(known, re.split(r"\W", stated, maxsplit=1)[0])


def successors(prose: Prose, kind: str) -> list[str]:
    named = [
        each for key in ("superseded_by", "superseded-by", "replaced_by") for each in prose.entry.items(key)
    ]
    if kind == "decision":
        stated = (match[1] for _, match in prose.find(_STATUS_LINE))
        lines = [
            line
            for line in (prose.entry.field("status"), *stated)
            if re.search("(?i)(?:superseded|replaced) by|被", line)
        ]
        named += _targets(
            lines + [match[1] for _, match in prose.find(_SUPERSEDED_BY) if _replaces(match[0])]
        )
    return named


def predecessors(prose: Prose, kind: str) -> list[str]:
    lines = [match[1] for _, match in prose.find(_SUPERSEDES)] if kind == "decision" else []
    return prose.entry.items("supersedes") + _targets(lines)


def citations(prose: Prose) -> list[Reference]:
    found = [Reference(line, code) for code, line in prose.entry.outline.code_spans if _SLUG.fullmatch(code)]
    if "ADR" in prose.text or "ecision" in prose.text or "决策" in prose.text or _ID_LIKE.search(prose.text):
        found += (Reference(line, match[0]) for line, match in prose.find(_CITATION))
    return found


def read(prose: Prose) -> Decision:
    title = _NUMBERING.sub("", prose.entry.title)
    topic = _topic(prose.entry.field("subject") or prose.entry.field("topic") or title)
    lines = [
        (number, _NUMBERING.sub("", plain(line).lstrip("# "))) for number, line in _ruling(prose).items()
    ]
    if prose.entry.field("summary"):
        lines.insert(0, (next(header_lines(prose.entry, "summary")), prose.entry.field("summary")))
    # The title comes last, so that a finding points at the sentence where there is one.
    headings = {heading.line for heading in prose.headings}
    lines.sort(key=lambda line: line[0] in headings)
    figures = [
        Figure(number, dimension, value, written, _claim(sentence, topic))
        for number, line in lines
        if _NUMERAL.search(line)
        for sentence in _SENTENCE_END.split(line)
        for dimension, values in meanings.figures(sentence).items()
        for value, written in values.items()
    ]
    return Decision(" ".join(sorted(set(topic))), figures)


def _ruling(prose: Prose) -> dict[int, str]:
    """The lines that say what was decided: the section for it, or else all but the background."""
    background = prose.sections(_BACKGROUND, top_level=2)
    lines = prose.sections(_RULING) or prose.lines
    return {number: line for number, line in lines.items() if line and number not in background}


def _topic(title: str) -> list[str]:
    """A title's words, without its quantities: `Refund window of 14 days` is about the refund window."""
    bare = _CHINESE_FILLERS.sub("", meanings.without_quantities(title))
    found = re.findall(r"[a-z0-9]+|[^\W\da-z_]+", bare)
    stems = (singular(word.removesuffix("ing") if len(word) > 6 else word) for word in found)
    return [stem for stem in stems if stem not in _FILLERS]


def _claim(sentence: str, topic: list[str]) -> str:
    """Two decisions with other titles are on one subject if they say the same sentence about it."""
    key = meanings.wording_key(meanings.without_quantities(sentence))
    first = topic[0] if topic else ""
    lead = first if first.isascii() else first[:2]
    return f"{lead} {key}" if lead and lead in key and len(key) > len(lead) + 3 else ""


def _replaces(line: str) -> bool:
    return re.search(r"(?i)superseded|replaced|取代|替代", line) is not None


def _targets(lines: list[str]) -> list[str]:
    return ["".join(found) for line in lines for found in _TARGET.findall(line)]
