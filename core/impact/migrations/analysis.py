"""Finds the hazards in a SQL file, or in the difference between two versions of one."""

import re
from collections import defaultdict
from collections.abc import Iterator

from ..changes import NOT_ANALYSED, Hazard, MigrationType
from . import rules, statements
from .statements import Dialect, Statement, clauses, plain

_ALTER_TABLE = re.compile(r"ALTER (?:ONLINE |IGNORE )?TABLE (?:IF EXISTS )?(?:ONLY )?([^ ]+) (.+)", re.I)
_CREATE_TABLE = re.compile(
    r"CREATE (?:(?:TEMP|TEMPORARY|UNLOGGED) )?TABLE (IF NOT EXISTS )?([^ ]+)(?: \( (.*))?", re.I
)
_TABLE_CONSTRAINT = re.compile(
    r"(?:CONSTRAINT|PRIMARY KEY|FOREIGN KEY|UNIQUE|CHECK|EXCLUDE|FULLTEXT|(?:KEY|INDEX)(?= \(| [^ ]+ \( \D)) ",
    re.I,
)
_COLUMN_TYPE = re.compile(
    r".*?(?= (?:NOT|NULL|DEFAULT|PRIMARY|UNIQUE|REFERENCES|CHECK|CONSTRAINT|COMMENT|GENERATED)\b|$)", re.I
)
# Where a statement starts inside procedural code or a WITH.
_EMBEDDED = re.compile(
    r"(?:^|(?<= ))(?:ALTER \w+|DROP \w+|TRUNCATE|DELETE FROM"
    r"|UPDATE(?= [^ ]+ (?:[^ ]+ ){0,2}SET )|CREATE (?:UNIQUE )?INDEX|INSERT INTO) .*",
    re.I,
)
_NESTING_LIMIT = 5


def analyse(path: str, text: str, dialect: Dialect, before: str = "") -> list[Hazard]:
    """The hazards of what `text` has and `before` lacks. A table that both define is compared by column."""
    old, new = statements.split(before, dialect), statements.split(text, dialect)
    reader = _Reader(path, dialect)
    known = {statement.text.lower() for statement in old}
    old_tables, new_tables = _tables(old), _tables(new)
    hazards: list[Hazard] = []
    for statement in new:
        created = _CREATE_TABLE.match(statement.text)
        if statement.text.lower() in known:
            continue
        if created and (was := old_tables.get(_key(created[2]))):
            hazards += reader.redefinition(
                statement.line, created[2], was[1], new_tables[_key(created[2])][1]
            )
        else:
            hazards += reader.statement(statement)
    for key, (table, _) in old_tables.items():
        if key not in new_tables:
            hazards += reader.spelled(0, f"DROP TABLE {table}")
    if hazards and not before:
        hazards += _way_back(path, text, dialect)
    if statements.TEMPLATE.search(text):
        hazards.append(
            Hazard("schema", NOT_ANALYSED, path, 0, "is a template, so what it expands to was not analysed")
        )
    return list(dict.fromkeys(hazards))


def _way_back(path: str, text: str, dialect: Dialect) -> Iterator[Hazard]:
    """A risky migration may be rolled back, so its reviewers should know what that costs."""
    line, half = statements.down_half(text)
    reader = _Reader(path, dialect)
    for statement in statements.split(half, dialect, line):
        for hazard in reader.statement(statement):
            if hazard.type != "schema":
                yield hazard._replace(
                    type="schema", rule="way-back", text=f"only if rolled back: {hazard.text}"
                )


def _key(name: str) -> str:
    return plain(name).lower().removeprefix("public.")


def _tables(found: list[Statement]) -> dict[str, tuple[str, dict[str, str]]]:
    """Each table that is created, with its columns and constraints by name."""
    return {
        _key(created[2]): (
            created[2],
            {
                _key(one if _TABLE_CONSTRAINT.match(one) else one.partition(" ")[0]): one
                for one in clauses(created[3] or "")
            },
        )
        for statement in found
        if (created := _CREATE_TABLE.match(statement.text))
    }


