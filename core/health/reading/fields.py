"""The types that a page gives to entities' fields: in front matter, tables, lists and sentences."""

import functools
import re
from collections.abc import Iterator

from ...knowledge.hub.meanings import fold, type_key
from ..facts import Field, Reference
from . import labels
from .prose import Prose, header_lines

_TYPES = (
    r"(?:(?:big|small|tiny)?int(?:eger|\d\d?)?|long|float\d*|double|(?:big)?decimal|numeric|number|money|str(?:ing)?|text"
    r"|(?:var)?char|bool(?:ean)?|date(?:time)?|timestamp|uuid|enum|json|bytes|字符串|整数|布尔)(?:\([\d, ]+\))?"
)
_OWN_TYPE = r"\w+<[\w<>, ]+>|\w+\[\w*\]|(?:[A-Z][a-z0-9]+){2,}"
_ITEM = re.compile(
    rf"\n(?:[-*+]|\d+\.) +[*`]*(\w++)[*`]* ?(?:[:：]\** *|[(（]|[-—–] |is an? )"
    rf"[*`]*({_OWN_TYPE}|(?P<standard>(?i:{_TYPES})))[*`]*"
    r"(?=$|[)）,，;；。.（]| [-—–(#])",
    re.M,
)
_IS_OF_TYPE = (
    r"[`*]* ?(?:[:：(（]|(?:field )?(?:is (?:of type |stored as )?(?:an? )?|has (?:the )?type )"
    rf"|(?:字段)?(?:的?类型[是为:：]|是|为)) ?[`*]*(?P<type>{_TYPES})(?![A-Za-z0-9_])"
    r"(?! (?!in\b|and\b|with\b|number of\b)[a-z])"
)
# Each starts with fixed text, which is found fast. What stands before that is looked at only then.
_ENTITY = r"(?P<entity>(?<![A-Za-z0-9_./])[A-Za-z][a-z][A-Za-z0-9_]*|[\u3400-\u9fff]{2,})"
_SENTENCES = [
    (re.compile(before + "$"), re.compile(rest + _IS_OF_TYPE))
    for before, rest in (
        (_ENTITY, r"\.(?P<name>[A-Za-z0-9_]++|[\u3400-\u9fff]{1,8}?)"),
        (_ENTITY + "`?", r"'s `?(?P<name>\w++)"),
        (_ENTITY + "`? ?", r"的 ?`?(?P<name>[A-Za-z_]++|[\u3400-\u9fff]{1,8}?(?=字段|的?类型))"),
        (r"(?P<name>\w+)`?", r" field (?:of|on|in) (?:the )?`?(?P<entity>[A-Z]\w+)"),
    )
]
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
_QUALIFIED = re.compile(r"([^\W\d_a-z]\w*)\.(\w+)")
_TYPE_NAME = re.compile(r"(?:[A-Z][a-z0-9]+){2,}")


def read(prose: Prose, kind: str) -> list[Field]:
    found = [*_from_front_matter(prose), *_from_tables(prose, kind)]
    # The newline in front finds a first item too, and puts each match on its item's line.
    for line, item in prose.find(_ITEM, f"\n{prose.text}"):
        found.append(_placed(prose, kind, line, item[1], item[2], says_field=bool(item["standard"])))
    found += _from_sentences(prose)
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
        entities = table.columns(labels.ENTITY)
        for line, cells in prose.rows(table) if names and types else ():
            name, declared = cells[names[0]], cells[types[0]]
            if entities:
                name = f"{cells[entities[0]]}.{name}"
            if both := _QUALIFIED.fullmatch(name):
                yield _field(line, both[1], both[2], declared, sure=True)
            else:
                yield _placed(prose, kind, line, name, declared, says_field=bool(says_field))


def _from_sentences(prose: Prose) -> Iterator[Field]:
    for before, rest in _SENTENCES:
        for line, match in prose.find(rest):
            if start := before.search(prose.text[max(0, match.start() - 60) : match.start()]):
                said = start.groupdict() | match.groupdict()
                # `order.total` may be any variable, so it counts only if an entity has that name.
                sure = not said["entity"][0].islower()
                yield _field(line, said["entity"], said["name"], said["type"], sure=sure)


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
