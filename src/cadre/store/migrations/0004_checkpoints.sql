CREATE TABLE tasks (
    id TEXT PRIMARY KEY,
    branch TEXT NOT NULL,
    goal TEXT NOT NULL,
    goal_stated INTEGER NOT NULL, -- 0 while the goal is only a headline made from a prompt
    status TEXT NOT NULL,
    next_step TEXT NOT NULL,
    failure TEXT NOT NULL,
    workflow TEXT NOT NULL,
    topic TEXT NOT NULL, -- sorted hashes of keywords
    head TEXT NOT NULL,
    created_at REAL NOT NULL,
    saved_at REAL NOT NULL,
    used_at REAL NOT NULL
);

CREATE INDEX tasks_by_branch ON tasks (branch, used_at);

CREATE TABLE task_notes (
    id INTEGER PRIMARY KEY,
    task TEXT NOT NULL,
    kind TEXT NOT NULL,
    text TEXT NOT NULL,
    UNIQUE (task, kind, text)
);

CREATE TABLE task_files (
    task TEXT NOT NULL,
    path TEXT NOT NULL,
    fingerprint TEXT NOT NULL, -- empty for a file that was not there
    PRIMARY KEY (task, path)
);
