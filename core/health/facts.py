"""What the loops know of a page. It is cached by file, so a check never opens a page that has not changed."""

import msgspec
from msgspec import Struct

# Raise it whenever a page would be read differently.
FORMAT_VERSION = 1
# Files whose headings a link may point at.
WITH_ANCHORS = (".md", ".markdown", ".mdx")


class Fact(Struct, array_like=True, gc=False):
    pass


class Link(Fact):
    kind: str  # link, image, wiki, or code for a `path#Symbol` in backticks
    written: str
    line: int
    need: str  # what must exist: a path from the root with its #fragment, or [[name#fragment


class Term(Fact):
    line: int
    last_line: int
    cn: str = ""
    en: str = ""
    definition: str = ""
    discouraged: list[str] = []

    @property
    def name(self) -> str:
        return self.en or self.cn


class Gloss(Fact):
    """A translation in brackets after some words, as in 申请退款（Refund） or a refund (退款)."""

    line: int
    before: str
    translation: str
    bold: bool  # then `before` is the whole term, and this introduces it


class Field(Fact):
    line: int
    entity: str
    name: str
    type: str
    key: tuple[str, str]  # the entity and the name, folded
    type_key: str
    sure: bool  # otherwise `entity` is only the nearest heading or word


class Figure(Fact):
    line: int
    dimension: str
    value: float
    written: str
    claim: str  # its sentence without the figures, if that names the decision's subject


class Decision(Fact):
    subject: str
    figures: list[Figure]


class Reference(Fact):
    line: int
    text: str


class Page(Struct, omit_defaults=True, gc=False):
    name: str  # from the root
    stamp: tuple[int, int, int]
    title: str = ""
    id: str = ""
    kind: str = "note"
    status: str = ""
    quotable: bool = True
    problem: Reference | None = None
    services: list[str] = []
    updated: Reference | None = None
    sources: list[Reference] = []
    names: str = ""  # what a wikilink may call it, one a line
    # One a line, since two set operations then check every link of every page.
    offers: str = ""
    needs: str = ""
    packed_links: bytes = b""
    related: list[Reference] = []
    cited_decisions: list[Reference] = []
    supersedes: list[str] = []
    superseded_by: list[str] = []
    decision: Decision | None = None
    terms: list[Term] = []
    glosses: list[Gloss] = []
    fields: list[Field] = []
    type_names: list[Reference] = []
    variants: list[Reference] | None = None  # discouraged words in use; None until the page is searched

    def links(self) -> list[Link]:
        return msgspec.msgpack.decode(self.packed_links, type=list[Link]) if self.packed_links else []

    @property
    def retired(self) -> bool:
        """Kept as history, so it neither ages nor contradicts."""
        return self.status in ("superseded", "deprecated", "archived", "obsolete", "rejected", "retired")
