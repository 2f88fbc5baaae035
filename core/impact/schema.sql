-- Approvals and rejections given in this clone. The review file is written from these.
CREATE TABLE manifest_signatures (
    branch TEXT NOT NULL,
    signature TEXT NOT NULL,
    PRIMARY KEY (branch, signature)
) WITHOUT ROWID;

CREATE TABLE manifest_audits (
    manifest TEXT PRIMARY KEY,
    time TEXT NOT NULL,
    complete INTEGER NOT NULL,
    auditor TEXT NOT NULL,
    note TEXT NOT NULL
);
