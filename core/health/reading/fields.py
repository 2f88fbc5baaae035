"""The types that a page gives to entities' fields: in front matter, tables, lists and sentences."""

import functools
import re
from collections.abc import Iterator

from ...knowledge.hub.meanings import fold, type_key
from ..facts import Field, Reference
from . import labels
from .prose import Prose, header_lines, plain

_TYPES = (
    r"(?:(?:big|small|tiny)?int(?:eger|\d\d?)?|long|float\d*|double|(?:big)?decimal|numeric|number|money|str(?:ing)?|text"
    r"|(?:var)?char|bool(?:ean)?|date(?:time)?|timestamp|uuid|enum|json|bytes|字符串|整数|布尔)(?:\([\d, ]+\))?"
)
_ITEM = re.compile(rf"- (\w+) ?(?:[:：] *|[(（]|[-—–] )({_TYPES})(?:$|[)）,，;；。.（]| [-—–(#])", re.I)
_STATED = re.compile(
    rf"\.(\w+)[`*]* ?(?:[:：(（]|(?:field )?(?:is (?:of type |stored as )?(?:an? )?|has (?:the )?type )"
    rf"|(?:字段)?(?:的?类型[是为:：]|是|为)) ?[`*]*({_TYPES})"
    r"(?![A-Za-z0-9_])(?! (?!in\b|and\b|with\b)[a-z])"
)
_ENTITY_BEFORE = re.compile(r"(?<![A-Za-z0-9_./])[A-Z][a-z]\w*$|(?<=`)[\u3400-\u9fff]+$", re.A)
# A database, a language and an API each have their own word for one type.
_SAME_TYPE = {
    word: usual
    for usual, spellings in {
        "string": "varchar char text 文本",
        "decimal": "numeric bigdecimal",
        "int": "int32 整型",
        "long": "bigint int64 长整型",
        "double": "float64",
        "bool": "布尔值 布尔型",
        "datetime": "timestamp timestamptz localdatetime instant 时间戳",
    }.items()
    for word in spellings.split()
}
_QUALIFIER = re.compile(
    r"(?i)[,，]? ?[(（]?(?:\b(?:required|optional|nullable|not null|unique|primary key|pk)\b(?![\[<])"
    r"|必填|可选|可空|主键)[)）]?|\?$| ?\| ?(?:none|null)$"
)
_TYPE_NAME = re.compile(r"(?:[A-Z][a-z0-9]+){2,}")


def read(prose: Prose, kind: str) -> list[Field]:
    found = [*_from_front_matter(prose), *_from_tables(prose, kind)]
    listing = prose.lines if kind == "entity" else prose.sections(labels.FIELD_SECTION)
    for number, line in listing.items():
        if line.startswith(("- ", "* ", "+ ")) and (item := _ITEM.match(f"- {plain(line[2:])}")):
            found.append(_placed(prose, kind, number, item[1], item[2], says_field=False))
    for line, match in prose.find(_STATED):
        if entity := _ENTITY_BEFORE.search(prose.text[max(0, match.start() - 60) : match.start()]):
            found.append(_field(line, entity[0], match[1], match[2], sure=True))
    return [field for field in found if field.name and field.type_key.strip("-—?")]


def type_names(prose: Prose) -> list[Reference]:
    """The first use of each `CamelCase` name in backticks."""
    spans = prose.entry.outline.code_spans
    first = {
        code: line for code, line in reversed(spans) if "A" <= code[:1] <= "Z" and _TYPE_NAME.fullmatch(code)
    }
    return [Reference(line, code) for code, line in first.items()]


def _from_front_matter(prose: Prose) -> Iterator[Field]:
    entry = prose.entry
    listed = entry.meta.get("fields")
    if isinstance(listed, list):
        pairs = [(each.get("name"), each.get("type")) for each in listed if isinstance(each, dict)]
    else:
        pairs = list(listed.items()) if isinstance(listed, dict) else []
    typed = [
        (name, declared) for name, declared in pairs if isinstance(name, str) and isinstance(declared, str)
    ]
    # The colon keeps a name from being found inside another word.
    spelled = (f"name: {name}" if isinstance(listed, list) else f"{name}:" for name, _ in typed)
    for line, (name, declared) in zip(header_lines(entry, "fields", spelled), typed, strict=True):
        yield _field(line, _subject(entry.title), name, declared, sure=True)


def _from_tables(prose: Prose, kind: str) -> Iterator[Field]:
    for table in prose.tables:
        says_field = table.columns(labels.FIELD)
        names, types = says_field or table.columns(labels.MAYBE_FIELD), table.columns(labels.TYPE)
        if names and types:
            for line, cells in prose.rows(table):
                yield _placed(
                    prose, kind, line, cells[names[0]], cells[types[0]], says_field=bool(says_field)
                )


def _placed(prose: Prose, kind: str, line: int, name: str, declared: str, *, says_field: bool) -> Field:
    """A field of whatever its section is about."""
    heading = prose.heading_at(line)
    if heading and labels.FIELD_SECTION.fullmatch(heading.text):
        says_field, level = True, heading.level
        while heading and heading.level >= level:
            heading = prose.heading_at(heading.line - 1)
    if heading is None or heading.level == 1:
        return _field(line, _subject(prose.entry.title), name, declared, sure=kind == "entity" or says_field)
    return _field(line, _subject(heading.text), name, declared, sure=False)


def _subject(title: str) -> str:
    """`Refund` for `Refund (退款单)`, `Entity: Refund` and `Refund fields`."""
    bare = re.sub(
        r"(?i)^(?:entity|实体) ?[:：] ?| ?(?:\b(?:entity|fields|model|schema)|实体|字段|模型)$", "", title
    )
    both = re.fullmatch(r"(.+?) ?[(（](.+)[)）]", bare)
    if both and both[1].isascii() != both[2].isascii():
        return both[1] if both[1].isascii() else both[2]
    return bare or title


def _field(line: int, entity: str, name: str, declared: str, *, sure: bool) -> Field:
    return Field(line, entity, name, declared, (fold(entity), fold(name)), _type_key(declared), sure)


@functools.lru_cache(maxsize=1024)
def _type_key(declared: str) -> str:
    name, bracket, size = type_key(_QUALIFIER.sub("", declared)).partition("(")
    return _SAME_TYPE.get(name, name) + bracket + size
