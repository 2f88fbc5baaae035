CREATE TABLE requests (
    id TEXT PRIMARY KEY,
    kind TEXT NOT NULL,
    key TEXT NOT NULL,
    worktree TEXT NOT NULL,
    status TEXT NOT NULL,
    time TEXT NOT NULL,
    expires TEXT,
    body TEXT NOT NULL
);
CREATE INDEX requests_by_status ON requests (status, worktree);
CREATE INDEX requests_by_key ON requests (key);
CREATE INDEX requests_by_time ON requests (time);

CREATE TABLE notices (
    id INTEGER PRIMARY KEY,
    worktree TEXT NOT NULL,
    session TEXT NOT NULL,
    request TEXT NOT NULL,
    text TEXT NOT NULL
);
