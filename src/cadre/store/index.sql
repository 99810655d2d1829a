CREATE TABLE meta (key TEXT PRIMARY KEY, value TEXT NOT NULL);

CREATE TABLE files (
    id INTEGER PRIMARY KEY,
    path TEXT NOT NULL UNIQUE,
    blob TEXT NOT NULL,
    sha256 TEXT NOT NULL,
    size INTEGER NOT NULL,
    lines INTEGER NOT NULL,
    terms INTEGER NOT NULL,
    language TEXT NOT NULL,
    role TEXT NOT NULL,
    encoding TEXT NOT NULL,
    masks TEXT NOT NULL,
    skip TEXT NOT NULL,
    problem TEXT NOT NULL,
    secrets TEXT NOT NULL
);

-- A copy of `files`, as a JSON list of its columns. Every call reads all files, and this loads four times as fast.
CREATE TABLE files_as_json (columns TEXT NOT NULL);

CREATE TABLE documents (
    file_id INTEGER PRIMARY KEY,
    vocabulary TEXT NOT NULL,
    stream BLOB NOT NULL,
    outline BLOB NOT NULL,
    passages BLOB NOT NULL
);

CREATE TABLE definitions (
    file_id INTEGER NOT NULL,
    name TEXT NOT NULL,
    kind TEXT NOT NULL,
    parent TEXT NOT NULL,
    signature TEXT NOT NULL,
    start INTEGER NOT NULL,
    line INTEGER NOT NULL,
    "end" INTEGER NOT NULL,
    exported INTEGER NOT NULL,
    decorators TEXT NOT NULL,
    comment TEXT NOT NULL
);
CREATE INDEX definitions_by_file ON definitions (file_id);
CREATE INDEX definitions_by_name ON definitions (name, file_id);

CREATE TABLE imports (
    file_id INTEGER NOT NULL,
    module TEXT NOT NULL,
    names TEXT NOT NULL,
    line INTEGER NOT NULL,
    "end" INTEGER NOT NULL,
    bound TEXT NOT NULL
);
CREATE INDEX imports_by_file ON imports (file_id);

CREATE TABLE name_tables (
    file_id INTEGER PRIMARY KEY,
    vocabulary TEXT NOT NULL,
    name_ids BLOB NOT NULL,
    offsets BLOB NOT NULL,
    roles BLOB NOT NULL,
    receivers BLOB NOT NULL,
    steps BLOB NOT NULL,
    declarations BLOB NOT NULL,
    line_starts BLOB NOT NULL,
    comments BLOB NOT NULL,
    strings BLOB NOT NULL
);

CREATE TABLE endpoints (
    file_id INTEGER NOT NULL,
    channel TEXT NOT NULL,
    offers INTEGER NOT NULL,
    key TEXT NOT NULL,
    line INTEGER NOT NULL,
    method TEXT NOT NULL,
    handler TEXT NOT NULL
);
CREATE INDEX endpoints_by_file ON endpoints (file_id);
CREATE INDEX endpoints_by_channel ON endpoints (channel, offers);

CREATE TABLE edges (importer TEXT NOT NULL, imported TEXT NOT NULL, PRIMARY KEY (importer, imported)) WITHOUT ROWID;
CREATE INDEX edges_by_imported ON edges (imported);

-- In how many files a term stands, and how many of those are source files.
CREATE TABLE terms (term TEXT PRIMARY KEY, files INTEGER NOT NULL, sources INTEGER NOT NULL) WITHOUT ROWID;
CREATE VIRTUAL TABLE search USING fts5(path, names, body, content='', tokenize="ascii tokenchars '_'");

CREATE TABLE commits (
    id INTEGER PRIMARY KEY,
    hash TEXT NOT NULL UNIQUE,
    time INTEGER NOT NULL,
    subject TEXT NOT NULL,
    files INTEGER NOT NULL
);
CREATE TABLE changes (commit_id INTEGER NOT NULL, path TEXT NOT NULL, PRIMARY KEY (commit_id, path)) WITHOUT ROWID;
CREATE INDEX changes_by_path ON changes (path);
CREATE VIRTUAL TABLE messages USING fts5(terms, tokenize="ascii tokenchars '_'");
CREATE TABLE churn (path TEXT PRIMARY KEY, commits INTEGER NOT NULL, recent REAL NOT NULL, age INTEGER NOT NULL) WITHOUT ROWID;
CREATE INDEX churn_by_recent ON churn (recent DESC, path);
CREATE INDEX churn_by_age ON churn (age, path);
