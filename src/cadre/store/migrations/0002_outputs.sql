CREATE TABLE output_texts (
    digest TEXT PRIMARY KEY,
    text TEXT NOT NULL
);

-- AUTOINCREMENT, so that the id of a pruned output never names another one.
CREATE TABLE outputs (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    kind TEXT NOT NULL,
    command TEXT NOT NULL,
    reader TEXT NOT NULL,
    worktree TEXT NOT NULL,
    folder TEXT NOT NULL,
    state TEXT NOT NULL,
    exit_code INTEGER,
    seconds REAL NOT NULL,
    size INTEGER NOT NULL,
    clipped INTEGER NOT NULL,
    verdict TEXT NOT NULL,
    process TEXT NOT NULL,
    stored_at REAL NOT NULL,
    digest TEXT NOT NULL REFERENCES output_texts (digest)
);
