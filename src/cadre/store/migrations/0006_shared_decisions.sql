ALTER TABLE decision_anchors ADD COLUMN watched INTEGER NOT NULL DEFAULT 0;

-- The decisions that came from files in the checkout, and whether its branch lacks them now.
CREATE TABLE carried_decisions (uid TEXT PRIMARY KEY, absent INTEGER NOT NULL);
CREATE TABLE carried_files (id INTEGER PRIMARY KEY, signature TEXT NOT NULL);

CREATE TABLE settled_suggestions (hash TEXT PRIMARY KEY);
