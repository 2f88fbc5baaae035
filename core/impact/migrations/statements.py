"""Splits a SQL file into statements, each spelled one way so that rules can be patterns.

sqlglot's tokenizer does the reading. Its parser gives up on much DDL, and on a whole statement for one clause,
so it only vouches for what no rule objects to.
"""

import functools
import logging
import re
from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

import sqlglot
from sqlglot import exp
from sqlglot.errors import SqlglotError, TokenError
from sqlglot.tokenizer_core import Token, TokenType

from ...errors import StewardError

Dialect = Literal["postgres", "mysql"]

TEMPLATE = re.compile(r"\{\{[^\n]{0,200}?\}\}|\{%[^\n]{0,200}?%\}|\$\{[\w.:-]+\}")
_MYSQL_SIGNS = re.compile(
    r"`|^#|\b(?:AUTO_INCREMENT|ENGINE ?=|ALGORITHM ?=|UNSIGNED|DELIMITER|(?:TINY|MEDIUM|LONG)(?:TEXT|BLOB)"
    r"|TINYINT|DATETIME|RENAME TABLE|CONVERT TO|MODIFY|CHANGE\s+(?:COLUMN|\w+\s+\w+\s+\w+)|ADD (?:UNIQUE )?(?:INDEX|KEY))\b",
    re.I | re.M,
)
_NOT_CODE = re.compile(r"--.*|/\*(?!!)[\s\S]*?(?:\*/|\Z)|'[^']*'|\"[^\"]*\"|\$(\w*)\$[\s\S]*?(?:\$\1\$|\Z)")
# goose, dbmate and sql-migrate keep the way back in the same file.
_DOWN_HALF = re.compile(
    r"^--\s*(?:\+goose |\+migrate |migrate:)down\b[\s\S]*?(?=^--\s*(?:\+goose |\+migrate |migrate:)up\b|\Z)",
    re.I | re.M,
)
_GAP = "\0"  # a space inside quotes, so that every real space parts two tokens

logging.getLogger("sqlglot").addHandler(logging.NullHandler())


class Statement(NamedTuple):
    line: int
    text: str  # tokens parted by single spaces, names in double quotes if quoted, no comments
    source: str
    bodies: list[tuple[int, str]]  # the line and text of each string, one of which is a DO block's code


def dialect_of(path: str, text: str, configured: Dialect | None = None) -> Dialect:
    if "postgres" in path.lower():
        return "postgres"
    if re.search("mysql|mariadb", path, re.I):
        return "mysql"
    return configured or ("mysql" if _MYSQL_SIGNS.search(_NOT_CODE.sub(" ", text)) else "postgres")


def down_half(text: str) -> tuple[int, str]:
    """The first line and the statements of the way back, if the file has one."""
    half = _DOWN_HALF.search(text)
    return (text.count("\n", 0, half.start()) + 2, half[0].partition("\n")[2]) if half else (0, "")


def split(text: str, dialect: Dialect, first_line: int = 1) -> list[Statement]:
    """The statements that run on the way up."""
    text = TEMPLATE.sub("_template_", _DOWN_HALF.sub(lambda half: "\n" * half[0].count("\n"), text))
    if dialect == "mysql":
        text = re.sub(r"/\*!\d*([^*]*)\*/", r"\1", text)  # MySQL runs what is in these
        text = re.sub(r"(?im)^[ \t]*DELIMITER\b.*", ";", text)
    try:
        tokens = _tokenizer(dialect)(dialect=dialect).tokenize(text)
    except TokenError as error:
        raise StewardError("a quote or a comment is not closed.") from error
    statements, start = [], 0
    for end in [
        *(n for n, token in enumerate(tokens) if token.token_type is TokenType.SEMICOLON),
        len(tokens),
    ]:
        if group := tokens[start:end]:
            spelled = " ".join(map(_spelled, group)).replace(" . ", ".")
            strings = [token for token in group if token.token_type.name.endswith("STRING")]
            bodies = [(first_line - 1 + one.line - one.text.count("\n"), one.text) for one in strings]
            source = text[group[0].start : group[-1].end + 1]
            statements.append(Statement(first_line - 1 + group[0].line, spelled, source, bodies))
        start = end + 1
    return statements


def parses(statement: Statement, dialect: Dialect) -> bool:
    try:
        return not isinstance(sqlglot.parse_one(statement.source, dialect), exp.Command)
    except (SqlglotError, RecursionError):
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
    return text.replace('"', "").replace(_GAP, " ").replace("_template_.", "")


def _spelled(token: Token) -> str:
    if token.token_type is TokenType.IDENTIFIER:
        return f'"{_GAP.join(token.text.split())}"'
    if token.token_type.name.endswith("STRING"):
        return f"'{_GAP.join(token.text[:60].split())}'"
    return token.text


@functools.cache
def _tokenizer(dialect: Dialect) -> Any:
    # By default the rest of a statement that sqlglot does not know becomes one token.
    base = sqlglot.Dialect.get_or_raise(dialect).tokenizer_class
    return type("Tokenizer", (base,), {"COMMANDS": set()})
