-- Fingerprints now hold what finds excerpts, so every row is hashed again. The settings are kept.
DROP TABLE fingerprints;
CREATE TABLE fingerprints (
    seq INTEGER PRIMARY KEY REFERENCES articles (seq),
    revision INTEGER NOT NULL
);
-- Apart from `fingerprints`, so that finding the changed rows reads none of these.
CREATE TABLE fingerprint_contents (
    seq INTEGER PRIMARY KEY REFERENCES articles (seq),
    keys BLOB NOT NULL,
    signatures BLOB NOT NULL,
    sets BLOB NOT NULL
);
UPDATE dedup_state SET checksum = '';

CREATE INDEX matches_by_row ON matches (seq);
CREATE INDEX matches_by_match ON matches (match_seq);
