"""Finds the hazards in a SQL file, or in the difference between two versions of one."""

import re
from collections import defaultdict
from collections.abc import Iterator

from ...errors import StewardError
from ..changes import NOT_ANALYSED, Hazard
from . import definitions, rules, script, statements
from .definitions import CREATE_TABLE
from .script import Dialect
from .statements import ROUTINE, Statement, clauses, key, plain

_ALTER_TABLE = re.compile(
    r"ALTER (?:ONLINE |IGNORE )?TABLE (?:IF EXISTS )?(?:ONLY )?([^ ]+) (?:\* )?(.+)", re.I
)
_ADDS_COLUMN = re.compile(r"ALTER .* ADD (?!CONSTRAINT|UNIQUE|PRIMARY|FOREIGN|CHECK|PARTITION|\()", re.I)
_ON_SEVERAL_TABLES = re.compile(r"(DROP TABLE(?: IF EXISTS)?|TRUNCATE(?: TABLE)?|RENAME TABLE) (.+)", re.I)
_CALL = re.compile(r"(?:CALL|SELECT) ([^ ]+)", re.I)
# Where a statement starts inside procedural code or a WITH.
_EMBEDDED = re.compile(
    r"(?:^|(?<= ))(?:ALTER \w+|DROP \w+|TRUNCATE|DELETE FROM|RENAME TABLE"
    r"|UPDATE(?= [^ ]+ (?:[^ ]+ ){0,2}SET )|CREATE (?:UNIQUE )?INDEX|INSERT INTO) .*",
    re.I,
)
_LOST_SEMICOLON = re.compile(r" (?:ALTER|DROP|TRUNCATE) TABLE ", re.I)
_NESTING_LIMIT = 5


def analyse(path: str, text: str, dialect: Dialect, before: str = "") -> list[Hazard]:
    """The hazards of what `text` has and `before` lacks."""
    old, new = (statements.split(script.up_half(version), dialect) for version in (before, text))
    reader = _Reader(path, dialect)
    hazards = [hazard for step in definitions.steps(old, new) for hazard in reader.statement(step)]
    if hazards and not before:
        hazards += _way_back(path, text, dialect)
    if any(statement.is_template for statement in new):
        hazards.append(reader.unknown(0, "is a template, so what it expands to was not analysed"))
    return list(dict.fromkeys(hazards))


def _way_back(path: str, text: str, dialect: Dialect) -> Iterator[Hazard]:
    """A risky migration may be rolled back, so its reviewers should know what that costs."""
    reader = _Reader(path, dialect)
    for statement in statements.split(script.down_half(text), dialect):
        for hazard in reader.statement(statement):
            if hazard.type != "schema":
                text = f"only if rolled back: {hazard.text}"
                yield hazard._replace(type="schema", rule="way-back", text=text)


