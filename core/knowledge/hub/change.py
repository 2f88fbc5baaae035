"""A change: what one piece of work in a service has to tell the hub."""

import hashlib
import re
import unicodedata
from collections.abc import Iterator
from typing import Annotated, Any, ClassVar, Literal

import msgspec
from msgspec import Meta

from ... import documents, files, yamlio
from ...documents import Document, FieldError
from ...errors import StewardError

NAME_BYTES = 160
_FILE_NAME = re.compile(r"\w(?:[\w-]|\.(?![.]|$))*")
_LEAVES_FOLDER = re.compile(r"^[/\\]|(?:^|[/\\])\.\.(?:[/\\]|$)")
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_NAME_HINT = "Use letters, digits, - and _, as in add-refunds."

Label = Annotated[str, Meta(max_length=200)]


class _Part(Document, omit_defaults=True):
    labels: ClassVar[tuple[str, ...]] = ()  # the fields that name something, and so must be given

    def __post_init__(self) -> None:
        # Quoting, block style and the editor's Unicode form are formatting, and must not change the hash.
        for key in self.__struct_fields__:
            if isinstance(value := getattr(self, key), str):
                if _CONTROL.search(value):
                    raise ValueError(f"{key} holds a control character.")
                setattr(self, key, unicodedata.normalize("NFC", value).strip())
        for key in self.labels:
            self._require_label(key)

    def _require_label(self, key: str) -> None:
        value = " ".join(getattr(self, key).split())
        if not value:
            raise ValueError(f"{key} is empty.")
        if _LEAVES_FOLDER.search(value):
            raise ValueError(f"{key} is {value!r}, which looks like a path out of its folder.")
        setattr(self, key, value)


class Field(_Part):
    labels = ("name", "type")

    name: Label
    type: Label
    description: str = ""


class Entity(_Part):
    labels = ("name",)

    name: Label
    summary: str = ""
    fields: list[Field] = []


class Module(_Part):
    labels = ("name",)

    name: Label
    changes: str = ""


class Decision(_Part):
    labels = ("title",)

    title: Label
    summary: str = ""

    @property
    def name(self) -> str:
        return self.title


class Term(_Part):
    cn: Label = ""
    en: Label = ""
    definition: str = ""

    def __post_init__(self) -> None:
        super().__post_init__()
        if not (self.cn or self.en):
            raise ValueError("a term needs cn, en or both.")
        for key in ("cn", "en"):
            if getattr(self, key):
                self._require_label(key)

    @property
    def name(self) -> str:
        return self.en or self.cn


Item = Entity | Module | Decision | Term


class Change(_Part):
    """What a service learned from one piece of work. `steward hub push` sends it to the hub."""

    schema_version: Literal["1.0"]
    service: str
    change_name: str
    entities: list[Entity] = []
    modules_updated: list[Module] = []
    architecture_decisions: list[Decision] = []
    glossary_terms: list[Term] = []

    @property
    def origin(self) -> str:
        return f"{self.service}/{self.change_name}"

    def by_kind(self) -> dict[str, list[Any]]:
        return {
            "entity": self.entities,
            "module": self.modules_updated,
            "decision": self.architecture_decisions,
            "term": self.glossary_terms,
        }

    def hash(self) -> str:
        return hashlib.sha256(msgspec.json.encode(self, order="sorted")).hexdigest()

    def as_yaml(self) -> str:
        return yamlio.dump(msgspec.to_builtins(self))


def parse(data: bytes, source: str, service: str, name: str | None) -> Change:
    """Read a change that must be `service`'s, and be called `name` if one is given."""
    if len(data) > files.DOCUMENT_LIMIT:
        raise StewardError(f"{source} is larger than the limit of {files.DOCUMENT_LIMIT // files.MIB} MiB.")
    text = files.decode(data, source)
    change = documents.parse(text, source, Change)
    if fault := next(_faults(change, service, name or change.change_name), None):
        location, problem, hint = fault
        raise FieldError(location, problem, hint, f"{source}:{yamlio.line_of(text, location)}")
    return change


def is_name(name: str) -> bool:
    """Whether a service's or a change's name is safe as one file name."""
    return bool(_FILE_NAME.fullmatch(name)) and len(name.encode(errors="replace")) <= NAME_BYTES


def checked_name(name: str, field: str) -> str:
    name = unicodedata.normalize("NFC", name)
    if not is_name(name):
        raise FieldError((field,), f"{name[:NAME_BYTES]!r} cannot be a name.", _NAME_HINT)
    return name


def _faults(change: Change, service: str, name: str) -> Iterator[tuple[yamlio.Location, str, str]]:
    for key, expected in (("service", service), ("change_name", name)):
        given = getattr(change, key)
        if not is_name(given):
            yield (key,), f"{given[:NAME_BYTES]!r} cannot be a name.", _NAME_HINT
        elif given != expected:
            yield (key,), f"is {given!r}, but this is {expected!r}.", "Make the two agree."
    types: dict[tuple[str, str], str] = {}
    for index, entity in enumerate(change.entities):
        for position, field in enumerate(entity.fields):
            if (first := types.setdefault((entity.name, field.name), field.type)) != field.type:
                problem = f"{entity.name}.{field.name} is both {first} and {field.type}."
                yield ("entities", index, "fields", position, "type"), problem, "Keep one."
