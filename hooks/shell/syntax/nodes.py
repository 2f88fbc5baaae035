"""The syntax tree. A word with nothing to expand is a plain `str`, with its quotes already removed."""

from msgspec import Struct


class Quoted(Struct):
    text: str


class Parameter(Struct):
    """`$name`, or `${<prefix>name[index]<operator>operand/second}`."""

    name: str
    quoted: bool
    prefix: str = ""
    index: Word | None = None
    operator: str = ""
    operand: Word = ""
    second: Word | None = None


class Substitution(Struct):
    body: Node
    quoted: bool


class ProcessSubstitution(Struct):
    body: Node
    readable: bool  # `<(...)` rather than `>(...)`


class Arithmetic(Struct):
    """`$((...))` in a word, or the command `((...))`."""

    expression: Word


# A `str` part is unquoted text, in which braces, tildes and globs are live.
type Part = str | Quoted | Parameter | Substitution | ProcessSubstitution | Arithmetic


class Expandable(Struct):
    parts: list[Part]
    raw: str


type Word = str | Expandable


class Assignment(Struct):
    name: str
    value: Word | list[Word | Assignment]  # an array's `[key]=value` items are Assignments without a name
    index: Word | None = None
    append: bool = False


class Redirect(Struct):
    descriptor: str  # empty for the operator's default
    operator: str
    target: Word  # for a heredoc, its body
    span: tuple[int, int] | None = None  # where that body, or the word after `<<<`, lies in the command


class Simple(Struct):
    assignments: list[Assignment]
    words: list[Word | Assignment]  # `export`, `local` and their like take assignments as arguments
    redirects: list[Redirect]
    long_words: list[tuple[int, int]] = []  # where each word of more than a line lies in the command


class Pipeline(Struct):
    stages: list[Node]
    negated: bool


class AndOr(Struct):
    first: Node
    rest: list[tuple[str, Node]]


class Sequence(Struct):
    items: list[Node]


class Background(Struct):
    body: Node


class Subshell(Struct):
    body: Node


class Redirected(Struct):
    body: Node
    redirects: list[Redirect]


class If(Struct):
    branches: list[tuple[Node, Node]]
    otherwise: Node | None


class While(Struct):
    condition: Node
    body: Node
    until: bool


class For(Struct):
    name: str
    words: list[Word] | None  # None loops over "$@"
    body: Node


class CountingFor(Struct):
    header: Word  # `start; condition; step`
    body: Node


class CaseArm(Struct):
    patterns: list[Word]
    body: Node
    ending: str


class Case(Struct):
    subject: Word
    arms: list[CaseArm]


class Conditional(Struct):
    """`[[ ... ]]`, with operators among the words."""

    words: list[Word]


class Function(Struct):
    name: str
    body: Node


type Node = (
    Simple
    | Pipeline
    | AndOr
    | Sequence
    | Background
    | Subshell
    | Redirected
    | If
    | While
    | For
    | CountingFor
    | Case
    | Conditional
    | Arithmetic
    | Function
)
