# What each clause of ALTER TABLE, and each other statement, puts at risk. The first match counts.
# `match` is a regular expression for the start of one, with tokens parted by single spaces, in which
#   <x> is a name, <x…> is the rest, and [WORD] is optional: [IF EXISTS] also stands for IF NOT EXISTS,
#   and [CONSTRAINT] takes the constraint's name with it.
# A risk is `type rule: text`, and its text may use the names. An entry with no risks is safe.

clauses:
  - match: 'DROP (?:CONSTRAINT|FOREIGN KEY|CHECK) [IF EXISTS] <constraint>'
    risks:
      schema drop-constraint: "drops constraint {constraint} of {table}, which no longer guards its data"
  - match: 'DROP PRIMARY KEY'
    risks:
      lock rewrite: "drops the primary key of {table}, which rewrites it under a lock"
  - match: 'DROP (?:INDEX|KEY) [IF EXISTS] (?!CASCADE|RESTRICT)<index>'
    risks:
      schema drop-index: "drops index {index} of {table}; queries that use it slow down"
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
  - match: 'ALTER [COLUMN] <name> (?P<what>(?:ADD GENERATED|SET|RESTART).*)'
    risks:
      schema other: "changes {table}: {what}"
  - match: 'ADD [CONSTRAINT] (?:UNIQUE|PRIMARY KEY) USING INDEX'
  - match: 'ADD [CONSTRAINT] (?:FOREIGN KEY|CHECK) .* NOT VALID'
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
  - match: 'ADD [COLUMN] [IF EXISTS] <name> (?:(?:BIG|SMALL)?SERIAL\d?|.* (?:AUTO_INCREMENT|AS IDENTITY|STORED|PRIMARY KEY))'
    risks:
      lock rewrite: >-
        adds column {table}.{name} with a value for each row, which rewrites the table under a lock
  - match: 'ADD [COLUMN] [IF EXISTS] <name> .*DEFAULT (?:\( )*(?:\w+\.)?(?:random|gen_random_uuid|uuid_generate_v\w+|uuidv\d|uuid|clock_timestamp|timeofday|nextval) \('
    risks:
      lock rewrite: >-
        adds column {table}.{name} with a volatile default, which rewrites the table under a lock
  - match: 'ADD [COLUMN] [IF EXISTS] <name>(?!.* (?:DEFAULT (?!NULL\b)|AS \()) .* NOT NULL'
    risks:
      data required-column: >-
        adds {table}.{name} as NOT NULL with no default: existing rows need a backfill, and old code's
        inserts fail
  - match: 'ADD [COLUMN] [IF EXISTS] <name> .* UNIQUE'
    risks:
      lock unique-constraint: >-
        adds a unique constraint to {table}, locking it while the index is built; duplicates fail it
  - match: 'ADD [COLUMN] [IF EXISTS] <name> .* (?:REFERENCES|CHECK)'
    risks:
      lock foreign-key: >-
        adds {table}.{name} with a constraint, locking the table while every row is checked
  - match: 'ADD [COLUMN] [IF EXISTS] <name> [^ ]+'
  - match: 'VALIDATE CONSTRAINT <constraint>'
    risks:
      schema validate: "checks every row of {table} against {constraint}, and fails if one breaks it"
  - match: '(?P<what>(?:CONVERT TO|SET TABLESPACE|SET (?:UN)?LOGGED|SET ACCESS METHOD|ENGINE|ROW_FORMAT|FORCE$|ORDER BY|ALGORITHM (?:= )?COPY|(?:REORGANIZE |COALESCE |REMOVE )?PARTITION(?:ING)?).*)'
    risks:
      lock rewrite: "rewrites table {table} under a lock ({what})"
  - match: '(?P<what>(?:ATTACH|DETACH) PARTITION (?!.* CONCURRENTLY)[^ ]+|LOCK (?:= )?(?:SHARED|EXCLUSIVE))'
    risks:
      lock lock: "locks {table} ({what})"
  - match: 'SET SCHEMA <to>'
    risks:
      schema rename-table: "moves {table} to schema {to}, which breaks code that uses the old name"
  - match: 'ALGORITHM|LOCK|COMMENT|AUTO_INCREMENT|OWNER TO|(?:RE)?SET \(|[DEFAULT] (?:CHARACTER SET|CHARSET|COLLATE)'
  - match: '(?P<what>(?:ENABLE|DISABLE|FORCE|NO|INHERIT|REPLICA|DETACH|CLUSTER|ALTER (?:INDEX|CONSTRAINT)) .*)'
    risks:
      schema other: "changes {table}: {what}"

