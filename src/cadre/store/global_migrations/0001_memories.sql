CREATE TABLE memories (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    kind TEXT NOT NULL,
    content TEXT NOT NULL,
    project TEXT NOT NULL, -- a salted hash of its path; empty outside a repository
    saved_at REAL NOT NULL,
    UNIQUE (kind, content)
);

CREATE VIRTUAL TABLE memory_terms USING fts5(terms, tokenize = "unicode61 tokenchars '_'");

CREATE TABLE noise (
    project TEXT NOT NULL,
    query TEXT NOT NULL, -- a salted hash of its terms
    times INTEGER NOT NULL,
    files INTEGER NOT NULL,
    seen_at REAL NOT NULL,
    PRIMARY KEY (project, query)
);

CREATE TABLE salt (value BLOB NOT NULL);

INSERT INTO salt VALUES (randomblob(16));