class _Reader:
    """Reads a file's statements in order, since what one risks depends on those before it."""

    def __init__(self, path: str, dialect: Dialect) -> None:
        self.path = path
        self.dialect: Dialect = dialect
        self.state: set[str] = {dialect}  # what a rule's `when` may ask for
        self.empty_tables: set[str] = set()
        self.routines: dict[str, Statement] = {}

    def statement(self, statement: Statement) -> list[Hazard]:
        line, text = statement.line, statement.text
        if re.match(r"DO\b", text, re.I):
            doubt = self.unknown(line, "a DO block runs code, so it was not analysed in full")
            return [doubt, *self._code(statement)]
        hazards = self._hazards(line, text)
        self._follow_transaction(text)
        if routine := ROUTINE.match(text):
            self.routines[key(routine[1])] = statement
        elif (call := _CALL.match(text)) and key(call[1]) in self.routines:
            hazards += self._code(self.routines[key(call[1])])
        elif re.match(r"SET @|PREPARE ", text, re.I):  # MySQL's way to run DDL on a condition
            hazards += self._code(statement)
        elif not hazards and _LOST_SEMICOLON.search(text):
            hazards = [self._unparsed(line, text), *self._embedded(line, text)]
        elif not hazards and statement.source and (CREATE_TABLE.match(text) or _ADDS_COLUMN.match(text)):
            # Only a definition needs the parser's word that it holds nothing more than it seems to.
            return [] if statements.parses(statement, self.dialect) else [self._unparsed(line, text)]
        return hazards

    def unknown(self, line: int, text: str) -> Hazard:
        return Hazard("schema", NOT_ANALYSED, self.path, line, text)

    def _follow_transaction(self, text: str) -> None:
        if re.match(r"BEGIN|START TRANSACTION", text, re.I):
            self.state.add("transaction")
        elif re.match(r"COMMIT|END", text, re.I):
            self.state = {self.dialect}
        elif "transaction" in self.state and " NOT VALID" in text.upper():
            self.state.add("unvalidated")

    def _hazards(self, line: int, text: str) -> list[Hazard]:
        hazards = []
        for table, part in _parts(text):
            found = self._apply(line, table, part)
            if found is None:
                found = [self._unparsed(line, text), *(() if table else self._embedded(line, text))]
            hazards += found
        created = CREATE_TABLE.match(text)
        if created and not created[1] and not hazards:  # With IF NOT EXISTS it may be there, and full.
            self.empty_tables.add(key(created[2]))
        return hazards

    def _unparsed(self, line: int, text: str) -> Hazard:
        return self.unknown(line, f"could not be parsed, so it was not analysed: {plain(text)[:100]}")

    def _embedded(self, line: int, text: str) -> list[Hazard]:
        embedded = _EMBEDDED.search(text, 1)
        return self._known(line, embedded[0]) if embedded else []

    def _known(self, line: int, text: str) -> list[Hazard]:
        return [hazard for table, part in _parts(text) for hazard in self._apply(line, table, part) or ()]

    def _code(self, statement: Statement, depth: int = 0) -> Iterator[Hazard]:
        """What can be made out in a block, and in the text that it executes."""
        for line, body in statement.bodies if depth < _NESTING_LIMIT else ():
            try:
                inside = statements.split(body, self.dialect, line)
            except StewardError:
                continue  # A string need not be code.
            for inner in inside:
                if embedded := _EMBEDDED.search(inner.text):
                    start = re.search(rf"\b{embedded[0].partition(' ')[0]}\b", inner.source)
                    at = inner.line + inner.source.count("\n", 0, start.start() if start else 0)
                    yield from self._known(at, embedded[0])
                elif re.search(r"\bEXECUTE\b|\bSET @", inner.text, re.I):
                    yield from self._code(inner, depth + 1)

    def _apply(self, line: int, table: str, text: str) -> list[Hazard] | None:
        """The hazards of a clause on `table`, or with no table of a statement. None if no rule knows it."""
        hazards = []
        for rule in rules.load()["clauses" if table else "statements"]:
            if (rule.when and rule.when not in self.state) or not (found := rule.pattern.match(text)):
                continue
            names = defaultdict(str, table=plain(table))
            names.update((name, plain(value or "")[:400]) for name, value in found.groupdict().items())
            for risk in rule.risks:
                said = " ".join(risk.text.format_map(names).split())
                hazards.append(
                    Hazard(risk.type, risk.rule, self.path, line, said, names["table"], names["name"])
                )
            if not rule.read_on:
                return self._for_empty_table(hazards) if key(names["table"]) in self.empty_tables else hazards
        return None

    def _for_empty_table(self, hazards: list[Hazard]) -> list[Hazard]:
        """It has nothing to lose. Outside a transaction others can see it, though, and wait for it."""
        if any(hazard.rule in ("copy", "rename-table") for hazard in hazards):
            self.empty_tables.discard(key(hazards[0].table))  # It holds rows now, or has another's place.
            return hazards
        if self.state & {"transaction", "mysql"}:
            return []
        return [
            one._replace(rule="new-table", text=f"{one.text} (briefly: the table is new)")
            for one in hazards
            if one.type == "lock"
        ]


def _parts(text: str) -> Iterator[tuple[str, str]]:
    """A statement as steps that each do one thing: a table and a clause on it, or no table and a statement."""
    if altered := _ALTER_TABLE.match(text):
        # The names after DROP PARTITION are parted by commas too.
        whole = re.match(r"(?:DROP|TRUNCATE|REORGANIZE|REBUILD) PARTITION ", altered[2], re.I)
        for clause in [altered[2]] if whole else clauses(altered[2]):
            several = re.match(r"ADD (?:COLUMN )?\( (.*)", clause, re.I)  # MySQL's ADD (a INT, b INT)
            for one in [f"ADD COLUMN {column}" for column in clauses(several[1])] if several else [clause]:
                yield altered[1], one
    elif listed := _ON_SEVERAL_TABLES.match(text):
        for item in clauses(listed[2]):
            table, _, rest = item.partition(" ")
            is_rename = listed[1].upper() == "RENAME TABLE"
            yield (table, f"RENAME {rest}") if is_rename else ("", f"{listed[1]} {item}")
    else:
        yield "", text