statements:
  - match: 'DROP [FOREIGN] TABLE [IF EXISTS] <table…>'
    risks:
      data data-loss: "drops table {table}: its data is lost"
  - match: 'TRUNCATE [TABLE] [ONLY] <table…>'
    risks:
      data data-loss: "truncates {table}: its data is lost"
  - match: 'DROP (?P<what>DATABASE|SCHEMA|OWNED BY) [IF EXISTS] <name…>'
    risks:
      data data-loss: "drops {what} {name}: its data is lost"
  - match: 'DROP (?P<what>TYPE|DOMAIN|EXTENSION) [IF EXISTS] <name> CASCADE'
    risks:
      data data-loss: "drops {what} {name} with every column that uses it: their data is lost"
  - match: 'DELETE (?:[^ ]+ )*?FROM [ONLY] <table>'
    risks:
      data data-loss: "deletes rows of {table}: their data is lost"
  - match: '(?:UPDATE (?:ONLY |IGNORE )?|(?:MERGE|REPLACE) INTO )<table>'
    risks:
      data backfill: >-
        updates rows of {table} (a backfill), locking them until it commits; the old values are gone
  - match: 'INSERT [IGNORE] INTO <table> .*(?:SELECT|DO UPDATE|KEY UPDATE)'
    risks:
      data copy: "fills {table} from existing rows (a backfill)"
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
    dialect: mysql
    risks:
      lock index: >-
        builds an index on {table}, which needs a metadata lock and delays replicas on a large table
  - match: 'CREATE [UNIQUE] INDEX [IF EXISTS] (?:<index> )?ON [ONLY] <table>'
    risks:
      lock index: "builds index {index} on {table} without CONCURRENTLY, under a lock that blocks writes"
  - match: 'LOCK (?:TABLES? )?[ONLY] <table>'
    risks:
      lock lock: "locks {table}"
  - match: '(?P<what>(?:VACUUM (?:\( )?FULL|CLUSTER|REINDEX|OPTIMIZE|REFRESH MATERIALIZED VIEW).*)'
    risks:
      lock rewrite: "rewrites under a lock: {what}"
  - match: 'ALTER (?:INDEX|SEQUENCE) [IF EXISTS] [^ ]+ (?:OWNED BY|OWNER TO|ATTACH)|ALTER INDEX [IF EXISTS] [^ ]+ RENAME|ALTER .* OWNER TO [^ ]+$'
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
  - match: 'CREATE [OR REPLACE] (?:CONSTRAINT )?TRIGGER <trigger> .*?ON <table>'
    risks:
      schema trigger: "adds trigger {trigger}, which runs on writes to {table}"
  - match: 'CREATE OR REPLACE (?P<what>\w+) <name>'
    risks:
      schema replace: "defines or replaces {what} {name}; what it now does was not analysed"
  - match: '(?P<what>(?:REVOKE|CREATE (?:POLICY|RULE)|ALTER (?:SEQUENCE|TYPE|DOMAIN|POLICY|VIEW|FUNCTION|DATABASE)) .*)'
    risks:
      schema other: "runs {what}"
  - match: 'BEGIN(?: TRANSACTION| WORK)?$|START TRANSACTION|COMMIT|END$|ROLLBACK|SAVEPOINT|SET|RESET|USE|COMMENT ON|GRANT|ANALYZE|UNLOCK TABLES'
  - match: 'INSERT|CREATE (?:EXTENSION|SCHEMA|DATABASE|SEQUENCE|TYPE|DOMAIN|[MATERIALIZED] VIEW|FUNCTION)'
