-- Every row that a saved audit flagged. The audit's summary keeps only the first few of each check.
CREATE TABLE flagged_rows (
    audit TEXT NOT NULL,
    check_name TEXT NOT NULL,
    position INTEGER NOT NULL,
    id TEXT NOT NULL,
    detail TEXT NOT NULL,
    PRIMARY KEY (audit, check_name, position)
) WITHOUT ROWID;

INSERT INTO flagged_rows
SELECT name, checks.value ->> 'name', flagged.key, flagged.value ->> 'id', flagged.value ->> 'detail'
FROM summaries, json_each(content, '$.checks') AS checks, json_each(checks.value, '$.rows') AS flagged
WHERE kind = 'audit';
