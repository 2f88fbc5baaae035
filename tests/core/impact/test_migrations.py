import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from steward.core.errors import StewardError
from steward.core.impact.migrations import analysis, script

# squawk's rules on lost data, locks and rewrites, and ours for the same.
SQUAWK = {
    "ban-drop-column": {"data-loss"},
    "ban-drop-table": {"data-loss"},
    "changing-column-type": {"column-type"},
    "adding-not-nullable-field": {"set-not-null"},
    "constraint-missing-not-valid": {"unique-constraint", "foreign-key", "check"},
    "disallowed-unique-constraint": {"unique-constraint"},
    "require-concurrent-index-creation": {"index", "new-table"},
    "require-concurrent-index-deletion": {"drop-index"},
    "renaming-column": {"rename-column"},
    "renaming-table": {"rename-table"},
}


def hazards(sql, before=""):
    return analysis.analyse("m.sql", sql, script.dialect_of("m.sql", sql), before)


def rules(sql, before=""):
    return " ".join(one.rule for one in hazards(sql, before))


def test_squawks_findings_are_found_at_their_statements(shared_data):
    for case in map(json.loads, (shared_data / "sql/expected.jsonl").read_text().splitlines()):
        text = (shared_data / "sql" / case["file"]).read_text("utf-8")
        found = hazards(text)
        assert not [one for one in found if "could not be parsed" in one.text]
        graver = [
            one
            for one in case["findings"] or ()
            if not one["rule"].startswith(("prefer-", "require-lock", "require-statement"))
        ]
        if case["findings"] and not graver and "DO $$" not in text and "UPDATE " not in text:
            assert found == [], case["file"]
        for finding in (one for one in graver if one["rule"] in SQUAWK):
            start = max(one.line for one in found if one.line <= finding["line"])
            here = {one.rule for one in found if one.line == start}
            assert here & (SQUAWK[finding["rule"]] | {"way-back"}), (case["file"], finding)


