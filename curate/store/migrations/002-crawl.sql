-- Format 1 stored a page's reason in words.
UPDATE pages SET reason = CASE reason
    WHEN 'disallowed by robots.txt' THEN 'robots'
    WHEN 'robots.txt unreachable' THEN 'no_robots'
    WHEN 'not an HTTP address' THEN 'not_http'
    WHEN 'on another site' THEN 'other_site'
    WHEN 'time-out' THEN 'time_out'
    WHEN 'invalid TLS certificate' THEN 'bad_certificate'
    WHEN 'asked to come back later' THEN 'long_wait'
    WHEN 'not an HTML page' THEN 'not_html'
    ELSE replace(reason, ' ', '_')
END;

-- A stale page is fetched again. A site that gives a later time than `changed_at` makes it so.
ALTER TABLE pages ADD COLUMN is_stale INTEGER NOT NULL DEFAULT 0;
ALTER TABLE pages ADD COLUMN changed_at TEXT;
-- Format 1 kept the day that a sitemap gave. The archive's file is named after the day of the crawl.
UPDATE pages SET changed_at = coalesce(
    lead ->> 'modified',
    printf('%s-%s-%s', substr(archive_file, -30, 4), substr(archive_file, -26, 2), substr(archive_file, -24, 2))
) || 'T23:59:59+00:00' WHERE archive_file IS NOT NULL;

-- The lines of its site's template that were cut from a row's body, as JSON pairs of a place and a line.
CREATE TABLE template_cuts (
    article_id TEXT PRIMARY KEY,
    lines TEXT NOT NULL
);
