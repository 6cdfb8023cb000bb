-- Every change of a stored row. The fields are those of `curate.schemas.history.Change`.
CREATE TABLE history (
    number INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    seq INTEGER NOT NULL REFERENCES articles (seq),
    field TEXT NOT NULL,
    basis TEXT NOT NULL CHECK (basis IN ('given', 'annotators', 'adjudicated')),
    old TEXT,
    new TEXT,
    confidence REAL,
    action TEXT NOT NULL,
    who TEXT,
    reason TEXT,
    round TEXT,
    at TEXT NOT NULL,
    undoes TEXT,
    stands INTEGER NOT NULL
);
CREATE INDEX history_by_row ON history (seq, field);

-- The given value, as JSON, of a field that people corrected in the row itself.
CREATE TABLE originals (
    seq INTEGER NOT NULL REFERENCES articles (seq),
    field TEXT NOT NULL,
    value TEXT NOT NULL,
    PRIMARY KEY (seq, field)
) WITHOUT ROWID;

-- These ids are not random, so that two copies of one older workspace merge as equal.
INSERT INTO history (id, seq, field, basis, old, new, confidence, action, round, at, stands)
SELECT id || '.' || decisions.rowid || '.' || strftime('%s', decided_at) || '-0', seq, field, basis,
    lag(value, 1, CASE field WHEN 'label' THEN given_label WHEN 'topic' THEN topic END)
        OVER (PARTITION BY seq, field ORDER BY decisions.rowid),
    value, confidence, CASE basis WHEN 'annotators' THEN 'round' ELSE 'ruling' END, round, decided_at, 1
FROM decisions JOIN articles USING (seq) ORDER BY decisions.rowid;

INSERT INTO history (id, seq, field, basis, old, new, action, round, at, stands)
SELECT id || '.' || length(new) || '-' || field, seq, field, 'adjudicated', old, new,
    CASE kind WHEN 'copy' THEN 'review' ELSE 'ruling' END,
    (SELECT round FROM decisions AS d WHERE d.seq = articles.seq AND is_current ORDER BY basis),
    coalesce(
        (SELECT max(decided_at) FROM decisions AS d WHERE d.seq = articles.seq AND is_current), datetime('now')
    ),
    1
FROM (
    SELECT seq, 'headline' AS field, t.headline AS old, c.headline AS new
    FROM corrections AS c JOIN texts AS t USING (seq)
    UNION ALL SELECT seq, 'body', t.body, c.body FROM corrections AS c JOIN texts AS t USING (seq)
) JOIN articles USING (seq) WHERE new IS NOT NULL;

-- Format 1 stored reasons as sentences.
CREATE TEMP TABLE reason_codes (words TEXT PRIMARY KEY, code TEXT);
INSERT INTO reason_codes VALUES
    ('no text', 'no_text'),
    ('more cells than the header has names', 'misaligned'),
    ('replaced by a later import of its file', 'replaced'),
    ('import withdrawn', 'withdrawn'),
    ('import not finished: run it again', 'unfinished'),
    ('no longer extracted from its page', 'not_on_page'),
    ('audit: debunking text labelled fake', 'audit:debunking'),
    ('audit: wrong language', 'audit:language'),
    ('audit: garbled text', 'audit:garbled'),
    ('audit: phone numbers and e-mail addresses', 'audit:contact_details'),
    ('rejected in review', 'rejected_in_review'),
    ('equals another copy', 'same_as_another'),
    ('near-copy of a validation or test row', 'near_held_out'),
    ('near-copy of another group''s row', 'near_another_group'),
    ('over the other classes'' rate', 'over_the_rate'),
    ('left behind by a later run of augment', 'superseded'),
    ('no claim was found in the fact-check', 'no_claim'),
    ('copies with opposite labels', 'opposite_copies'),
    ('copies in the model''s text with opposite labels', 'opposite_model_texts'),
    ('similar rows with different labels', 'similar_rows_differ'),
    ('likely label error', 'likely_label_error');
UPDATE articles SET dropped = code FROM reason_codes WHERE dropped = words;
UPDATE articles SET hold = code FROM reason_codes WHERE hold = words;
UPDATE referrals SET reason = code FROM reason_codes WHERE reason = words;
DROP TABLE reason_codes;
