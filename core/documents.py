"""Typed documents. One msgspec model gives a file format its reader, its errors and its JSON Schema."""

import functools
import re
import unicodedata
from pathlib import Path
from typing import Any
lazy import difflib
lazy from typing import Annotated

import msgspec
from msgspec import inspect as shapes

from . import files, yamlio
from .errors import StewardError
from .text import count
from .yamlio import Location

_TRUTH = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
# One word may stand for a list of one. With a separator in it, it could as well be several.
_SEVERAL = re.compile(r"[\s,;，、]|^-|^$")
_FENCE = re.compile(r"\A(\s*)```\w* *(\n.*)\n```\s*\Z", re.DOTALL)
# How JSON, but not YAML, may spell an emoji.
_SURROGATE_PAIR = re.compile(r"\\\\|(\\u[dD][89abAB][0-9a-fA-F]{2}\\u[dD][c-fC-F][0-9a-fA-F]{2})")
_PLAIN_WORDS = {"`object`": "a mapping", "`array`": "a list", "`str`": "text", "`null`": "nothing"}
_PLAIN_WORDS |= {"`int`": "a whole number", "`float`": "a number", "`bool`": "true or false"}


class Document(msgspec.Struct, forbid_unknown_fields=True):
    """Base of models that people write: an unknown key is an error that suggests the right one."""


class FieldError(StewardError):
    """A value that its model does not allow."""

    def __init__(self, location: Location, problem: str, hint: str = "", source: str = "") -> None:
        field = "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in location)
        super().__init__(": ".join(filter(None, (source, field.lstrip("."), problem))), hint)
        self.location = location
        self.problem = problem


def load[T](path: Path, model: type[T]) -> T:
    return parse(files.read_text(path), str(path), model)


def parse[T](text: str, name: str, model: type[T]) -> T:
    """Read YAML or JSON as `model`. The model, not YAML, decides whether `1.0` or `no` is text."""
    text = as_meant(text)
    # YAML reads JSON too, and finds duplicate keys in it.
    data = yamlio.parse(text, name, scalars_as_text=True)
    try:
        return convert({} if data is None else data, model)
    except FieldError as error:
        source = f"{name}:{yamlio.line_of(text, error.location)}"
        raise FieldError(error.location, error.problem, error.hint, source) from error


def convert[T](data: Any, model: type[T]) -> T:
    """Check plain data against `model`. A `__post_init__` may raise ValueError to refuse a value."""
    return _convert(data, _shape_of(model), ())


def schema(model: type) -> dict[str, Any]:
    """The model's JSON Schema, with its own fields at the top level."""
    definitions = msgspec.json.schema(model)["$defs"]
    top = definitions.pop(model.__name__)
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **top, "$defs": definitions}


def suggestion(word: str, known: list[str]) -> str:
    close = difflib.get_close_matches(word.lower(), known, n=1)
    return f"Did you mean {close[0]!r}?" if close else f"Use one of: {', '.join(known)}."


def as_meant(text: str) -> str:
    """The text without what pasting or an editor adds and YAML would trip over. Line numbers stay."""
    text = _FENCE.sub(r"\1\2\n", text.replace("\u00a0", " "))
    if "\n\t" in text and "\n " not in text:
        text = re.sub(r"(?m)^\t+", lambda tabs: "    " * len(tabs[0]), text)
    return _SURROGATE_PAIR.sub(_joined, text) if text.lstrip().startswith("{") else text


def _joined(found: re.Match[str]) -> str:
    return msgspec.json.decode(f'"{found[1]}"') if found[1] else found[0]


@functools.cache
def _shape_of(model: type) -> shapes.Type:
    return shapes.type_info(model)