@pytest.mark.parametrize(
    ("sql", "expected"),
    [
        ('alter table "my table" drop b, drop column if exists "c d"', "data-loss data-loss"),
        ("DROP TABLE IF EXISTS a, b CASCADE", "data-loss data-loss"),
        ("TRUNCATE c; DELETE FROM d; DROP SCHEMA e", "data-loss data-loss data-loss"),
        ("ALTER TYPE address DROP ATTRIBUTE zip", "data-loss"),
        ("ALTER TABLE a ADD b text DEFAULT md5(random()::text)", "rewrite"),
        ("ALTER TABLE a ADD b bigint DEFAULT app.next_id()", "rewrite"),
        ("ALTER TABLE a ADD b int NOT NULL UNIQUE", "unique-constraint required-column"),
        ("ALTER TABLE a ADD b int CHECK (b IS NOT NULL)", "check"),
        ("ALTER DOMAIN d ADD CHECK (VALUE > 0)", "check"),
        ("BEGIN; CREATE INDEX CONCURRENTLY i ON a (b); COMMIT", "in-transaction"),
        ("CREATE TABLE n AS SELECT * FROM a; DROP TABLE n", "copy data-loss"),
        ("ALTER TABLE ${schema}.a DROP b", "data-loss not-analysed"),
        ("SET lock_timeout = 5\nDROP TABLE a", "not-analysed data-loss"),
        ("\\set ON_ERROR_STOP on\nDROP TABLE a", "data-loss"),
        ("COPY a FROM stdin;\n1\tit's\n\\.\nDROP TABLE b", "data-loss"),
        ("--changeset me:1\nALTER TABLE a ADD b int\n--changeset me:2\nALTER TABLE a DROP c", "data-loss"),
        (
            "DELIMITER $$\nCREATE FUNCTION f() RETURNS int RETURN 1$$\nDROP TABLE a$$\nDELIMITER ;",
            "data-loss",
        ),
        ("SET @s = IF(1, 'ALTER TABLE `a` DROP b', 'SELECT 1'); EXECUTE s", "data-loss not-analysed"),
        ("ALTER TABLE `a` DROP PARTITION p0, p1", "data-loss"),
        ("UPDATE a SET b = 1", "backfill"),
        ("WITH gone AS (DELETE FROM a RETURNING *) SELECT 1", "not-analysed data-loss"),
        ("ALTER TABLE a ADD b int NOT NULL", "required-column"),
        ("ALTER TABLE a ADD b uuid DEFAULT gen_random_uuid()", "rewrite"),
        ("ALTER TABLE a ADD b bigserial", "rewrite"),
        ("ALTER TABLE a ADD b int GENERATED ALWAYS AS (c + 1) STORED", "rewrite"),
        ("ALTER TABLE a ADD b int REFERENCES c", "foreign-key"),
        ("ALTER TABLE a ALTER b SET NOT NULL", "set-not-null backfill"),
        ("ALTER TABLE a ALTER COLUMN type TYPE numeric(10, 2)", "column-type"),
        (
            "ALTER TABLE a ADD CONSTRAINT f FOREIGN KEY (b) REFERENCES c (d), ADD CHECK (b > 0)",
            "foreign-key check",
        ),
        ("ALTER TABLE a ADD PRIMARY KEY (b)", "primary-key"),
        ("ALTER TABLE a RENAME b TO c; ALTER TABLE a RENAME TO d", "rename-column rename-table"),
        (
            "CREATE INDEX ON ONLY a (b); DROP INDEX i; VACUUM FULL a; LOCK TABLE a",
            "index drop-index rewrite lock",
        ),
        ("DO $x$ BEGIN IF true THEN ALTER TABLE a DROP COLUMN b; END IF; END $x$", "not-analysed data-loss"),
        ("DO $$ BEGIN EXECUTE 'DROP TABLE a'; END $$", "not-analysed data-loss"),
        ("DO $$ BEGIN PERFORM 1; END $$", "not-analysed"),
        (
            "CALL tidy(); SELECT purge(); FROBNICATE a; ALTER TABLE a WOBBLE",
            "not-analysed " * 3 + "not-analysed",
        ),
        ("CREATE TABLE a (b int", "not-analysed"),
        ("DROP TABLE a; CREATE TABLE a (b int)", "data-loss"),
        ("CREATE TABLE IF NOT EXISTS a (b int); ALTER TABLE a DROP COLUMN c", "data-loss"),
        ("CREATE TABLE n (b int); INSERT INTO n SELECT b FROM a; DROP TABLE n", "copy data-loss"),
        (
            "ALTER TABLE `a` MODIFY b int, CHANGE c d int, CHANGE e e int",
            "column-type rename-column column-type column-type",
        ),
        ("RENAME TABLE a TO b, c TO d", "rename-table rename-table"),
        ("ALTER TABLE a CONVERT TO CHARACTER SET utf8mb4; ALTER TABLE a ENGINE=InnoDB", "rewrite rewrite"),
        ("/*!40101 DROP TABLE `a` */; # DROP TABLE b", "data-loss"),
        ("ALTER TABLE `a` ADD (b int NOT NULL, c int), DROP PRIMARY KEY", "required-column rewrite"),
    ],
)
def test_hazards(sql, expected):
    assert rules(sql) == expected


@pytest.mark.parametrize(
    "sql",
    [
        "CREATE TABLE a (id serial PRIMARY KEY, name varchar(9) NOT NULL, at timestamp)",
        "ALTER TABLE a ADD COLUMN b text, ADD c int NOT NULL DEFAULT 0, ADD d timestamptz DEFAULT now()",
        "ALTER TABLE a ADD key varchar(9), ADD b text DEFAULT 'NOT NULL UNIQUE'",
        "CREATE UNIQUE INDEX CONCURRENTLY i ON a (b); ALTER TABLE a ADD CONSTRAINT u UNIQUE USING INDEX i",
        "ALTER TABLE a ADD CONSTRAINT f FOREIGN KEY (b) REFERENCES c (d) NOT VALID",
        "BEGIN; CREATE TABLE a (b int); CREATE INDEX i ON a (b); COMMIT",
        "-- DROP TABLE a;\n/* TRUNCATE b; */ COMMENT ON TABLE a IS 'DROP TABLE a; x'",
        "ALTER TABLE `a` ADD COLUMN b int NULL, ALGORITHM=INSTANT",
        "INSERT INTO a VALUES (1, 'select', 'Dear ${name}', '{{1},{2}}')",
        "ALTER TABLE a ADD b varchar(3) DEFAULT 'x'::character varying(3), ADD c date DEFAULT (now())",
        "CREATE FUNCTION f() RETURNS void LANGUAGE sql BEGIN ATOMIC DELETE FROM a; DELETE FROM b; END",
    ],
)
def test_safe_statements_and_no_advice_on_style(sql):
    assert hazards(sql) == []


