"""The terms that a page defines, in the shapes that glossaries really come in."""

import re
from collections.abc import Iterator

from ...knowledge.hub.meanings import is_chinese
from ..facts import Gloss, Term
from . import labels
from .prose import Prose, Table, header_lines, plain

_GLOSSARY = re.compile(
    r"glossar|terminolog|vocabular|ubiquitous.language|word.?list|^(?:(?:key|domain|business) )?(?:terms|definitions)\b"
    r"(?! (?:of|and) )|术语|词汇|名词解释|用词|用语",
    re.I,
)
_PAIR = re.compile(
    r"([^()（）/|]{1,60}?) ?(?:[(（]([^()（）]{1,60})[)）]|(?:[/|=→]|->) ?([^()（）/|]{1,60}))"
)
_LABELLED = re.compile(r"(?:(?:[-*+]|\d+\.) +)?([^:：]{1,130}?) ?(?:[:：]|\s[—–=→-]\s|——) *(.*)")
# What follows a name may start with its translation, as in `仓库：Warehouse，存放货物的地方`.
_TRANSLATION = re.compile(
    r"([\u3400-\u9fff]{2,4}|(?!An? |The )[A-Z][a-z]+(?: [A-Za-z]+)?)(?:$|[，,:：] ?| [—–-] )"
)
_ITEM = re.compile(r"[-*+] |\d+\. |\*\*")
_QUOTED = r"[\"“「'‘]([^\"“”「」'‘’]{1,40})[\"”」'’]"
# The end of a definition, as in: A stock keeping unit (do not use "item code").
_AVOID_CLAUSE = re.compile(
    rf"(?:^|[.,;(—。，；（]) ?(?:{labels.AVOID.pattern})(?: ?[:：]([^.。()（）]+)| ?((?:{_QUOTED}(?:[,、或和/ ]|or)*)+))",
    re.I,
)
_UNQUOTED_VARIANT = re.compile(
    r"(\b(?:avoid|(?:do not|don't|never) (?:use|say|write)) )[`*]+([^`*]{1,40})[`*]+"
    r"|((?:不要|勿)(?:写成|写作|称为|叫做))(\w{2,8})(?!\w)",
    re.I,
)
_RULE = re.compile(
    rf"(?:use|say|write|prefer|使用|用|写作) ?{_QUOTED}[,，;； (（]*"
    rf"(?:instead of|rather than|over|而不是|而非|{labels.AVOID.pattern}) ?{_QUOTED}",
    re.I,
)
_SEPARATORS = re.compile(r"[,，、;；/或]| or |<br ?/?>")
_NO_VARIANTS = ("none", "true", "false", "yes", "no")
_ENGLISH_GLOSS = re.compile(r"\(([A-Z][a-z]+(?:[ -]?[A-Za-z][a-z]+){0,2})[)）]")
_CHINESE_GLOSS = re.compile(r"\(([\u3400-\u9fff]{2,6})[)）]")
_CHINESE_END = re.compile(r"(\*\*)?([\u3400-\u9fff]+)\** ?$")
_ENGLISH_END = re.compile(r"(\*\*)?([A-Za-z]+(?: [A-Za-z]+){0,2})\** ?$")


def read(prose: Prose, kind: str) -> list[Term]:
    entry = prose.entry
    is_glossary = bool(_GLOSSARY.search(entry.title) or _GLOSSARY.search(entry.name.rpartition("/")[2]))
    listed = prose.lines if is_glossary else prose.sections(_GLOSSARY)
    found = list(_from_front_matter(prose))
    for table in prose.tables:
        found += _from_table(prose, table, in_glossary=kind == "term" or table.line in listed)
    declared = any(key in entry.meta for key in ("cn", "zh", "en"))
    if kind == "term" and (declared or not (is_glossary or found)):
        found.append(_of_whole_page(prose))
    elif listed:
        found += _from_list(prose, listed)
    elif declared or "discouraged" in entry.meta:
        found.append(_declared(prose))
    return [_with_avoid_clause(term) for term in found if term.name]


def glosses(prose: Prose) -> list[Gloss]:
    if prose.text.isascii():
        return []
    # A pattern that starts with one fixed character is found several times faster.
    text, found = prose.text.replace("（", "("), []
    for bracket, ending in ((_ENGLISH_GLOSS, _CHINESE_END), (_CHINESE_GLOSS, _ENGLISH_END)):
        for line, match in prose.find(bracket, text):
            if before := ending.search(text[max(0, match.start() - 40) : match.start()]):
                found.append(Gloss(line, before[2], match[1], bold=bool(before[1])))
    return found


def _from_front_matter(prose: Prose) -> Iterator[Term]:
    for key in sorted(prose.entry.meta.keys() & {"terms", "glossary", "glossary_terms"}):
        listed = prose.entry.meta[key]
        rows = (
            [each for each in listed if isinstance(each, dict) and each] if isinstance(listed, list) else []
        )
        starts = (f"{next(iter(row))}:" for row in rows)
        for line, row in zip(header_lines(prose.entry, key, starts), rows, strict=True):
            term = Term(line, line)
            for label, value in row.items():
                for text in value if isinstance(value, list) else [value]:
                    _take_labelled(term, label, text if isinstance(text, str) else "")
            yield term


def _from_table(prose: Prose, table: Table, in_glossary: bool) -> Iterator[Term]:
    if table.columns(labels.NAME) and (in_glossary or _lists_terms(table)):
        for line, cells in prose.rows(table):
            term = Term(line, line)
            for label, cell in zip(table.header, cells, strict=False):
                _take_labelled(term, label, cell)
            yield term


