CREATE TABLE sessions (
    id TEXT NOT NULL,
    subagent TEXT NOT NULL,
    host TEXT NOT NULL,
    worktree TEXT NOT NULL,
    agent TEXT NOT NULL,
    started TEXT NOT NULL,
    seen TEXT NOT NULL,
    ended TEXT,
    prompt TEXT NOT NULL,
    PRIMARY KEY (id, subagent)
);
CREATE INDEX sessions_by_seen ON sessions (seen);

-- Small facts that outlive an engine, such as "this branch was reminded".
CREATE TABLE memos (
    topic TEXT NOT NULL,
    key TEXT NOT NULL,
    value TEXT NOT NULL,
    PRIMARY KEY (topic, key)
) WITHOUT ROWID;