@pytest.mark.parametrize(
    ("up", "down"),
    [
        ("-- +goose Up", "-- +goose Down"),
        ("-- +migrate Up", "-- +migrate Down"),
        ("-- migrate:up transaction:false", "-- migrate:down"),
        ("-- Up Migration", "-- Down Migration"),
        ("# --- !Ups", "# --- !Downs"),
        ("", "-- //@UNDO"),
        ("", "---- create above / drop below ----"),
    ],
)
def test_the_way_back_is_told_only_beside_a_risky_way_up(up, down):
    assert hazards(f"{up}\nALTER TABLE a ADD b int;\n{down}\nALTER TABLE a DROP b;") == []
    found = hazards(f"{up}\nALTER TABLE a ADD b int NOT NULL;\n{down}\nALTER TABLE a DROP b;")
    assert [(one.rule, one.line) for one in found] == [("required-column", 2), ("way-back", 4)]


def test_a_procedure_is_judged_when_it_is_called():
    procedure = """DELIMITER //
        CREATE PROCEDURE tidy() BEGIN
          IF EXISTS (SELECT CASE WHEN 1 THEN 1 END) THEN
            ALTER TABLE a DROP COLUMN b;
          END IF;
        END //
        DELIMITER ;
    """
    assert hazards(procedure) == []
    found = [(one.rule, one.line) for one in hazards(f"{procedure}CALL tidy();")]
    assert found == [("not-analysed", 8), ("data-loss", 4)]


def test_validating_in_the_transaction_that_added_a_constraint_locks():
    steps = "ALTER TABLE a ADD CONSTRAINT c CHECK (b > 0) NOT VALID; ALTER TABLE a VALIDATE CONSTRAINT c;"
    assert [one.type for one in hazards(steps)] == ["schema"]
    assert [one.type for one in hazards(f"BEGIN; {steps} COMMIT")] == ["lock"]


def test_views_and_types_that_leave_or_change_in_a_schema_file():
    old = "CREATE VIEW v AS SELECT 1; CREATE TYPE t AS ENUM ('a', 'b');"
    assert rules("CREATE TYPE t AS ENUM ('a');", old) == "replace drop"


def test_a_schema_file_is_compared_by_column():
    old = "CREATE TABLE a (id int, b text, c int, d int);\nCREATE TABLE gone (id int);\nCREATE INDEX i ON a (id);"
    new = "CREATE TABLE a (id int, c bigint, d int, e int NOT NULL);\nCREATE INDEX i ON a (id);"
    found = [(one.rule, one.target) for one in hazards(new, old)]
    assert found == [
        ("data-loss", "a.b"),
        ("column-type", "a.c"),
        ("required-column", "a.e"),
        ("data-loss", "gone"),
    ]


WORDS = "ALTER TABLE ADD DROP COLUMN DO $$ ' \" ` ( ) , ; a . IF EXISTS RENAME TO CREATE INDEX ON {{ }} -- \n"


@given(st.lists(st.sampled_from(WORDS.split(" ")), max_size=12))
def test_nothing_before_a_drop_makes_a_file_look_safe(words):
    try:
        assert hazards(f"{' '.join(words)}\n; DROP TABLE kept")
    except StewardError as error:
        assert "not closed" in str(error)
