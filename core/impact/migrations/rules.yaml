# What each clause of ALTER TABLE, and each other statement, puts at risk. The first match counts.
# `match` is a regular expression for the start of one, with tokens parted by single spaces, in which
#   <x> is a name, <x…> is the rest, and [WORD] is optional: [IF EXISTS] also stands for IF NOT EXISTS,
#   and [CONSTRAINT] takes the constraint's name with it.
# A risk is `type rule: text`, and its text may use the names. An entry with no risks is safe.
# With `read_on`, the next match counts as well. `when` holds an entry to `mysql`, to an open `transaction`,
#   or to one that has added an `unvalidated` constraint.

clauses:
  - match: 'DROP (?:CONSTRAINT|FOREIGN KEY|CHECK) [IF EXISTS] <constraint…>'
    risks:
      schema drop-constraint: "drops constraint {constraint} of {table}, which no longer guards its data"
  - match: 'DROP PRIMARY KEY'
    risks:
      lock rewrite: "drops the primary key of {table}, which rewrites it under a lock"
  - match: 'DROP (?:INDEX|KEY) [IF EXISTS] (?!CASCADE|RESTRICT)<index>'
    risks:
      schema drop-index: "drops index {index} of {table}; queries that use it slow down"
  - match: 'DISCARD TABLESPACE'
    risks:
      data data-loss: "discards the tablespace of {table}: its data is lost"
  - match: '(?:DROP|TRUNCATE) PARTITION <part…>'
    risks:
      data data-loss: "empties partition {part} of {table}: its data is lost"
  - match: 'DROP [COLUMN] [IF EXISTS] <name>'
    risks:
      data data-loss: "drops column {table}.{name}: its data is lost, and code that uses it breaks"
  - match: 'RENAME (?:TO|AS) <to>'
    risks:
      schema rename-table: "renames table {table} to {to}, which breaks code that uses the old name"
  - match: 'RENAME (?:INDEX|KEY|CONSTRAINT) [^ ]+ TO [^ ]+'
  - match: 'RENAME [COLUMN] <name> TO <to>'
    risks:
      schema rename-column: >-
        renames column {table}.{name} to {to}, which breaks code that uses the old name
  - match: 'RENAME <to>$'
    risks:
      schema rename-table: "renames table {table} to {to}, which breaks code that uses the old name"
  - match: 'CHANGE [COLUMN] [IF EXISTS] "?(?P<name>[^ "]+)"? "?(?P=name)"?'
    risks:
      lock column-type: >-
        redefines column {table}.{name}, which may rewrite the table under a lock, or cut values
  - match: 'CHANGE [COLUMN] [IF EXISTS] <name> <to>'
    risks:
      schema rename-column: >-
        renames column {table}.{name} to {to}, which breaks code that uses the old name
      lock column-type: >-
        redefines column {table}.{name}, which may rewrite the table under a lock, or cut values
  - match: 'MODIFY [COLUMN] [IF EXISTS] <name>'
    risks:
      lock column-type: >-
        redefines column {table}.{name}, which may rewrite the table under a lock, or cut values
  - match: 'ALTER [COLUMN] <name> [SET DATA] TYPE <to…>'
    risks:
      lock column-type: >-
        changes the type of {table}.{name} to {to}, which may rewrite the table under a lock that blocks
        reads and writes
  - match: 'ALTER [COLUMN] <name> SET NOT NULL'
    risks:
      lock set-not-null: >-
        sets {table}.{name} NOT NULL, scanning the table under a lock that blocks reads and writes
      data backfill: "existing nulls in {table}.{name} need a backfill first"
  - match: 'ALTER [COLUMN] <name> DROP NOT NULL'
    risks:
      schema drop-not-null: "lets {table}.{name} be null, which its readers may not expect"
  - match: 'ALTER [COLUMN] <name> DROP (?:DEFAULT|IDENTITY|EXPRESSION)'
    risks:
      schema drop-default: "{table}.{name} loses its default, so inserts that leave it out change or fail"
  - match: 'ALTER [COLUMN] <name> SET (?:DEFAULT|STATISTICS|STORAGE|COMPRESSION|\()'
  - match: 'ALTER [COLUMN] <name> SET EXPRESSION'
    risks:
      lock rewrite: "computes {table}.{name} anew, which rewrites the table under a lock"
  - match: 'ALTER [COLUMN] <name> (?P<what>(?:ADD GENERATED|SET|RESTART).*)'
    risks:
      schema other: "changes {table}: {what}"
  - match: 'ADD [CONSTRAINT] (?:UNIQUE|PRIMARY KEY) USING INDEX'
  - match: 'ADD [CONSTRAINT] (?:FOREIGN KEY|CHECK|NOT NULL) .* NOT VALID'
  - match: 'ADD [CONSTRAINT] NOT NULL <name>'
    risks:
      lock set-not-null: >-
        sets {table}.{name} NOT NULL, scanning the table under a lock that blocks reads and writes
  - match: 'ADD [CONSTRAINT] PRIMARY KEY'
    risks:
      lock primary-key: "adds a primary key to {table}, locking it while the index is built"
  - match: 'ADD [CONSTRAINT] (?:UNIQUE|EXCLUDE)'
    risks:
      lock unique-constraint: >-
        adds a unique constraint to {table}, locking it while the index is built; duplicates fail it
  - match: 'ADD [CONSTRAINT] FOREIGN KEY'
    risks:
      lock foreign-key: "adds a foreign key to {table}, locking both tables while every row is checked"
  - match: 'ADD [CONSTRAINT] CHECK'
    risks:
      lock check: "adds a check to {table}, locking it while every row is checked"
  - match: 'ADD (?P<what>FULLTEXT|SPATIAL)'
    risks:
      lock rewrite: "rewrites table {table} under a lock ({what})"
  - match: 'ADD (?:INDEX|KEY)(?= \(| [^ ]+ (?:\( \D|USING))'
    risks:
      lock index: >-
        builds an index on {table}, which needs a metadata lock and delays replicas on a large table
  - match: 'ADD PARTITION'
  - match: 'ADD [COLUMN] [IF EXISTS] <name> .* UNIQUE'
    read_on: true
    risks:
      lock unique-constraint: >-
        adds {table}.{name} as unique, locking the table while the index is built
  - match: 'ADD [COLUMN] [IF EXISTS] <name> .* REFERENCES'
    read_on: true
    risks:
      lock foreign-key: "adds {table}.{name} with a foreign key, which locks both tables"
  - match: 'ADD [COLUMN] [IF EXISTS] <name> .* CHECK'
    read_on: true
    risks:
      lock check: "adds {table}.{name} with a check, locking the table while every row is checked"
  - match: 'ADD [COLUMN] [IF EXISTS] <name> (?:(?:BIG|SMALL)?SERIAL\d?|.* (?:AUTO_INCREMENT|AS IDENTITY|STORED|PRIMARY KEY))'
    risks:
      lock rewrite: >-
        adds column {table}.{name} with a value for each row, which rewrites the table under a lock
  # A default that calls any function but these may give each row another value.
  - match: >-
      ADD [COLUMN] [IF EXISTS] <name> .* DEFAULT (?:(?!REFERENCES |CHECK |ON )[^ ]+ )*?(?<!:: )(?<!AS )(?!(?:now|current_\w+|localtime\w*|(?:transaction|statement|utc)_timestamp|timezone|cast|varying|coalesce|concat|lower|upper|json\w+|to_\w+|date_trunc|row|REFERENCES|CHECK)
      )[\w."]+ \(
    risks:
      lock rewrite: >-
        adds column {table}.{name} with a volatile default, which rewrites the table under a lock
  - match: 'ADD [COLUMN] [IF EXISTS] <name>(?!.* (?:(?<!SET )DEFAULT (?!NULL\b)|AS \()) .*(?<! IS) NOT NULL'
    risks:
      data required-column: >-
        adds {table}.{name} as NOT NULL with no default: existing rows need a backfill, and old code's
        inserts fail
  - match: 'ADD [COLUMN] [IF EXISTS] <name> [^ ]+'
  - match: 'VALIDATE CONSTRAINT <constraint>'
    when: unvalidated
    risks:
      lock validate: >-
        checks every row of {table} against {constraint} in the transaction that added it, so under its lock
  - match: 'VALIDATE CONSTRAINT <constraint>'
    risks:
      schema validate: "checks every row of {table} against {constraint}, and fails if one breaks it"
  - match: '(?P<what>(?:CONVERT TO|SET TABLESPACE|SET (?:UN)?LOGGED|SET ACCESS METHOD|(?:[^ ]+ )*?(?:ENGINE|ROW_FORMAT) =|ENGINE|FORCE$|ORDER BY|ALGORITHM (?:= )?COPY|(?:RE\w+ |COALESCE )?PARTITION(?:ING)?).*)'
    risks:
      lock rewrite: "rewrites table {table} under a lock ({what})"
  - match: '(?P<what>(?:ATTACH|DETACH|EXCHANGE) PARTITION (?!.* CONCURRENTLY)[^ ]+|LOCK (?:= )?(?:SHARED|EXCLUSIVE))'
    risks:
      lock lock: "locks {table} ({what})"
  - match: 'SET SCHEMA <to>'
    risks:
      schema rename-table: "moves {table} to schema {to}, which breaks code that uses the old name"
  - match: 'ALGORITHM|LOCK|COMMENT|AUTO_INCREMENT|OWNER TO|(?:RE)?SET \(|[DEFAULT] (?:CHARACTER SET|CHARSET|COLLATE)'
  - match: '(?P<what>(?:ENABLE|DISABLE|FORCE|NO|SET WITHOUT|INHERIT|REPLICA|DETACH|CLUSTER|ALTER (?:INDEX|CONSTRAINT)) .*)'
    risks:
      schema other: "changes {table}: {what}"

statements:
  - match: 'CREATE [UNLOGGED] TABLE [IF EXISTS] <table> (?:.* )?SELECT'
    risks:
      data copy: "fills {table} from existing rows (a backfill)"
  - match: 'CREATE (?:(?:TEMP|TEMPORARY|UNLOGGED) )?TABLE|DROP TEMPORARY TABLE'
  - match: '(?:DROP [FOREIGN] |CREATE OR REPLACE )TABLE [IF EXISTS] <table>'
    risks:
      data data-loss: "drops table {table}: its data is lost"
  - match: 'TRUNCATE [TABLE] [ONLY] <table>'
    risks:
      data data-loss: "truncates {table}: its data is lost"
  - match: 'DROP (?P<what>DATABASE|SCHEMA|OWNED BY) [IF EXISTS] <name…>'
    risks:
      data data-loss: "drops {what} {name}: its data is lost"
  - match: 'DROP (?P<what>TYPE|DOMAIN|EXTENSION) [IF EXISTS] (?P<name>.+) CASCADE'
    risks:
      data data-loss: "drops {what} {name} with every column that uses it: their data is lost"
  - match: 'DELETE (?:[^ ]+ )*?FROM [ONLY] <table>'
    risks:
      data data-loss: "deletes rows of {table}: their data is lost"
  - match: '(?:UPDATE (?:LOW_PRIORITY )?(?:ONLY |IGNORE )?|(?:MERGE|REPLACE) INTO )<table>'
    risks:
      data backfill: >-
        updates rows of {table} (a backfill), locking them until it commits; the old values are gone
  - match: 'INSERT [IGNORE] INTO <table> .*(?:SELECT|DO UPDATE|KEY UPDATE)'
    risks:
      data copy: "fills {table} from existing rows (a backfill)"
  - match: '(?P<what>(?:CREATE [UNIQUE] |DROP |RE)INDEX .*?CONCURRENTLY)'
    when: transaction
    risks:
      schema in-transaction: "runs {what} inside a transaction, which PostgreSQL refuses"
  - match: 'DROP INDEX CONCURRENTLY|CREATE [UNIQUE] INDEX CONCURRENTLY|REINDEX .*CONCURRENTLY|REFRESH MATERIALIZED VIEW CONCURRENTLY'
  - match: 'DROP INDEX [IF EXISTS] <index> ON <table>'
    risks:
      schema drop-index: "drops index {index} of {table}; queries that use it slow down"
  - match: 'DROP INDEX [IF EXISTS] <index…>'
    risks:
      lock drop-index: "drops index {index} without CONCURRENTLY, under a lock that blocks reads and writes"
  - match: 'CREATE (?P<what>FULLTEXT|SPATIAL) INDEX .*?ON <table>'
    risks:
      lock rewrite: "rewrites table {table} under a lock ({what})"
  - match: 'CREATE [UNIQUE] INDEX (?:[^ ]+ )*?ON <table>'
    when: mysql
    risks:
      lock index: >-
        builds an index on {table}, which needs a metadata lock and delays replicas on a large table
  - match: 'CREATE [UNIQUE] INDEX [IF EXISTS] (?:<index> )?ON [ONLY] <table>'
    risks:
      lock index: "builds index {index} on {table} without CONCURRENTLY, under a lock that blocks writes"
  - match: 'LOCK (?:TABLES? )?[ONLY] <table>'
    risks:
      lock lock: "locks {table}"
  - match: '(?P<what>(?:VACUUM .*?\bFULL\b|CLUSTER|REINDEX|OPTIMIZE|REFRESH MATERIALIZED VIEW|ALTER .* SET TABLESPACE).*)'
    risks:
      lock rewrite: "rewrites under a lock: {what}"
  - match: 'ALTER (?:INDEX|SEQUENCE) [IF EXISTS] [^ ]+ (?:OWNED BY|OWNER TO|ATTACH)|ALTER INDEX [IF EXISTS] [^ ]+ RENAME|ALTER .* OWNER TO [^ ]+$'
  - match: 'ALTER DOMAIN <name> (?:ADD(?!.* NOT VALID)|SET NOT NULL)'
    risks:
      lock check: "constrains domain {name}, locking each table that uses it while every row is checked"
  - match: 'CREATE DOMAIN <name> .*(?:CHECK|NOT NULL)'
    risks:
      lock domain: "defines domain {name} with a constraint: adding a column of it rewrites the table"
  - match: 'ALTER TYPE <type> DROP ATTRIBUTE [IF EXISTS] <name>'
    risks:
      data data-loss: "drops attribute {name} of type {type}: its data is lost"
  - match: 'ALTER TYPE <name> ADD VALUE [IF EXISTS] <value>'
    risks:
      schema enum-value: >-
        adds {value} to type {name}; it cannot be taken out again, and old code may not know it
  - match: 'ALTER (?P<what>[MATERIALIZED] \w+) [IF EXISTS] <name> RENAME <rest…>'
    risks:
      schema rename: "renames in {what} {name} ({rest}), which breaks code that uses the old name"
  - match: 'DROP (?P<what>[MATERIALIZED] \w+) [IF EXISTS] <name…>'
    risks:
      schema drop: "drops {what} {name}, which breaks what uses it"
  - match: 'CREATE [OR REPLACE] (?:CONSTRAINT |DEFINER .*?)?TRIGGER <trigger> .*?ON <table>'
    risks:
      schema trigger: "adds trigger {trigger}, which runs on writes to {table}"
  - match: 'CREATE OR REPLACE (?P<what>[MATERIALIZED] \w+) <name>'
    risks:
      schema replace: "defines or replaces {what} {name}; what it now does was not analysed"
  - match: '(?P<what>(?:REVOKE|CREATE (?:POLICY|RULE|PUBLICATION)|ALTER (?:DEFAULT PRIVILEGES|PUBLICATION|ROLE|EXTENSION|SEQUENCE|TYPE|DOMAIN|POLICY|VIEW|FUNCTION|DATABASE)) .*)'
    risks:
      schema other: "runs {what}"
  - match: '(?:BEGIN|END)(?: TRANSACTION| WORK)?(?:$| ISOLATION)|START TRANSACTION|COMMIT|ROLLBACK|SAVEPOINT|RELEASE'
  - match: 'SET|RESET|USE|COMMENT ON|GRANT|ANALYZE|VACUUM|UNLOCK TABLES|DEALLOCATE'
  - match: 'SELECT [^ ]+$|SELECT (?:pg_catalog\.)?set_config \([^()]*\)$'
  - match: 'INSERT|COPY .* FROM stdin|CREATE (?:EXTENSION|SCHEMA|DATABASE|SEQUENCE|TYPE|DOMAIN|ROLE|STATISTICS)'
  - match: 'CREATE (?:(?:ALGORITHM|DEFINER) .*?)?(?:[MATERIALIZED] VIEW|FUNCTION|PROCEDURE)'
