-- Worktrees that steward knows more about than git does.
CREATE TABLE worktrees (
    root TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    made_by TEXT NOT NULL,
    branch TEXT NOT NULL,
    base TEXT NOT NULL,
    ready INTEGER NOT NULL,
    paused INTEGER NOT NULL,
    writer TEXT NOT NULL
);

CREATE TABLE leases (
    path TEXT PRIMARY KEY,
    worktree TEXT NOT NULL,
    agent TEXT NOT NULL,
    branch TEXT NOT NULL,
    session TEXT NOT NULL,
    time TEXT NOT NULL,
    call TEXT NOT NULL,
    unwritten TEXT NOT NULL
);

CREATE TABLE snapshots (
    worktree TEXT NOT NULL,
    path TEXT NOT NULL,
    agent TEXT NOT NULL,
    branch TEXT NOT NULL,
    session TEXT NOT NULL,
    call TEXT NOT NULL,
    time TEXT NOT NULL,
    before TEXT,
    after TEXT
);
CREATE INDEX snapshots_by_call ON snapshots (call);
CREATE INDEX snapshots_by_time ON snapshots (time);
CREATE INDEX snapshots_by_path ON snapshots (worktree, path);