def _lists_terms(table: Table) -> bool:
    if table.columns(labels.TYPE):  # a table of fields may name each in two languages too
        return False
    return bool(
        (table.columns(labels.LANGUAGE) and len(table.columns(labels.NAME)) > 1)
        or (table.columns(labels.TERM) and table.columns(labels.DEFINITION))
        or (table.columns(labels.PREFERRED) and table.columns(labels.AVOID))
    )


def _declared(prose: Prose) -> Term:
    entry = prose.entry
    key = next((key for key in ("en", "cn", "zh", "title") if key in entry.meta), None)
    line = next(header_lines(entry, key)) if key else next((heading.line for heading in prose.headings), 1)
    term = Term(line, line, entry.field("cn") or entry.field("zh"), entry.field("en"))
    for label in entry.meta:
        for text in () if label == "description" else entry.items(label):
            _take_labelled(term, label, text)
    _name(term, entry.title)
    return term


def _of_whole_page(prose: Prose) -> Term:
    term = _declared(prose)
    for number, line in prose.lines.items():
        heading = prose.heading_at(number)
        if heading and labels.AVOID.fullmatch(heading.text) and _ITEM.match(line):
            term.discouraged += _variants(plain(line[2:]))
        elif not (heading and labels.ASIDE.fullmatch(heading.text)):
            _take_line(term, line)
        term.last_line = number
    return term


def _from_list(prose: Prose, lines: dict[int, str]) -> list[Term]:
    """Terms as list items (`- **退款** (Refund): …`), as a definition list, or as headings with a paragraph each."""
    found: list[Term] = []
    headings = {heading.line: heading for heading in prose.headings}
    current: Term | None = None
    for number, line in lines.items():
        labelled = _LABELLED.fullmatch(_words(line)) if _ITEM.match(line) else None
        explaining = current and current.definition and current.line in headings
        if heading := headings.get(number):
            is_term = heading.level > 1 and len(heading.text) > 1 and _is_term(heading.text)
            current = _named(number, heading.text) if is_term and not _GLOSSARY.search(heading.text) else None
        elif rule := _RULE.match(plain(line.replace("`", '"')).lstrip("-+ ")):
            current = _named(number, rule[1])
            current.discouraged = [rule[2]]
        elif labelled and _is_term(labelled[1]) and (not explaining or len(_split_pair(labelled[1])) == 2):
            current = _named(number, labelled[1], labelled[2])
        elif line.strip() and lines.get(number + 1, "").startswith(": ") and not line.startswith(": "):
            current = _named(number, plain(line))
        elif current:
            _take_line(current, line.removeprefix(": "))
            current.last_line = number
        if current and current.line == number:
            found.append(current)
    return found


def _named(line: int, name: str, definition: str = "") -> Term:
    term = Term(line, line, definition=definition)
    _name(term, name)
    lead = _TRANSLATION.match(definition)
    if lead and not (term.cn and term.en) and is_chinese(lead[1]) != is_chinese(name):
        _name(term, lead[1])
        term.definition = definition[lead.end() :]
    return term


def _is_term(label: str) -> bool:
    return not any(
        known.fullmatch(label) for known in (labels.LANGUAGE, labels.DEFINITION, labels.AVOID, labels.ASIDE)
    )


def _take_labelled(term: Term, label: str, text: str) -> bool:
    """Whether the label, a column's or a key's or a line's, is one that says something of a term."""
    label = label.replace("_", " ")
    if labels.AVOID.fullmatch(label):
        term.discouraged += _variants(text)
    elif labels.NAME.fullmatch(label):
        _name(term, text)
    elif labels.DEFINITION.fullmatch(label):
        term.definition = term.definition or text
    else:
        return False
    return True


def _words(line: str) -> str:
    """Plain text, with quotes around a word to avoid, however it was set off."""
    return plain(_UNQUOTED_VARIANT.sub(r'\1\3"\2\4"', line))


def _take_line(term: Term, line: str) -> None:
    text = _words(line).lstrip("> ")
    if not text or text.startswith(("#", "<", "|", "===", "---")):
        return
    labelled = _LABELLED.fullmatch(text)
    if labelled and labels.DEFINITION.fullmatch(labelled[1]):
        term.definition = labelled[2]
    elif labelled and (_take_labelled(term, *labelled.groups()) or labels.ASIDE.fullmatch(labelled[1])):
        return
    elif term.definition:
        term.discouraged += _avoided(_AVOID_CLAUSE.search(text))
    else:
        names = _split_pair(labelled[1] if labelled else text)
        if {term.cn, term.en} & set(names):  # the line repeats the name, perhaps with its translation
            for name in names:
                _name(term, name)
            text = labelled[2] if labelled else ""
        term.definition = text


def _with_avoid_clause(term: Term) -> Term:
    if clause := _AVOID_CLAUSE.search(term.definition):
        term.definition = term.definition[: clause.start()].strip()
        term.discouraged += _avoided(clause)
    return term


def _avoided(clause: re.Match[str] | None) -> list[str]:
    if clause is None:
        return []
    return _variants(clause[1] or ",".join(re.findall(_QUOTED, clause[2])))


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
    without_remarks = re.sub(r"(?i)\bn/a\b|[(（][^()（）]*[)）]", "", text)
    found = (word.strip(" .。\"'“”「」~❌") for word in _SEPARATORS.split(without_remarks))
    return [
        word
        for word in found
        if len(word) > 1 and any(map(str.isalpha, word)) and word.lower() not in _NO_VARIANTS
    ]
