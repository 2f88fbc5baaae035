"""Splits SQL into statements, each spelled one way so that rules can be patterns.

sqlglot's tokenizer does the reading. Its parser gives up on much DDL, and on a whole statement for one clause,
so it only vouches for what no rule objects to.
"""

import functools
import logging
import re
from collections.abc import Iterator
from typing import Any, NamedTuple, get_args

import sqlglot
from sqlglot import exp
from sqlglot.errors import SqlglotError, TokenError
from sqlglot.tokenizer_core import Token, TokenType

from ...errors import StewardError
from . import script
from .script import PLACEHOLDER, Dialect

ROUTINE = re.compile(
    r"CREATE (?:OR REPLACE )?(?:DEFINER = (?:[^ ]+ ){1,3})?(?:PROCEDURE|FUNCTION|TRIGGER|EVENT) (?:IF NOT EXISTS )?([^ ]+)",
    re.I,
)
_STRINGS = frozenset(kind for kind in TokenType if kind.name.endswith("STRING"))
_GAP = "\0"  # a space inside quotes, so that every real space parts two tokens

logging.getLogger("sqlglot").addHandler(logging.NullHandler())


class Statement(NamedTuple):
    line: int
    text: str  # tokens parted by single spaces, names in double quotes if quoted, no comments
    source: str
    bodies: list[tuple[int, str]]  # the line and text of what may be code: each string, and a routine's block

    @property
    def is_template(self) -> bool:
        """A placeholder inside a string cannot change what the statement does."""
        return PLACEHOLDER in self.text and any(
            PLACEHOLDER in word and not word.startswith("'") for word in self.text.split(" ")
        )


def split(text: str, dialect: Dialect, first_line: int = 1) -> list[Statement]:
    text = script.as_sql(text, dialect)
    try:
        tokens = _tokenizer(dialect)(dialect=dialect).tokenize(text)
    except TokenError as error:
        raise StewardError("a quote or a comment is not closed.") from error
    words = list(map(_spelled, tokens))
    statements, start = [], 0
    while start < len(tokens):
        block, end = _extent(words, start)
        if group := tokens[start:end]:
            strings = (token for token in group if token.token_type in _STRINGS)
            bodies = [(one.line - one.text.count("\n"), one.text) for one in strings]
            if block:
                bodies.append((tokens[block].line, text[tokens[block].start : group[-1].end + 1]))
            statement = Statement(
                line=first_line - 1 + group[0].line,
                text=" ".join(words[start:end]).replace(" . ", "."),
                source=text[group[0].start : group[-1].end + 1],
                bodies=[(first_line - 1 + line, body) for line, body in bodies],
            )
            statements.append(statement)
        start = end + 1
    return statements


def parses(statement: Statement, dialect: Dialect) -> bool:
    """In either dialect, since a short file may not show which is meant."""
    for one in dict.fromkeys((dialect, *get_args(Dialect))):
        try:
            if not isinstance(sqlglot.parse_one(statement.source, one), exp.Command):
                return True
        except SqlglotError, RecursionError:
            continue
    return False


def clauses(text: str) -> Iterator[str]:
    """The parts between commas that are outside brackets, up to a bracket that closes them all."""
    depth, words = 0, []
    for word in text.split(" "):
        depth += (word in ("(", "[")) - (word in (")", "]"))
        if depth < 0:
            break
        if word == "," and not depth:
            yield " ".join(words)
            words = []
        else:
            words.append(word)
    yield " ".join(words)


def plain(text: str) -> str:
    """Spelled text as a person would read it."""
    text = re.sub(r"(?<=\() | (?=[(),])", "", text)
    return text.replace('"', "").replace(_GAP, " ").replace(f"{PLACEHOLDER}.", "")


def key(name: str) -> str:
    """What the spellings of one name share."""
    return plain(name).lower().removeprefix("public.")


def _extent(words: list[str], start: int) -> tuple[int | None, int]:
    """Where the statement's BEGIN block starts, if it defines a routine with one, and where it ends."""
    try:
        end = words.index(";", start)
    except ValueError:
        return None, len(words)
    head = [word.upper() for word in words[start:end]] if words[start].upper() == "CREATE" else []
    if "BEGIN" not in head or not ROUTINE.match(" ".join(head)):
        return None, end
    block, depth = start + head.index("BEGIN"), 0
    for at in range(block, len(words)):
        before, word = words[at - 1].upper(), words[at].upper()
        if before == "END":
            depth += word in ("IF", "LOOP", "WHILE", "REPEAT")  # which were not counted as they began
        else:
            depth += word in ("BEGIN", "CASE")
        depth -= word == "END"
        if not depth and (word == ";" or at == len(words) - 1):
            return block, at if word == ";" else at + 1
    raise StewardError("a routine's BEGIN has no END.")


def _spelled(token: Token) -> str:
    if token.token_type is TokenType.IDENTIFIER:
        return f'"{_GAP.join(token.text.split())}"'
    if token.token_type in _STRINGS:
        return f"'{_GAP.join(token.text[:60].split())}'"
    return token.text


@functools.cache
def _tokenizer(dialect: Dialect) -> Any:
    # By default the rest of a statement that sqlglot does not know becomes one token.
    base = sqlglot.Dialect.get_or_raise(dialect).tokenizer_class
    return type("Tokenizer", (base,), {"COMMANDS": set()})
