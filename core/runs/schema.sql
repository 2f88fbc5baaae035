CREATE TABLE runs (
    position INTEGER PRIMARY KEY,  -- order of last execution
    key TEXT NOT NULL UNIQUE,
    series TEXT NOT NULL,          -- runs of one job on one subject
    stem TEXT NOT NULL,            -- a local run's key without its suffix
    outcome TEXT NOT NULL,
    subject TEXT NOT NULL,         -- owner/repo:number
    head TEXT NOT NULL,
    decision TEXT NOT NULL,
    tally TEXT NOT NULL,
    as_of TEXT NOT NULL,
    due_at TEXT,
    publication TEXT NOT NULL DEFAULT ''
);
CREATE INDEX runs_by_series ON runs (series, position);
CREATE INDEX runs_by_stem ON runs (stem);

-- The newest commit that each pull request or branch is known to have.
CREATE TABLE run_heads (
    subject TEXT PRIMARY KEY,
    head TEXT NOT NULL,
    as_of TEXT NOT NULL,
    open INTEGER NOT NULL
);