class _Reader:
    def __init__(self, path: str, dialect: Dialect) -> None:
        self.path = path
        self.dialect: Dialect = dialect
        self.created: set[str] = set()  # tables that are new, and so empty
        self.in_transaction = False

    def statement(self, statement: Statement, depth: int = 0) -> list[Hazard]:
        line, text = statement.line, statement.text
        first = text.partition(" ")[0].upper()
        if first in ("BEGIN", "START", "COMMIT"):
            self.in_transaction = first != "COMMIT"
        if first == "DO":
            return [
                self._unknown(line, "a DO block runs code, so it was not analysed in full"),
                *self._code(statement, depth),
            ]
        hazards = self.spelled(line, text)
        # Only a definition needs the parser's word that it holds nothing more than it seems to.
        if not hazards and (
            _CREATE_TABLE.match(text)
            or re.match(r"ALTER .* ADD (?!CONSTRAINT|UNIQUE|PRIMARY|\()", text, re.I)
        ):
            return [] if statements.parses(statement, self.dialect) else [self._unparsed(line, text)]
        return hazards

    def spelled(self, line: int, text: str) -> list[Hazard]:
        if created := _CREATE_TABLE.match(text):
            if not created[1]:  # With IF NOT EXISTS it may be there already, and full.
                self.created.add(_key(created[2]))
            return []
        if altered := _ALTER_TABLE.match(text):
            parts = [one for clause in clauses(altered[2]) for one in _one_column_each(clause)]
            found = [self._apply("clauses", line, clause, altered[1]) for clause in parts]
            unparsed = [self._unparsed(line, text)] if None in found else []
            return [*(hazard for hazards in found for hazard in hazards or ()), *unparsed]
        if renamed := re.match(r"RENAME TABLE (.+)", text, re.I):
            pairs = (pair.partition(" ") for pair in clauses(renamed[1]))
            return [
                one
                for table, _, to in pairs
                for one in self.spelled(line, f"ALTER TABLE {table} RENAME {to}")
            ]
        if (found := self._apply("statements", line, text, "")) is not None:
            return found
        embedded = _EMBEDDED.search(text, 1)
        inner = self._apply("statements", line, embedded[0], "") if embedded else None
        return [self._unparsed(line, text), *(inner or ())]

    def redefinition(
        self, line: int, table: str, old: dict[str, str], new: dict[str, str]
    ) -> Iterator[Hazard]:
        """The hazards of the ALTER TABLE that would lead from one definition to the other."""
        for key, definition in (old | new).items():
            name = definition.partition(" ")[0]
            needed = []
            if key not in new:
                needed = [
                    f"DROP CONSTRAINT {definition.replace(' ', chr(0))}"
                    if _TABLE_CONSTRAINT.match(definition)
                    else f"DROP COLUMN {name}"
                ]
            elif key not in old:
                needed = [f"ADD {definition}"]
            elif not _TABLE_CONSTRAINT.match(definition):
                was, now = (one.partition(" ")[2].upper() for one in (old[key], definition))
                if (kind := _COLUMN_TYPE.findall(now)[0]) != _COLUMN_TYPE.findall(was)[0]:
                    needed.append(f"ALTER COLUMN {name} TYPE {kind}")
                if ("NOT NULL" in was) != ("NOT NULL" in now):
                    needed.append(f"ALTER COLUMN {name} {'SET' if 'NOT NULL' in now else 'DROP'} NOT NULL")
                if " UNIQUE" in now and " UNIQUE" not in was:
                    needed.append(f"ADD UNIQUE ( {name} )")
            for clause in needed:
                yield from self.spelled(line, f"ALTER TABLE {table} {clause}")

    def _code(self, statement: Statement, depth: int) -> Iterator[Hazard]:
        """What can be made out in a block, and in the text that it executes."""
        for line, body in statement.bodies if depth < _NESTING_LIMIT else ():
            for inner in statements.split(body, self.dialect, line):
                if embedded := _EMBEDDED.search(inner.text):
                    start = re.search(rf"\b{embedded[0].partition(' ')[0]}\b", inner.source)
                    at = inner.line + inner.source.count("\n", 0, start.start() if start else 0)
                    yield from (one for one in self.spelled(at, embedded[0]) if one.rule != NOT_ANALYSED)
                elif re.search(r"\bEXECUTE\b", inner.text, re.I):
                    yield from self._code(inner, depth + 1)

    def _apply(self, kind: str, line: int, text: str, table: str) -> list[Hazard] | None:
        """None if no rule knows the text."""
        for rule in rules.load()[kind]:
            if rule.dialect in ("", self.dialect) and (found := rule.pattern.match(text)):
                names = defaultdict(str, table=plain(table))
                names.update((key, plain(value or "")[:400]) for key, value in found.groupdict().items())
                hazards = [
                    self._hazard(
                        risk.type, risk.rule, line, risk.text.format_map(names), names["table"], names["name"]
                    )
                    for risk in rule.risks
                ]
                return self._for_new_table(hazards) if _key(names["table"]) in self.created else hazards
        return None

    def _for_new_table(self, hazards: list[Hazard]) -> list[Hazard]:
        """An empty table has nothing to lose. Outside a transaction others can see it, though, and wait for it."""
        if any(hazard.rule in ("copy", "rename-table") for hazard in hazards):
            self.created.discard(_key(hazards[0].table))  # It holds rows now, or has taken another's place.
            return hazards
        if self.in_transaction or self.dialect == "mysql":
            return []
        locks = (hazard for hazard in hazards if hazard.type == "lock")
        return [
            one._replace(rule="new-table", text=f"{one.text} (briefly: the table is new)") for one in locks
        ]

    def _hazard(
        self, type: MigrationType, rule: str, line: int, text: str, table: str, column: str
    ) -> Hazard:
        return Hazard(type, rule, self.path, line, " ".join(text.split()), table, column)

    def _unknown(self, line: int, text: str) -> Hazard:
        return Hazard("schema", NOT_ANALYSED, self.path, line, text)

    def _unparsed(self, line: int, text: str) -> Hazard:
        return self._unknown(line, f"could not be parsed, so it was not analysed: {plain(text)[:100]}")


def _one_column_each(clause: str) -> list[str]:
    several = re.match(r"ADD (?:COLUMN )?\( (.*)", clause, re.I)  # MySQL's ADD (a INT, b INT)
    return [f"ADD COLUMN {one}" for one in clauses(several[1])] if several else [clause]
