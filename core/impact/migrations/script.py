"""A migration file as its runner sees it: the two halves, and what in them is not SQL."""

import re
from typing import Literal

Dialect = Literal["postgres", "mysql"]

PLACEHOLDER = "_template_"
_TEMPLATE = re.compile(r"\{\{[^\n]{0,200}?\}\}|\{%[^\n]{0,200}?%\}|\$\{[\w.:-]+\}")
_MYSQL_SIGNS = re.compile(
    r"`|^#|\b(?:AUTO_INCREMENT|ENGINE ?=|ALGORITHM ?=|UNSIGNED|^DELIMITER|SET @\w+|(?:TINY|MEDIUM|LONG)(?:TEXT|BLOB)"
    r"|TINYINT|DATETIME|RENAME TABLE|CONVERT TO|MODIFY|CHANGE\s+(?:COLUMN|\w+\s+\w+\s+\w+)|ADD (?:UNIQUE )?(?:INDEX|KEY))\b",
    re.I | re.M,
)
_POSTGRES_SIGNS = re.compile(r"::|\b(?:CONCURRENTLY|JSONB|TIMESTAMPTZ|BYTEA|BIGSERIAL|plpgsql)\b", re.I)
_NOT_CODE = re.compile(
    r"--.*|/\*(?!!)[\s\S]*?(?:\*/|\Z)|'[^']*'|\"[^\"]*\"|(?<!DELIMITER )\$(\w*)\$[\s\S]*?(?:\$\1\$|\Z)", re.I
)
# The lines that start a half, in goose, sql-migrate, dbmate, node-pg-migrate, Play, MyBatis and tern.
_UP = r"--\s*(?:(?:\+goose |\+migrate |migrate:)up\b|up migration\s*$)|(?:# *)?-+ *!Ups\b"
_DOWN = (
    r"--\s*(?:(?:\+goose |\+migrate |migrate:)down\b|down migration\s*$|//\s*@UNDO\b)"
    r"|(?:# *)?-+ *!Downs\b|-+ create above / drop below"
)
_DOWN_HALF = re.compile(rf"^(?:{_DOWN})(?s:.*?)(?=^(?:{_UP})|\Z)", re.I | re.M)
# Lines that end a statement with no semicolon: a runner's markers, and psql's settings.
_BOUNDARY = re.compile(
    rf"^(?:{_UP}|-- ?changeset |-- *\+(?:goose|migrate) Statement|\\(?:set|echo|timing|(?:un)?restrict)\b).*",
    re.I | re.M,
)
_COPIED_ROWS = re.compile(r"^(COPY .* FROM stdin.*;)(\n(?s:.*?)^\\\.$)", re.I | re.M)
_DELIMITED = re.compile(r"^[ \t]*DELIMITER[ \t]+(\S+)((?s:.*?))(?=^[ \t]*DELIMITER\b|\Z)", re.I | re.M)


def dialect_of(path: str, text: str, configured: Dialect | None = None) -> Dialect:
    if "postgres" in path.lower():
        return "postgres"
    if re.search("mysql|mariadb", path, re.I):
        return "mysql"
    code = _NOT_CODE.sub(" ", _BOUNDARY.sub("", up_half(text)))
    is_mysql = _MYSQL_SIGNS.search(code) and not _POSTGRES_SIGNS.search(code)
    return configured or ("mysql" if is_mysql else "postgres")


def up_half(text: str) -> str:
    return _DOWN_HALF.sub(lambda half: _blank(half[0]), text)


def down_half(text: str) -> str:
    """The way back, if the file has one. In both halves every line keeps its number."""
    half = _DOWN_HALF.search(text)
    return _blank(text[: half.start()]) + "\n" + half[0].partition("\n")[2] if half else ""


def as_sql(text: str, dialect: Dialect) -> str:
    """Plain statements that each end in a semicolon, on the lines where they were."""
    text = _BOUNDARY.sub(";", _TEMPLATE.sub(PLACEHOLDER, text))
    if dialect == "postgres":
        return _COPIED_ROWS.sub(lambda copy: copy[1] + _blank(copy[2]), text)
    text = _DELIMITED.sub(lambda region: ";" + region[2].replace(region[1], ";"), text)
    return re.sub(r"/\*!\d*([^*]*)\*/", r"\1", text)  # MySQL runs what is in these


def _blank(text: str) -> str:
    return "\n" * text.count("\n")
