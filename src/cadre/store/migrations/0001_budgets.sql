CREATE TABLE budgets (
    id TEXT PRIMARY KEY,
    total INTEGER NOT NULL,
    spent INTEGER NOT NULL DEFAULT 0,
    used_at REAL NOT NULL
);

CREATE TABLE approvals (
    kind TEXT NOT NULL,
    subject TEXT NOT NULL,
    fingerprint TEXT NOT NULL,
    PRIMARY KEY (kind, subject)
);
