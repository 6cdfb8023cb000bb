-- An incident holds a reason code in place of a sentence.
UPDATE incidents SET problem = CASE problem
    WHEN 'someone else answered in this project' THEN 'other_author'
    WHEN 'someone else wrote or changed the answer' THEN 'other_editor'
    WHEN 'the item''s text was changed on the server' THEN 'text_changed'
    WHEN 'the answer is none of the choices' THEN 'not_an_answer'
    WHEN 'the answer was deleted on the server; the synced one is kept' THEN 'answer_deleted'
    ELSE 'task_deleted'
END;

-- Whose each imported annotation is, since one form of an export names people and another numbers them.
CREATE TABLE exported_answers (
    key TEXT PRIMARY KEY,
    seat INTEGER NOT NULL REFERENCES seats (id)
) WITHOUT ROWID;

-- A hash of each text that went into a workbook or to the lead, which tells whether it has been edited there.
CREATE TABLE written_cells (
    ticket TEXT NOT NULL,
    field TEXT NOT NULL,
    digest TEXT NOT NULL,
    PRIMARY KEY (ticket, field, digest)
) WITHOUT ROWID;

-- An item that the lead skipped still waits for a ruling.
UPDATE judgments SET is_current = 0 WHERE label IS NULL
    AND seat IN (SELECT id FROM seats JOIN rounds ON name = round WHERE kind = 'adjudication');
