-- A log of the rows that were written to, so that splits are compared with those rows only.
-- Triggers keep it, so that no writer can forget to.
CREATE TABLE touched (
    number INTEGER PRIMARY KEY,
    seq INTEGER NOT NULL
);

-- How far the articles and that log had come when a version of splits was built.
CREATE TABLE built_at (
    version_name TEXT PRIMARY KEY,
    digest TEXT NOT NULL,
    last_seq INTEGER NOT NULL,
    last_touch INTEGER NOT NULL
);

CREATE TRIGGER article_updated AFTER UPDATE ON articles
BEGIN INSERT INTO touched (seq) VALUES (new.seq); END;
CREATE TRIGGER columns_updated AFTER UPDATE OF extra ON texts
BEGIN INSERT INTO touched (seq) VALUES (new.seq); END;
CREATE TRIGGER decision_added AFTER INSERT ON decisions
BEGIN INSERT INTO touched (seq) VALUES (new.seq); END;
CREATE TRIGGER decision_updated AFTER UPDATE ON decisions
BEGIN INSERT INTO touched (seq) VALUES (new.seq); END;
CREATE TRIGGER referral_added AFTER INSERT ON referrals
BEGIN INSERT INTO touched (seq) VALUES (new.seq); END;
CREATE TRIGGER referral_deleted AFTER DELETE ON referrals
BEGIN INSERT INTO touched (seq) VALUES (old.seq); END;
CREATE TRIGGER evidence_added AFTER INSERT ON evidence
BEGIN INSERT INTO touched (seq) VALUES (new.seq); END;