def _convert(data: Any, shape: shapes.Type, at: Location) -> Any:
    match shape:
        case shapes.Metadata():
            return _convert(data, shape.type, at)
        case shapes.AnyType():
            return data
        case shapes.UnionType():
            return _convert_union(data, shape, at)
        case shapes.StructType() if isinstance(data, dict):
            return _convert_struct(data, shape, at)
        case shapes.DictType() if isinstance(data, dict):
            return _convert_mapping(data, shape, at)
        case shapes.ListType() | shapes.VarTupleType() if isinstance(data, list | tuple):
            if len(data) < (shape.min_length or 0):
                raise FieldError(at, f"needs at least {count(shape.min_length or 0, 'item')}.")
            items = [_convert(item, shape.item_type, (*at, index)) for index, item in enumerate(data)]
            return items if isinstance(shape, shapes.ListType) else tuple(items)
        case shapes.ListType() | shapes.VarTupleType() if isinstance(data, str) and not _SEVERAL.search(data):
            return _convert([data], shape, at)
        case shapes.StructType() | shapes.DictType():
            raise FieldError(at, "must be a mapping of keys to values.")
        case shapes.ListType() | shapes.VarTupleType():
            raise FieldError(at, "must be a list.", "Write it as [one, two], or [] for none.")
        case shapes.LiteralType():
            return _convert_keyword(data, shape, at)
        case shapes.BoolType() if isinstance(data, str):
            data = _TRUTH.get(data.lower(), data)
    return _convert_scalar(data, shape, at)


def _convert_struct(data: dict[str, Any], shape: shapes.StructType, at: Location) -> Any:
    fields = {field.encode_name: field for field in shape.fields}
    if shape.forbid_unknown_fields:
        for key in data:
            if key not in fields:
                # In {summary: one, two}, YAML takes what follows the comma for a key with no value.
                comma = " Or, if it is the end of a text with a comma in it, quote that text." * (
                    data[key] is None
                )
                raise FieldError((*at, key), "unknown key.", suggestion(key, list(fields)) + comma)
    values: dict[str, Any] = {}
    for key, field in fields.items():
        # A key left empty, as when all its items are commented out, means its default.
        if data.get(key) is not None or (key in data and (field.required or _takes_null(field.type))):
            values[field.name] = _convert(data[key], field.type, (*at, key))
        elif field.required:
            raise FieldError((*at, key), "is missing.", "Add it.")
    try:
        return shape.cls(**values)
    except ValueError as error:
        raise FieldError(at, str(error)) from error


def _convert_mapping(data: dict[str, Any], shape: shapes.DictType, at: Location) -> Any:
    mapping = {}
    for written, value in data.items():
        key = _convert(written, shape.key_type, (*at, written))
        if key in mapping:
            raise FieldError((*at, written), "is given twice.", "Keep one of them.")
        mapping[key] = _convert(value, shape.value_type, (*at, written))
    return mapping


def _convert_keyword(data: Any, shape: shapes.LiteralType, at: Location) -> Any:
    """Neither case nor the full-width letters of a Chinese keyboard make another keyword."""
    typed = unicodedata.normalize("NFKC", str(data)).casefold()
    for value in shape.values:
        if str(value).casefold() == typed:
            return value
    raise FieldError(at, f"{data!r} is not allowed here.", suggestion(typed, list(map(str, shape.values))))


def _takes_null(shape: shapes.Type) -> bool:
    inner = shape.type if isinstance(shape, shapes.Metadata) else shape
    return isinstance(inner, shapes.UnionType) and inner.includes_none


def _convert_union(data: Any, shape: shapes.UnionType, at: Location) -> Any:
    if data is None and shape.includes_none:
        return None
    errors: list[FieldError] = []
    for option in shape.types:
        if not isinstance(option, shapes.NoneType):
            try:
                return _convert(data, option, at)
            except FieldError as error:
                errors.append(error)
    raise max(errors, key=lambda error: len(error.location))


def _convert_scalar(data: Any, shape: Any, at: Location) -> Any:
    try:
        return msgspec.convert(data, _scalar_type(type(shape), msgspec.structs.astuple(shape)), strict=False)
    except msgspec.ValidationError as error:
        problem = re.sub(r"`\w+`", lambda word: _PLAIN_WORDS.get(word[0], word[0]), str(error))
        shown = f" ({data[:60]!r})" if isinstance(data, str) else ""
        raise FieldError(at, f"{problem[0].lower()}{problem[1:]}{shown}.") from error


@functools.cache
def _scalar_type(kind: Any, constraints: tuple[Any, ...]) -> Any:
    plain = {shapes.StrType: str, shapes.IntType: int, shapes.FloatType: float, shapes.BoolType: bool}[kind]
    limits = {k: v for k, v in zip(kind.__struct_fields__, constraints, strict=True) if v is not None}
    return Annotated[plain, msgspec.Meta(**limits)] if limits else plain
