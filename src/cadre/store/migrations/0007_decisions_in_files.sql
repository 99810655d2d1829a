-- 'state': the decision lives in this row. 'file': it was given a file, and the row is only a copy that is kept.
-- 'unknown': an earlier release stored it, and git's history has not yet been asked whether it has a file.
ALTER TABLE decisions ADD COLUMN home TEXT NOT NULL DEFAULT 'unknown';
-- A new random number with each write, so that a running server knows when to read the decisions again.
ALTER TABLE decisions ADD COLUMN revision INTEGER NOT NULL DEFAULT 0;
-- A decision's rules, as JSON lists of regular expressions and of globs.
ALTER TABLE decisions ADD COLUMN forbid TEXT NOT NULL DEFAULT '[]';
ALTER TABLE decisions ADD COLUMN requires TEXT NOT NULL DEFAULT '[]';

DROP TRIGGER decision_added;
DROP TRIGGER decision_updated;
DROP TABLE decision_terms;

UPDATE decisions SET home = 'file' WHERE uid IN (SELECT uid FROM carried_decisions);
DROP TABLE carried_decisions;
DROP TABLE carried_files;
