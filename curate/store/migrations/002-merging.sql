-- A merged workspace has another value for a text, a drop or a plain field. Labels are in `referrals`.
CREATE TABLE conflicts (
    seq INTEGER NOT NULL REFERENCES articles (seq),
    field TEXT NOT NULL,
    theirs TEXT,
    workspace TEXT NOT NULL,
    -- How far the history had come. Only a later decision settles the conflict.
    found_after INTEGER NOT NULL,
    PRIMARY KEY (seq, field)
);

-- Undoing the decision opens the conflict again.
CREATE VIEW open_conflicts AS
SELECT * FROM conflicts WHERE NOT EXISTS (
    SELECT 1 FROM history
    WHERE (history.seq, history.field, basis) = (conflicts.seq, conflicts.field, 'adjudicated')
        AND stands AND number > found_after
);

CREATE TRIGGER conflict_added AFTER INSERT ON conflicts
BEGIN INSERT INTO touched (seq) VALUES (new.seq); END;
CREATE TRIGGER conflict_deleted AFTER DELETE ON conflicts
BEGIN INSERT INTO touched (seq) VALUES (old.seq); END;
