CREATE TABLE usage (
    id INTEGER PRIMARY KEY,
    at REAL NOT NULL,
    tool TEXT NOT NULL,
    server TEXT NOT NULL, -- one run of the MCP server; empty for the command line
    task TEXT NOT NULL,
    workflow TEXT NOT NULL,
    milliseconds REAL NOT NULL,
    tokens INTEGER NOT NULL,
    baseline INTEGER NOT NULL,
    failed INTEGER NOT NULL,
    again INTEGER NOT NULL, -- it fetched what an earlier call's baseline had already counted
    claims TEXT NOT NULL -- hashes of the files or the command that its own baseline counts
);

CREATE INDEX usage_by_time ON usage (at);

CREATE TABLE servers (
    id TEXT PRIMARY KEY,
    at REAL NOT NULL,
    tools TEXT NOT NULL -- as given to --tools; empty for the default list
);
