"""A schema file that is edited in place, as the statements that would lead from one version to the other."""

import re
from collections.abc import Iterator

from .statements import Statement, clauses, key

CREATE_TABLE = re.compile(
    r"CREATE (?:(?:TEMP|TEMPORARY|UNLOGGED) )?TABLE (IF NOT EXISTS )?([^ ]+)(?: \( (.*))?", re.I
)
_CREATE_OTHER = re.compile(
    r"CREATE (?:OR REPLACE )?((?:MATERIALIZED )?VIEW|TYPE|DOMAIN|FUNCTION|PROCEDURE|TRIGGER) ([^ ]+)", re.I
)
_TABLE_CONSTRAINT = re.compile(
    r"(?:CONSTRAINT|PRIMARY KEY|FOREIGN KEY|UNIQUE|CHECK|EXCLUDE|FULLTEXT|(?:KEY|INDEX)(?= \(| [^ ]+ \( \D)) ",
    re.I,
)
_COLUMN_TYPE = re.compile(
    r".*?(?= (?:NOT|NULL|DEFAULT|PRIMARY|UNIQUE|REFERENCES|CHECK|CONSTRAINT|COMMENT|GENERATED)\b|$)"
)


def steps(old: list[Statement], new: list[Statement]) -> Iterator[Statement]:
    known = {statement.text.lower() for statement in old}
    before = _defined(old)
    for statement in new:
        if statement.text.lower() in known:
            continue
        was = before.get(_identity(statement))
        if was and (table := CREATE_TABLE.match(statement.text)):
            for clause in _alterations(_members(was), _members(statement)):
                yield _implied(statement.line, f"ALTER TABLE {table[2]} {clause}")
        elif was:
            replacement = re.sub(r"(?i)^CREATE (?:OR REPLACE )?", "CREATE OR REPLACE ", statement.text)
            yield statement._replace(text=replacement)
        else:
            yield statement
    after = _defined(new)
    for kind, name in before:
        if (kind, name) not in after:
            yield _implied(0, f"DROP {kind} {_subject(before[kind, name])[1]}")


def _implied(line: int, text: str) -> Statement:
    return Statement(line, text, source="", bodies=[])


def _subject(statement: Statement) -> tuple[str, str]:
    """The kind and name of what a statement defines, or empty ones."""
    if table := CREATE_TABLE.match(statement.text):
        return "TABLE", table[2]
    other = _CREATE_OTHER.match(statement.text)
    return (other[1].upper(), other[2]) if other else ("", "")


def _identity(statement: Statement) -> tuple[str, str]:
    kind, name = _subject(statement)
    return kind, key(name)


def _defined(statements: list[Statement]) -> dict[tuple[str, str], Statement]:
    return {identity: one for one in statements if (identity := _identity(one))[0]}


def _members(table: Statement) -> dict[str, str]:
    """Its columns by name, and its constraints by their text."""
    members = clauses(CREATE_TABLE.findall(table.text)[0][2])
    return {key(one if _TABLE_CONSTRAINT.match(one) else one.partition(" ")[0]): one for one in members}


def _alterations(old: dict[str, str], new: dict[str, str]) -> Iterator[str]:
    for member, definition in (old | new).items():
        name = definition.partition(" ")[0]
        is_constraint = _TABLE_CONSTRAINT.match(definition)
        if member not in old:
            yield f"ADD {definition}"
        elif member not in new:
            yield f"DROP CONSTRAINT {definition}" if is_constraint else f"DROP COLUMN {name}"
        elif not is_constraint:
            yield from _column_alterations(name, old[member], definition)


def _column_alterations(name: str, old: str, new: str) -> Iterator[str]:
    was, now = (one.partition(" ")[2].upper() for one in (old, new))
    if (kind := _COLUMN_TYPE.findall(now)[0]) != _COLUMN_TYPE.findall(was)[0]:
        yield f"ALTER COLUMN {name} TYPE {kind}"
    if ("NOT NULL" in was) != ("NOT NULL" in now):
        yield f"ALTER COLUMN {name} {'SET' if 'NOT NULL' in now else 'DROP'} NOT NULL"
    if " DEFAULT " in was and " DEFAULT " not in now:
        yield f"ALTER COLUMN {name} DROP DEFAULT"
    for option, constraint in (("UNIQUE", "UNIQUE"), ("REFERENCES", "FOREIGN KEY"), ("CHECK", "CHECK")):
        if f" {option}" in now and f" {option}" not in was:
            yield f"ADD {constraint} ( {name} )"
