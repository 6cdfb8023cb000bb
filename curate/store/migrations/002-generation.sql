-- Format 1 stored the faults of generated texts as sentences.
CREATE TEMP TABLE fault_codes (words TEXT PRIMARY KEY, code TEXT);
INSERT INTO fault_codes VALUES
    ('equals its parent', 'equals_parent'),
    ('holds special tokens', 'special_tokens'),
    ('changes script', 'changes_script'),
    ('changes or invents a number', 'changes_number'),
    ('gains or loses a negation', 'changes_negation'),
    ('drifts in meaning', 'drifts'),
    ('empty output', 'empty_output'),
    ('cut off', 'cut_off'),
    ('refused by the model', 'refused'),
    ('the model cannot read it', 'unreadable'),
    ('no answer from the endpoint', 'no_answer'),
    ('not in the target language', 'untranslated');
UPDATE articles SET dropped = code FROM fault_codes WHERE dropped = words;
UPDATE generated SET output = json_object('fault', code) FROM fault_codes
    WHERE json_extract(output, '$.fault') = words;
DROP TABLE fault_codes;

-- A translation goes out of use when the text of its original changes, until it is translated again.
CREATE INDEX translations_by_original ON articles (parent_id) WHERE method = 'translate';
CREATE TRIGGER outdate_translations AFTER UPDATE OF revision ON articles WHEN new.revision != old.revision
BEGIN
    UPDATE articles SET dropped = 'original_changed'
    WHERE method = 'translate' AND parent_id = new.id AND dropped IS NULL;
END;
