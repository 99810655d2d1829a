CREATE TABLE decisions (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    -- The same in every clone, which `id` is not.
    uid TEXT NOT NULL UNIQUE,
    title TEXT NOT NULL,
    rationale TEXT NOT NULL,
    tags TEXT NOT NULL CHECK (json_valid(tags)),
    status TEXT NOT NULL CHECK (status IN ('active', 'superseded', 'retired')),
    superseded_by TEXT NOT NULL,
    history TEXT NOT NULL CHECK (json_valid(history)),
    -- Each search term, with its share of the title.
    terms TEXT NOT NULL CHECK (json_valid(terms))
);

CREATE TABLE decision_anchors (
    decision_id INTEGER NOT NULL,
    name TEXT NOT NULL,
    path TEXT NOT NULL,
    symbol TEXT NOT NULL,
    shape TEXT NOT NULL,
    version TEXT NOT NULL,
    commit_id TEXT NOT NULL,
    branch TEXT NOT NULL,
    committed INTEGER NOT NULL,
    PRIMARY KEY (decision_id, path, symbol)
);
CREATE INDEX decision_anchors_by_path ON decision_anchors (path);
CREATE INDEX decision_anchors_by_name ON decision_anchors (name, path);

-- The anchored code as it was, masked.
CREATE TABLE decision_code (version TEXT, symbol TEXT, text TEXT NOT NULL, PRIMARY KEY (version, symbol));

-- Active decisions only. Triggers fill it, so it is whole again after rows have been salvaged.
CREATE TABLE decision_terms (
    term TEXT NOT NULL,
    decision_id INTEGER NOT NULL,
    title_share REAL NOT NULL,
    PRIMARY KEY (term, decision_id)
) WITHOUT ROWID;

CREATE TRIGGER decision_added AFTER INSERT ON decisions WHEN new.status = 'active' BEGIN
    INSERT INTO decision_terms SELECT key, new.id, value FROM json_each(new.terms);
END;

CREATE TRIGGER decision_updated AFTER UPDATE ON decisions BEGIN
    DELETE FROM decision_terms WHERE decision_id = old.id AND term IN (SELECT key FROM json_each(old.terms));
    INSERT INTO decision_terms SELECT key, new.id, value FROM json_each(new.terms) WHERE new.status = 'active';
END;
