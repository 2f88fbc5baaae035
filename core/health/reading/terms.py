"""The terms that a page defines, in the shapes that glossaries really come in."""

import re
from collections.abc import Iterator

from ...knowledge.hub.meanings import is_chinese
from ..facts import Gloss, Term
from .prose import Prose, header_lines, plain, words

_CHINESE = words("cn, zh, chinese, 中文, 中文名, 中文名称, 中文术语, 中文翻译, 译名")
_ENGLISH = words("en, english, 英文, 英文名, 英文名称, 英文术语, 英语")
_NAME = words("term, terms, name, word, 术语, 名词, 名称, 词汇, 词条")
_DEFINITION = words("definition, meaning, description, 定义, 含义, 释义, 解释, 说明, 描述")
_AVOID = words(
    "discouraged, discouraged variants, avoid, do not use, don't use, not, deprecated, forbidden, "
    "不推荐, 不推荐用法, 不要用, 不要使用, 避免, 避免使用, 禁用, 禁用词, 弃用"
)
_GLOSSARY = re.compile(r"glossar|terminolog|vocabular|(?:^|/)terms(?:\.md|/|$)|术语|词汇|名词解释", re.I)
_PAIR = re.compile(r"([^()（）/|]{1,60}?) ?(?:[(（]([^()（）]{1,60})[)）]|[/|] ?([^()（）/|]{1,60}))")
_LABELLED = re.compile(r"(?:[-*+] +)?([^:：]{1,130}?) ?(?:[:：]|\s[—–-]\s|——) *(.*)")
_SEPARATORS = re.compile(r"[,，、;；/]")
_GLOSS = re.compile(r"[（(]([A-Z][a-z]+(?:[ -]?[A-Za-z][a-z]+){0,2})[)）]")
_CHINESE_END = re.compile(r"([\u3400-\u9fff]+)\** ?$")
_NOT_TERMS = words(
    "origin, related, see also, example, examples, note, notes, usage, history, sources, overview, introduction, "
    "owner, status, source, scope, 参见, 示例, 例子, 备注, 注意, 用法, 来源, 概述, 相关"
)


def read(prose: Prose, kind: str) -> list[Term]:
    entry = prose.entry
    lists_terms = bool(_GLOSSARY.search(entry.title) or _GLOSSARY.search(entry.name.rpartition("/")[2]))
    found = list(_from_tables(prose, in_glossary=lists_terms or kind == "term"))
    declared = any(key in entry.meta for key in ("cn", "zh", "en"))
    if kind == "term" and (declared or not (lists_terms or found)):
        found.append(_of_whole_page(prose))
    elif lists_terms:
        found += _from_list(prose)
    elif declared or "discouraged" in entry.meta:
        found.append(_declared(prose))
    return [term for term in found if term.name]


def glosses(prose: Prose) -> list[Gloss]:
    found = []
    for line, match in () if prose.text.isascii() else prose.find(_GLOSS):
        if before := _CHINESE_END.search(prose.text[max(0, match.start() - 16) : match.start()]):
            found.append(Gloss(line, before[1], match[1]))
    return found


def _from_tables(prose: Prose, in_glossary: bool) -> Iterator[Term]:
    for table in prose.tables:
        named = [
            column for names in (_NAME, _CHINESE, _ENGLISH) if (column := table.column(names)) is not None
        ]
        definition, avoid = table.column(_DEFINITION), table.column(_AVOID)
        says_term = "term" in table.header or "术语" in table.header
        if len(named) < 2 and not (named and (in_glossary or (says_term and avoid is not None))):
            continue
        for line, cells in prose.rows(table):
            term = Term(line, definition="" if definition is None else cells[definition])
            for column in named:
                _name(term, cells[column])
            term.discouraged = [] if avoid is None else _variants(cells[avoid])
            yield term


def _declared(prose: Prose) -> Term:
    entry = prose.entry
    key = next((key for key in ("en", "cn", "zh", "title") if key in entry.meta), None)
    line = next(header_lines(entry, key)) if key else next((heading.line for heading in prose.headings), 1)
    term = Term(line, entry.field("cn") or entry.field("zh"), entry.field("en"), entry.field("definition"))
    for key in entry.meta.keys() & _AVOID:
        term.discouraged = sorted(
            {*term.discouraged, *(word for each in entry.items(key) for word in _variants(each))}
        )
    _name(term, entry.title)
    return term


def _of_whole_page(prose: Prose) -> Term:
    term = _declared(prose)
    for number, line in prose.lines.items():
        heading = prose.heading_at(number)
        if not (heading and heading.text.lower() in _NOT_TERMS):
            _take_line(term, number, line)
    return term


def _from_list(prose: Prose) -> list[Term]:
    """Terms as list items (`- **退款** (Refund): …`), or as headings with a paragraph each."""
    found: list[Term] = []
    headings = {heading.line: heading for heading in prose.headings}
    current: Term | None = None
    for number, line in prose.lines.items():
        labelled = _LABELLED.fullmatch(plain(line)) if line.startswith(("- ", "* ", "+ ", "**")) else None
        if heading := headings.get(number):
            is_term = heading.level > 1 and len(heading.text) > 1 and heading.text.lower() not in _NOT_TERMS
            current = Term(number) if is_term else None
            if current:
                _name(current, heading.text)
                found.append(current)
        elif (
            labelled
            and not (current and current.definition and current.line in headings)
            and _is_term(labelled[1])
        ):
            current = Term(number, definition=labelled[2])
            _name(current, labelled[1])
            found.append(current)
        elif current:
            _take_line(current, number, line)
    return found


def _is_term(label: str) -> bool:
    return all(label.lower() not in known for known in (_CHINESE, _ENGLISH, _DEFINITION, _AVOID, _NOT_TERMS))


def _take_line(term: Term, number: int, line: str) -> None:
    text = plain(line)
    if not text or text.startswith(("#", "<", "|", "===", "---")):
        return
    labelled = _LABELLED.fullmatch(text)
    label = labelled[1].lower() if labelled else ""
    if labelled and label in _AVOID:
        term.discouraged = [*term.discouraged, *_variants(labelled[2])]
    elif labelled and (label in _CHINESE or label in _ENGLISH):
        _name(term, labelled[2])
    elif labelled and label in _DEFINITION:
        term.definition = labelled[2]
    elif not term.definition and label not in _NOT_TERMS:
        names = _split_pair(labelled[1] if labelled else text)
        if {term.cn, term.en} & set(names):  # the line repeats the name, perhaps with its translation
            for name in names:
                _name(term, name)
            text = labelled[2] if labelled else ""
        term.definition = text


def _name(term: Term, text: str) -> None:
    """Fill in whichever of the term's two names is still missing."""
    for name in _split_pair(text):
        if is_chinese(name):
            term.cn = term.cn or name
        elif any(map(str.isalpha, name)):
            term.en = term.en or name


def _split_pair(text: str) -> list[str]:
    pair = _PAIR.fullmatch(text.strip())
    if pair and is_chinese(pair[1]) != is_chinese(pair[2] or pair[3]):
        return [pair[1].strip(), (pair[2] or pair[3]).strip()]
    spaced = re.fullmatch(r"([\u3400-\u9fff]+) ([A-Za-z][A-Za-z -]*)", text.strip())
    return list(spaced.groups()) if spaced else [text.strip()]


def _variants(text: str) -> list[str]:
    found = (word.strip(" .。\"'“”「」~") for word in _SEPARATORS.split(text.replace("N/A", "")))
    return [
        word for word in found if len(word) > 1 and any(map(str.isalpha, word)) and word.lower() != "none"
    ]
