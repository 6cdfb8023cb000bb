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
